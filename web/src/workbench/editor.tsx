import { acceptCompletion, autocompletion, completionKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentLess, insertTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { effect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp } from "../inspector/format";
import { wireLanguage } from "./language";
import * as state from "./state";

/** Marks a change that was not typed here, but comes from another tab or from Reset. */
const fromOutside = Annotation.define<true>();

// Enter always makes a new line, so that what is typed quickly arrives as it was typed. Tab completes.
const keys = keymap.of([
	{ key: "Tab", run: (view) => acceptCompletion(view) || insertTab(view), shift: indentLess },
	...completionKeymap.filter(({ key }) => key !== "Enter"),
	...defaultKeymap,
	...historyKeymap,
	...searchKeymap,
]);

/** Edits one file. It is made anew for another, so that undo never crosses from one to the next. */
export function Editor({ protocol, file }: { protocol: string; file: string }) {
	const host = useRef<HTMLDivElement>(null);
	useLayoutEffect(() => {
		const text = () => (state.filesOf(protocol)[file] ?? "").replace(/\r\n?/g, "\n");
		const isShown = () => state.protocol.value === protocol && state.file.value === file;
		const view = createView(host.current as HTMLElement, text(), (typed) => state.edit(protocol, file, typed));
		// These are effects of signals, which run at once. Those of hooks run later, and could undo a key typed meanwhile.
		const stops = [
			effect(() => replaceText(view, text())),
			effect(() => {
				const result = state.currentResult.value;
				// CodeMirror takes no change while it is making one, and a keystroke is what changes the result.
				if (result && isShown()) queueMicrotask(() => showDiagnostics(view, file, result.diagnostics));
			}),
			effect(() => {
				const place = state.wantedPlace.value;
				if (!place || !isShown()) return;
				state.wantedPlace.value = undefined;
				goTo(view, place);
			}),
		];
		return () => {
			for (const stop of stops) stop();
			view.destroy();
		};
	}, []);
	return <div ref={host} class="editor" />;
}

function createView(host: HTMLElement, doc: string, onEdit: (text: string) => void): EditorView {
	// In a shadow root CodeMirror adds its styles without a style element, which the page's security policy forbids.
	const root = host.attachShadow({ mode: "open" });
	return new EditorView({
		root,
		parent: root,
		doc,
		extensions: [
			wireLanguage(() => Object.values(state.files.peek()).join("\n")),
			autocompletion({ defaultKeymap: false, icons: false, interactionDelay: 0 }),
			[keys, history(), indentOnInput(), bracketMatching(), lineNumbers(), highlightActiveLine()],
			EditorView.contentAttributes.of({ "aria-label": "Schema. Press Escape and then Tab to leave it." }),
			EditorView.updateListener.of(({ docChanged, transactions, state: { doc } }) => {
				if (docChanged && !transactions.some((each) => each.annotation(fromOutside))) onEdit(doc.toString());
			}),
		],
	});
}

/** Changes only what lies between the common start and end, so that the caret and the scrolling stay. */
function replaceText(view: EditorView, text: string) {
	const old = view.state.doc.toString();
	if (old === text) return;
	const shorter = Math.min(old.length, text.length);
	let [start, end] = [0, 0];
	while (start < shorter && old[start] === text[start]) start++;
	while (end < shorter - start && old.at(-1 - end) === text.at(-1 - end)) end++;
	view.dispatch({
		changes: { from: start, to: old.length - end, insert: text.slice(start, text.length - end) },
		annotations: fromOutside.of(true),
	});
}

/** The server counts columns in characters, and CodeMirror in UTF-16 units. */
function offsetOf(doc: Text, { line, column }: state.Place): number {
	const { from, text } = doc.line(clamp(line, 1, doc.lines));
	return from + [...text].slice(0, column - 1).join("").length;
}

function showDiagnostics(view: EditorView, file: string, diagnostics: state.Diagnostic[]) {
	const { doc } = view.state;
	const marks = diagnostics
		.filter((each) => each.file === file)
		.map(({ line, column, length, message, advice }) => ({
			from: offsetOf(doc, { line, column }),
			to: offsetOf(doc, { line, column: column + length }),
			severity: "error" as const,
			message: advice ? `${message}; ${advice}` : message,
		}));
	view.dispatch(setDiagnostics(view.state, marks));
}

function goTo(view: EditorView, place: state.Place) {
	const anchor = offsetOf(view.state.doc, place);
	view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "start", yMargin: 80 }) });
	view.focus();
}
