import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Button } from "../shared/controls";
import { stored } from "../shared/stored";
import { showError, toast } from "../shared/toast";
import { copyText } from "../shared/transfer";
import { type Detail, type Field, reveal } from "./api";
import { Explanation } from "./explanation";
import { FieldMap } from "./field-map";
import { plural, spacedHex } from "./format";
import { Hex } from "./hex";
import { Tree } from "./tree";

const binary = stored("inspector.binary", false);

/** The width in pixels from which the hex has long rows. */
const wideFrom = 960;

interface MessageViewProps {
	detail: Detail;
	onFilter?: (filter: string) => void;
	/** Draws a field's value in the tree, in place of the usual. */
	drawValue?: (field: Field) => ComponentChildren;
	/** Further buttons. */
	children?: ComponentChildren;
}

/** One message: its field tree beside its bytes. */
export function MessageView({ detail: present, onFilter, drawValue, children }: MessageViewProps) {
	/** The message whose earlier form is shown. */
	const beforeOf = useSignal<number | undefined>(undefined);
	const detail = (beforeOf.value === present.id && present.before) || present;
	const fieldMap = useFieldMap(detail);
	const ref = useRef<HTMLElement>(null);
	const wide = useSignal(true);
	useLayoutEffect(() => {
		const panel = ref.current as HTMLElement;
		const observer = new ResizeObserver(() => (wide.value = panel.clientWidth >= wideFrom));
		observer.observe(panel);
		return () => observer.disconnect();
	}, []);

	const copy = (text: string, what: string) => {
		const done = detail.secrets === "masked" ? `Copied ${what}, without its secrets.` : `Copied ${what}.`;
		copyText(text).then(() => toast(done), showError);
	};
	const hex = spacedHex(detail.buffers[0]?.hex ?? "");
	const facts = [detail.protocol, `from the ${detail.from}`, plural(detail.size, "byte")];
	if (detail.state) facts.push(`state ${detail.state}`);
	if (detail.client_version) facts.push(`client ${detail.client_version}`);
	return (
		<section ref={ref} class="panel detail" aria-label="Message">
			<header>
				<h2>{detail.message}</h2>
				{present.change && (
					<span class={`change ${present.change}`}>
						{detail !== present && "before it was "}
						{present.change} by {present.changed_by}
					</span>
				)}
				<span class="muted truncate">{facts.join(" · ")}</span>
				<div class="tools">
					{detail.secrets === "masked" && (
						<Button glyph="eye" onClick={() => (reveal.value = true)}>
							Reveal
						</Button>
					)}
					{present.before && (
						<Button
							pressed={detail !== present}
							onClick={() => (beforeOf.value = detail === present ? present.id : undefined)}
						>
							Before
						</Button>
					)}
					<Button pressed={binary.value} onClick={() => (binary.value = !binary.value)}>
						Bits
					</Button>
					<fieldset class="joined" aria-label="Copy">
						<Button glyph="copy" disabled={!hex} onClick={() => copy(hex, "the hex")}>
							Hex
						</Button>
						<Button onClick={() => copy(detail.json, "the JSON")}>JSON</Button>
						<Button disabled={!detail.example} onClick={() => copy(detail.example ?? "", "the example")}>
							Example
						</Button>
					</fieldset>
					{children}
				</div>
			</header>
			<div class="halves" key={detail.message}>
				<Tree fieldMap={fieldMap} drawValue={drawValue} />
				<Hex
					fieldMap={fieldMap}
					binary={binary.value}
					width={(binary.value ? 4 : 8) * (wide.value && !drawValue && !detail.before ? 2 : 1)}
				/>
			</div>
			<Explanation fieldMap={fieldMap} onFilter={onFilter} />
		</section>
	);
}

/** A field that is pinned stays so in the next message that has it, so that its values can be compared. */
function useFieldMap(detail: Detail): FieldMap {
	const previous = useRef<FieldMap | undefined>(undefined);
	return useMemo(() => {
		const path = previous.current?.fields[previous.current.pinned.peek()?.field ?? -1]?.path;
		const field = detail.fields.findIndex((f) => f.path === path);
		previous.current = new FieldMap(detail);
		if (field >= 0) previous.current.pinned.value = { field };
		return previous.current;
	}, [detail]);
}

export function RevealButton() {
	return (
		<Button
			glyph={reveal.value ? "eye" : "lock"}
			tone={reveal.value ? "danger" : undefined}
			onClick={() => (reveal.value = !reveal.value)}
		>
			{reveal.value ? "Mask secrets" : "Reveal secrets"}
		</Button>
	);
}
