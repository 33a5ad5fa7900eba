// The schema language and the page's look, as CodeMirror takes them.
import type { CompletionSource } from "@codemirror/autocomplete";
import { HighlightStyle, indentUnit, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { isType, keywords, suggest } from "./words";

const wire = StreamLanguage.define({
	startState: () => ({ depth: 0 }),
	token(stream, state) {
		if (stream.eatSpace()) return null;
		if (stream.match(/^\/\/.*/)) return "comment";
		if (stream.match(/^"(?:[^"\\]|\\.)*"?/)) return "string";
		if (stream.match(/^\d\w*/)) return "number";
		if (stream.match(/^[a-z_]\w*(?=:)/)) return null; // Keywords are not reserved, so a field may be called "type".
		if (stream.match(/^\w+/)) {
			const word = stream.current();
			return keywords.has(word) ? "keyword" : isType(word) ? "typeName" : null;
		}
		const sign = stream.next();
		state.depth = Math.max(0, state.depth + Number(sign === "{") - Number(sign === "}"));
		return null;
	},
	indent: (state, textAfter, context) => Math.max(0, state.depth - Number(textAfter.startsWith("}"))) * context.unit,
	languageData: { commentTokens: { line: "//" }, indentOnInput: /^\s*\}$/ },
});

const colours = HighlightStyle.define([
	{ tag: tags.comment, color: "var(--muted)" },
	{ tag: tags.string, color: "var(--green)" },
	{ tag: tags.keyword, color: "var(--violet)" },
	{ tag: tags.typeName, color: "var(--teal)" },
	{ tag: tags.number, color: "var(--orange)" },
]);

const tint = (colour: string, percent: number) => `color-mix(in srgb, var(--${colour}) ${percent}%, transparent)`;
const raised = { background: "var(--raised)", color: "var(--text)", border: "1px solid var(--line-strong)" };

const theme = EditorView.theme({
	"&": { height: "100%" },
	"&.cm-focused": { outline: "none" },
	".cm-scroller": { font: "inherit" },
	".cm-content": { caretColor: "var(--text)", padding: "8px 0 40px" },
	".cm-gutters": { background: "var(--sunken)", color: "var(--muted)", border: "none", fontSize: "11px" },
	".cm-lineNumbers .cm-gutterElement": { minWidth: "40px", paddingRight: "8px" },
	".cm-activeLine": { background: tint("text", 5) },
	".cm-lintRange-error": {
		background: tint("red", 14),
		textDecoration: "wavy underline var(--red)",
		textDecorationSkipInk: "none",
		textUnderlineOffset: "3px",
	},
	".cm-tooltip, .cm-panels, .cm-button, .cm-textfield": raised,
	".cm-panel.cm-search [name=close]": { color: "inherit" },
	".cm-tooltip-autocomplete > ul > li[aria-selected]": { background: tint("blue", 30), color: "inherit" },
	".cm-searchMatch": { background: tint("gold", 30) },
});

/** Returns the language. The schema is the text of all its files, whose names are completed. */
export function wireLanguage(schema: () => string): Extension {
	const autocomplete: CompletionSource = (context) => {
		const word = context.matchBefore(/[A-Za-z_]\w*/);
		if (!word && !context.explicit) return null;
		const from = word?.from ?? context.pos;
		return { from, options: suggest(context.state.sliceDoc(0, from), schema()), validFor: /^\w+$/ };
	};
	return [wire, wire.data.of({ autocomplete }), indentUnit.of("\t"), syntaxHighlighting(colours), theme];
}
