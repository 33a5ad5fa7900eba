// Arrow keys move among the cells, and hotkeys act on the one that is hovered or focused.
import { holdingOf, mySlot } from "./board";
import { picking } from "./dialogs";
import { choose, history, set, toggle, toggleMarker, toggleStart } from "./edits";
import { showHelp } from "./help";
import { boundTo, type CommandID, commands, nameOfKey } from "./hotkeys";
import { dungeonView, showMap, shownMap } from "./levels";
import { paletteOf } from "./palettes";
import { aimedAt } from "./pointer";
import { type Cell, kindOf } from "./protocol";
import { dungeons } from "./schema.gen";
import { toggleTimer } from "./timer";

const hold = (state: string) => (cell: Cell) => kindOf(cell) === "item" && toggle(holdingOf(cell, mySlot.value), state);
const turn = (by: number) => () => showMap((shownMap.value + dungeons + by) % dungeons);

export const actions: Record<CommandID, (cell: Cell) => void> = {
	erase(cell) {
		const palette = paletteOf(cell);
		if (palette) set(cell, palette.blank);
	},
	marker: toggleMarker,
	start: toggleStart,
	have: hold("have"),
	seen: hold("seen"),
	skipped: hold("skipped"),
	previous: turn(-1),
	next: turn(1),
	overview: () => (dungeonView.value = dungeonView.value === "all" ? "one" : "all"),
	timer: toggleTimer,
	help: showHelp,
};

const directions: Record<string, [x: number, y: number]> = {
	ArrowLeft: [-1, 0],
	ArrowRight: [1, 0],
	ArrowUp: [0, -1],
	ArrowDown: [0, 1],
};

export function listenToKeyboard() {
	addEventListener("keydown", (event) => {
		const inDialog = !picking.value && document.querySelector("dialog[open]");
		if (!inDialog && !isTyping(event) && handle(event)) event.preventDefault();
	});
}

const isUndoKey = (event: KeyboardEvent) => (event.ctrlKey || event.metaKey) && /^[zy]$/i.test(event.key);

/** An empty field has nothing of its own to undo, so there the keys take back the note that was just added. */
function isTyping(event: KeyboardEvent): boolean {
	const field = event.target;
	return field instanceof HTMLInputElement && field.type !== "color" && (field.value !== "" || !isUndoKey(event));
}

function handle(event: KeyboardEvent): boolean {
	const direction = directions[event.key];
	if (direction && !event.altKey) return move(direction, event.shiftKey);
	if (isUndoKey(event)) {
		(event.shiftKey || event.key.toLowerCase() === "y" ? history.redo : history.undo)();
		return true;
	}
	const key = nameOfKey(event);
	if (!key || event.repeat) return false;
	const cell = picking.value ?? aimedAt()?.dataset.cell ?? "";
	const choice = boundTo(key, paletteOf(cell)?.choices ?? []);
	const command = boundTo(key, commands)?.id ?? (key === "Delete" ? "erase" : undefined);
	if (choice) choose(cell, choice.value);
	else if (command) actions[command](cell);
	else return false;
	picking.value = undefined;
	return true;
}

/** Focuses the nearest button that way, in the same zone. Doors count only with Shift. */
function move([dx, dy]: [number, number], toDoors: boolean): boolean {
	const from = (!picking.value && aimedAt()) || document.activeElement;
	const zone = from?.closest("[data-zone]");
	if (!from || !zone) return false;
	const origin = centerOf(from);
	let best: { button: HTMLElement; cost: number } | undefined;
	for (const button of zone.querySelectorAll<HTMLElement>(toDoors ? "button" : "button:not(.door)")) {
		const [x, y] = [centerOf(button).x - origin.x, centerOf(button).y - origin.y];
		const [ahead, aside] = [x * dx + y * dy, Math.abs(x * dy + y * dx)];
		const cost = ahead + 4 * aside;
		if (ahead > 8 && cost < (best?.cost ?? Infinity)) best = { button, cost };
	}
	best?.button.focus();
	return true;
}

function centerOf(element: Element) {
	const { x, y, width, height } = element.getBoundingClientRect();
	return { x: x + width / 2, y: y + height / 2 };
}
