import type { Signal } from "@preact/signals";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { classes } from "../shared/controls";
import type { Diagnostic } from "./bench";

const keywords =
	"align|checked|compressed|const|default|else|endian|enum|example|extern|feature|flags|framing|from|group|if|in|" +
	"include|message|opaque|optional|pad|port|preset|protocol|remember|secret|session|struct|switch|tag|terminated|" +
	"transport|type|untrusted|version";

const token = new RegExp(
	[
		"(?<comment>//.*)",
		String.raw`(?<text>"(?:[^"\\]|\\.)*"?)`,
		String.raw`(?<label>\b\w+(?=:))`,
		String.raw`(?<keyword>\b(?:${keywords})\b)`,
		String.raw`(?<type>\b(?:[uif]\d+\w*|bits?|bool|byte|utf\w+|latin1|ipv4\w*|[A-Z]\w*)\b)`,
		String.raw`(?<number>\b\d\w*)`,
		String.raw`\w+|[^\w"/]+|.`,
	].join("|"),
	"g",
);

/** In pixels, and the same as in the styles. */
const lineHeight = 20;

interface EditorProps {
	text: string;
	onInput: (text: string) => void;
	diagnostics: Diagnostic[];
	/** A line to put the caret on. The editor sets it back to 0. */
	wantedLine: Signal<number>;
}

/** A text area with clear letters, which lies over the same text in colour. */
export function Editor({ text, onInput, diagnostics, wantedLine }: EditorProps) {
	const ref = useRef<HTMLTextAreaElement>(null);
	const leaving = useRef(false);
	const lines = text.split("\n");

	useEffect(() => {
		const [area, line] = [ref.current, wantedLine.value];
		if (!area || !line || !text) return;
		const at = lines.slice(0, line).join("\n").length;
		area.setSelectionRange(at, at);
		area.focus({ preventScroll: true });
		area.closest(".editor")?.scrollTo(0, (line - 5) * lineHeight);
		wantedLine.value = 0;
	});

	// Only execCommand keeps the browser's undo.
	const onKeyDown = (event: KeyboardEvent) => {
		const before = text.slice(0, ref.current?.selectionStart);
		const line = before.slice(before.lastIndexOf("\n") + 1);
		const indent = `${line.match(/^\s*/)?.[0]}${line.endsWith("{") ? "\t" : ""}`;
		const typed = { Tab: leaving.current || event.shiftKey ? "" : "\t", Enter: `\n${indent}` }[event.key];
		leaving.current = event.key === "Escape";
		if (typed && !event.isComposing && document.execCommand("insertText", false, typed)) event.preventDefault();
	};

	return (
		<div class="editor">
			<div class="sheet">
				<div aria-hidden="true">
					{lines.map((line, i) => {
						const own = diagnostics.filter((d) => d.line === i + 1);
						return <Line key={i} text={line} column={own[0]?.column} length={own[0]?.length} />;
					})}
				</div>
				<textarea
					ref={ref}
					value={text}
					aria-label="Schema. Press Escape and then Tab to leave it."
					wrap="off"
					spellcheck={false}
					autocapitalize="off"
					onInput={(event) => onInput(event.currentTarget.value)}
					onKeyDown={onKeyDown}
				/>
			</div>
		</div>
	);
}

/** Column and length are those of a mistake. */
function Line({ text, column, length = 1 }: { text: string; column?: number; length?: number }) {
	const coloured = useMemo(() => colour(text), [text]);
	const characters = column ? [...text] : [];
	return (
		<div class={classes("code", column !== undefined && "wrong")}>
			{column && (
				<span class="squiggle">
					{characters.slice(0, column - 1).join("")}
					<u>{characters.slice(column - 1, column - 1 + length).join("") || "  "}</u>
				</span>
			)}
			{coloured}
		</div>
	);
}

function colour(line: string) {
	return [...line.matchAll(token)].map((match) => {
		const kind = Object.keys(match.groups ?? {}).find((name) => match.groups?.[name] !== undefined);
		return kind ? <span class={kind}>{match[0]}</span> : match[0];
	});
}
