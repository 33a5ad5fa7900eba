import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { Button, IconButton } from "../shared/controls";
import { Glyph } from "../shared/glyph";
import { api } from "../shared/operator";
import { showError } from "../shared/toast";
import { type Field, route, type Side } from "./api";
import { glyphs, spacedHex } from "./format";
import { MessageView } from "./message";
import * as proxy from "./proxy";
import { Value } from "./tree";

/** A held, copied or new message, with a control in place of each value. */
export function Editor({ draft }: { draft: proxy.Draft }) {
	const [shown, refusal] = [proxy.shown.value, proxy.refusal.value];
	const asHex = useSignal(false);
	const hex = shown?.detail.buffers[0]?.hex;
	const from = draft.from ?? shown?.detail.from;
	return (
		<div class="editor">
			<div class="editor-bar">
				{draft.held ? <b>Held{shown && ` on connection ${shown.detail.connection}`}</b> : <Destination draft={draft} />}
				<span class="failure truncate" role="alert" title={refusal}>
					{refusal}
				</span>
				<Button pressed={asHex.value} disabled={!shown} onClick={() => (asHex.value = !asHex.value)}>
					Edit bytes
				</Button>
				<Button glyph="undo" disabled={draft.edits.length === 0} onClick={proxy.undo}>
					Undo
				</Button>
				{draft.held && (
					<Button tone="danger" onClick={proxy.drop}>
						Drop
					</Button>
				)}
				<Button glyph={glyphs[from ?? "client"]} tone="primary" disabled={!shown} onClick={proxy.send}>
					{draft.held ? "Send on" : "Send"}
				</Button>
				<IconButton glyph="close" label={draft.held ? "Leave it held" : "Close the editor"} onClick={proxy.close} />
			</div>
			{hex && (asHex.value || shown.detail.failure) && <Bytes hex={hex} />}
			{shown ? (
				<MessageView detail={shown.detail} drawValue={(field) => <Control field={field} />} />
			) : (
				<div class="panel unselected">
					{!draft.held && !draft.copy && !draft.compose && <p>Choose the message to send.</p>}
				</div>
			)}
		</div>
	);
}

/** Where a message of the person's own goes and, for a new one, which it is. */
function Destination({ draft }: { draft: proxy.Draft }) {
	const { connection, from, copy } = draft;
	const connections = proxy.state.value?.connections ?? [];
	const names = useSignal<string[]>([]);
	useEffect(() => {
		if (copy) return;
		let current = true;
		api<string[] | null>("GET", route(`proxy/connections/${connection}/messages`, { from })).then((answer) => {
			if (current) names.value = answer ?? [];
		}, showError);
		return () => {
			current = false;
		};
	}, [connection, from, copy]);
	const change = (part: Partial<proxy.Draft>) => (proxy.draft.value = { ...draft, ...part });
	return (
		<>
			<select
				class="input"
				aria-label="Connection"
				value={connection}
				onChange={(event) => change({ connection: Number(event.currentTarget.value) })}
			>
				{!connections.some(({ id }) => id === connection) && <option value={connection}>{connection} (closed)</option>}
				{connections.map(({ id, client }) => (
					<option key={id} value={id}>
						{id} · {client}
					</option>
				))}
			</select>
			<select
				class="input"
				aria-label="Direction"
				value={from}
				onChange={(event) => change({ from: event.currentTarget.value as Side })}
			>
				<option value="client">To the server</option>
				<option value="server">To the client</option>
			</select>
			{!copy && (
				<select
					class="input"
					aria-label="Kind of message"
					value={draft.compose ?? ""}
					onChange={(event) => proxy.open({ ...draft, compose: event.currentTarget.value, edits: [] })}
				>
					<option value="" disabled>
						Message…
					</option>
					{names.value.map((name) => (
						<option key={name}>{name}</option>
					))}
				</select>
			)}
		</>
	);
}

function Bytes({ hex }: { hex: string }) {
	if (hex.includes("*")) return <p class="muted">Reveal its secrets to edit its bytes.</p>;
	return <Entry label="Bytes" path="" action="bytes" text={spacedHex(hex).replaceAll("\n", " ")} />;
}

function Control({ field }: { field: Field }) {
	const { path } = field;
	const editable = proxy.shown.value?.editable[path];
	// A tag may have the name of a field.
	const can = field.style === "framing" && !editable?.add ? undefined : editable;
	const step = (action: "add" | "remove", label: string) => (
		<button type="button" class="step" title={label} aria-label={label} onClick={() => proxy.edit({ path, action })}>
			<Glyph name={action === "add" ? glyphs.add : "close"} />
		</button>
	);
	return (
		<>
			{can?.set ? (
				<Entry label={path} path={path} action="set" masked={field.style === "secret"} {...can} />
			) : (
				<Value field={field} />
			)}
			{can?.add && step("add", `Add to ${path}`)}
			{can?.remove && step("remove", `Remove ${path}`)}
		</>
	);
}

interface EntryProps {
	label: string;
	path: string;
	action: "set" | "bytes";
	text: string;
	masked?: boolean;
	choices?: string[];
}

/** A value that is typed. It counts once Enter is pressed or the focus leaves it. */
function Entry({ label, path, action, text, masked, choices }: EntryProps) {
	const ref = useRef<HTMLInputElement>(null);
	const pending = proxy.unaccepted().findLast((each) => each.path === path && each.action === action);
	const value = pending?.value ?? text;
	// As an attribute, the value would be set again at each render, over what is being typed.
	useLayoutEffect(() => {
		(ref.current as HTMLInputElement).value = value;
	}, [value, pending]);
	// What is typed into a box counts too if the box is scrolled out of view, which removes it.
	useLayoutEffect(() => {
		const box = ref.current;
		return () => box?.blur();
	}, []);
	return (
		<>
			<input
				ref={ref}
				class="entry-box"
				aria-label={label}
				aria-invalid={Boolean(pending && proxy.refusal.value)}
				placeholder={masked ? "***" : undefined}
				list={choices && `choices-${path}`}
				spellcheck={false}
				autocomplete="off"
				autocapitalize="off"
				onKeyDown={(event) => event.stopPropagation()}
				onChange={(event) => proxy.edit({ path, action, value: event.currentTarget.value })}
			/>
			{choices && (
				<datalist id={`choices-${path}`}>
					{choices.map((choice) => (
						<option key={choice} value={choice} />
					))}
				</datalist>
			)}
		</>
	);
}
