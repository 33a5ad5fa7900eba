// Keeps the keyboard's focus on the page when the element that has it is taken away.
import { shownMap } from "./levels";
import { type Cell, cellAt, partsOf } from "./protocol";

export const elementOf = (cell: Cell) => document.querySelector<HTMLElement>(`[data-cell="${cell}"]`);

const regions = ".panel, .top, .notices";
// On a touch screen, the focus in a text field would bring up the keyboard.
const controls = matchMedia("(pointer: coarse)").matches ? "button:enabled" : "button:enabled, input:enabled";

const controlsOf = (region: Element) => [...region.querySelectorAll<HTMLElement>(controls)];

let last: { element: Element; region: Element; rank: number } | undefined;
/** The room or door that last had the focus, on whichever map. */
let lastInDungeon = cellAt("room", 0, 0);

export function keepFocus() {
	addEventListener("focusin", ({ target }) => {
		const region = target instanceof HTMLElement && target.closest(regions);
		if (!region) return;
		last = { element: target, region, rank: controlsOf(region).indexOf(target) };
		if (target.closest(".rooms")) lastInDungeon = target.dataset.cell ?? lastInDungeon;
	});
	new MutationObserver(() => {
		if (!last || last.element.isConnected || document.activeElement !== document.body) return;
		const { region, rank } = last;
		last = undefined;
		successor(region, rank)?.focus({ preventScroll: true });
	}).observe(document.body, { childList: true, subtree: true });
}

/** Returns what has taken the lost element's place, or else the first cell of the page. */
function successor(region: Element, rank: number): HTMLElement | null {
	if (region.matches(".dungeons")) {
		const [kind, , index] = partsOf(lastInDungeon);
		return elementOf(cellAt(kind, shownMap.value, index)) ?? region.querySelector('.stage [tabindex="0"]');
	}
	const remaining = controlsOf(region);
	// A key that is pressed twice must not answer the next notice too.
	const next = region.matches(".notices") ? undefined : (remaining[rank] ?? remaining.at(-1));
	return next ?? elementOf(cellAt("screen", 0));
}
