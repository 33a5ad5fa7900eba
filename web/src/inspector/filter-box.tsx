import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { classes, IconButton } from "../shared/controls";
import { Glyph } from "../shared/glyph";
import { api } from "../shared/operator";
import { stored } from "../shared/stored";
import { showError } from "../shared/toast";
import { oneAtATime } from "./api";
import { glyphs } from "./format";
import { filter } from "./traffic";

/** Its places count characters, and not the UTF-16 units that an input does. */
interface FilterCheck {
	from: number;
	completions: { text: string; kind: string; doc?: string }[];
	mistake?: { from: number; to: number; message: string };
}

const text = stored("inspector.filter", "", "sessionStorage");
const lastCheck = signal<(FilterCheck & { before: string; after: string }) | undefined>(undefined);
/** While typing, only a name that is begun is completed. The arrow keys ask for whatever may follow. */
const suggesting = signal<"no" | "typing" | "asked">("no");
/** The completion that the arrow keys have reached, or -1. */
const chosen = signal(-1);
let caret = text.peek().length;

const check = oneAtATime(async () => {
	const typed = { before: text.peek().slice(0, caret), after: text.peek().slice(caret) };
	const answer = await api<FilterCheck>("POST", "api/inspector/filter", typed).catch(showError);
	if (!answer || typed.before + typed.after !== text.peek()) return;
	lastCheck.value = { ...answer, ...typed };
	if (!answer.mistake) filter.value = text.peek().trim();
});

export function setFilter(next: string, at = next.length) {
	text.value = next;
	caret = at;
	chosen.value = -1;
	void check();
}

/**
 * Returns the completions, and the text before them that they leave alone. The last answer still serves while its name
 * is typed further, so that a quick Tab is not lost.
 */
function completions(): { kept: string; offered: FilterCheck["completions"] } {
	const [help, before] = [lastCheck.value, text.value.slice(0, caret)];
	if (!help || !before.startsWith(help.before) || /\W/.test(before.slice(help.before.length)))
		return { kept: "", offered: [] };
	const kept = [...before].slice(0, help.from).join("");
	const part = before.slice(kept.length);
	const begun = /^\D/.test(part) || (!part && /([a-z_\]]\.|[=!]=\s*)$/i.test(before));
	if (suggesting.value === "no" || (suggesting.value === "typing" && !begun)) return { kept, offered: [] };
	const sought = part.replace(/^["']/, "").toLowerCase();
	return { kept, offered: help.completions.filter((c) => c.text !== part && c.text.toLowerCase().includes(sought)) };
}

export function FilterBox() {
	const input = useRef<HTMLInputElement>(null);
	const help = lastCheck.value;
	const fresh = help && help.before + help.after === text.value;
	const { kept, offered } = completions();
	const mistake = fresh && offered.length === 0 ? help.mistake : undefined;

	useEffect(() => {
		void check();
		const focus = (event: KeyboardEvent) => {
			if (event.key !== "/" || (event.target as Element).closest("input")) return;
			event.preventDefault();
			input.current?.select();
		};
		addEventListener("keydown", focus);
		return () => removeEventListener("keydown", focus);
	}, []);

	const complete = (index: number) => {
		const [completion, box] = [offered[index], input.current];
		if (!completion || !box) return;
		const before = kept + completion.text;
		box.value = before + text.value.slice(caret).replace(/^\w*"?/, "");
		box.setSelectionRange(before.length, before.length);
		suggesting.value = "no";
		setFilter(box.value, before.length);
	};

	const onKeyDown = (event: KeyboardEvent) => {
		const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
		if (by && offered.length > 0) {
			chosen.value = (Math.max(chosen.value, by < 0 ? 0 : -1) + by + offered.length) % offered.length;
			document.getElementById(`completion-${chosen.value}`)?.scrollIntoView({ block: "nearest" });
		} else if (by) {
			suggesting.value = "asked";
			setFilter(text.value, input.current?.selectionStart ?? undefined);
		} else if (offered.length > 0 && (event.key === "Tab" || (event.key === "Enter" && chosen.value >= 0))) {
			complete(Math.max(chosen.value, 0));
		} else if (event.key === "Enter" || event.key === "Escape") {
			if (offered.length === 0 && !help?.mistake) document.querySelector<HTMLElement>(".rows")?.focus();
			suggesting.value = "no";
		} else {
			return;
		}
		event.preventDefault();
	};

	return (
		<div class={classes("filter", mistake && "wrong")}>
			<Glyph name={glyphs.filter} />
			<input
				ref={input}
				value={text.value}
				placeholder={'Filter, such as  from == "server" and size > 20'}
				role="combobox"
				aria-label="Filter"
				aria-expanded={offered.length > 0}
				aria-controls="completions"
				aria-activedescendant={`completion-${chosen.value}`}
				aria-invalid={Boolean(mistake)}
				spellcheck={false}
				autocomplete="off"
				autocapitalize="off"
				onInput={({ currentTarget: { value, selectionStart } }) => {
					suggesting.value = "typing";
					setFilter(value, selectionStart ?? undefined);
				}}
				onBlur={() => (suggesting.value = "no")}
				onKeyDown={onKeyDown}
			/>
			{text.value ? <IconButton glyph="close" label="Clear the filter" onClick={() => setFilter("")} /> : <kbd>/</kbd>}
			{offered.length > 0 && (
				<div id="completions" class="popup" role="listbox" aria-label="Completions">
					{offered.map(({ text, kind, doc }, i) => (
						<div
							key={text}
							id={`completion-${i}`}
							role="option"
							tabIndex={-1}
							aria-selected={i === chosen.value}
							onMouseDown={(event) => {
								event.preventDefault();
								complete(i);
							}}
						>
							<span class="kind" data-kind={kind}>
								{kind}
							</span>
							<code>{text}</code>
							<span class="muted truncate">{doc?.replace(`${text} `, "")}</span>
						</div>
					))}
				</div>
			)}
			{mistake && <Mistake {...mistake} />}
		</div>
	);
}

function Mistake({ from, to, message }: NonNullable<FilterCheck["mistake"]>) {
	const characters = [...text.value];
	return (
		<div class="popup mistake" role="alert">
			<code>
				{characters.slice(0, from).join("")}
				<u>{characters.slice(from, Math.max(to, from + 1)).join("") || " "}</u>
				{characters.slice(Math.max(to, from + 1)).join("")}
			</code>
			{/* It may start with a field's name, so it gets no capital letter. */}
			<p>{message}</p>
		</div>
	);
}
