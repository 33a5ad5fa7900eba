import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Glyph } from "./glyph";

const shown = signal<{ text: string; problem: boolean }[]>([]);

function show(text: string, problem: boolean) {
	const entry = { text, problem };
	shown.value = [
		...shown
			.peek()
			.filter((other) => other.text !== text)
			.slice(-3),
		entry,
	];
	setTimeout(() => (shown.value = shown.value.filter((other) => other !== entry)), problem ? 10_000 : 3000);
}

/** Says that something is done. */
export const toast = (text: string) => show(text, false);

/** Says that something failed, and for longer. */
export const showError = (cause: unknown) => show(cause instanceof Error ? cause.message : String(cause), true);

/** Where they appear. A page renders it once. */
export function Toasts() {
	const ref = useRef<HTMLDivElement>(null);
	// Only a popover that opened later lies above a modal dialog.
	useLayoutEffect(() => {
		ref.current?.togglePopover?.(false);
		ref.current?.togglePopover?.(true);
	});
	return (
		<div ref={ref} class="toasts" popover="manual" role="status">
			{shown.value.map(({ text, problem }) => (
				<p key={text} class={problem ? "row problem" : "row"}>
					<Glyph name={problem ? "alert" : "check"} />
					{text}
				</p>
			))}
		</div>
	);
}
