// Mouse and touch, for all cells at once.
import { stored } from "../shared/stored";
import { cells, playing } from "./board";
import { picking } from "./dialogs";
import { cross, mayEdit, set, toggleMarker } from "./edits";
import { pointed } from "./highlights";
import { shownMap } from "./levels";
import { doorPalette, paletteOf, roomPalette, screenPalette } from "./palettes";
import { type Cell, kindOf, type Value } from "./protocol";
import { Door } from "./schema.gen";

const longPressTime = 400;
/** How far a finger may wander, in pixels, and still be pressing. */
const maxWander = 10;
/** How far a wheel turns for one step. A notch is about 100. */
const notch = 50;

export const wheelSteps = stored("board.wheel", true);

/** A press on a cell, from its start until the click that follows it. */
interface Stroke {
	cell: Cell;
	x: number;
	y: number;
	touch: boolean;
	down: boolean;
	/** Whether it has made a mark, and so is no click. */
	acted: boolean;
	paint?: Value;
	timer?: number;
}

let stroke: Stroke | undefined;

const cellOf = (target: EventTarget | null) =>
	target instanceof Element ? target.closest<HTMLElement>("[data-cell]")?.dataset.cell : undefined;

let aim: HTMLElement | null = null;

/** What was last hovered, touched or focused. It is an element and not a cell, so that it stays as the map changes. */
export const aimedAt = () => (aim?.isConnected ? aim : null);

function point(target: EventTarget | null) {
	if (picking.value || !(target instanceof Element)) return;
	aim = target.closest("[data-cell], [data-place]");
	pointed.value = aim?.dataset.cell ?? aim?.dataset.place ?? "";
}

export function listenToPointer() {
	addEventListener("focusin", (event) => point(event.target));
	addEventListener("pointerdown", press);
	addEventListener("pointermove", drag);
	addEventListener("pointerup", release);
	addEventListener("pointercancel", release);
	addEventListener("click", click, { capture: true });
	addEventListener("contextmenu", (event) => (cellOf(event.target) || stroke?.acted) && event.preventDefault());
	// Without this, the middle button would start the browser's automatic scrolling.
	addEventListener("mousedown", (event) => event.button === 1 && cellOf(event.target) && event.preventDefault());
	// After a long press a moving finger paints, and must not scroll the page.
	addEventListener("touchmove", (event) => stroke?.acted && event.preventDefault(), { passive: false });
	addEventListener("wheel", turnWheel, { passive: false });
	shownMap.subscribe(() => setTimeout(() => point(aimedAt())));
}

function press(event: PointerEvent) {
	release();
	point(event.target);
	const cell = cellOf(event.target);
	stroke = undefined;
	if (!cell || !event.isPrimary) return;
	const touch = event.pointerType === "touch";
	const begun: Stroke = { cell, x: event.clientX, y: event.clientY, touch, down: true, acted: false };
	stroke = begun;
	const crossOut = () => Object.assign(begun, { acted: true, paint: cross(cell, begun) });
	if (touch) begun.timer = setTimeout(crossOut, longPressTime);
	else if (event.button === 2) crossOut();
	else if (event.button === 1) toggleMarker(cell);
}

function drag(event: PointerEvent) {
	point(event.target);
	if (!stroke?.down || !playing.value) return;
	const [dx, dy] = [event.clientX - stroke.x, event.clientY - stroke.y];
	if (!stroke.acted && Math.hypot(dx, dy) < maxWander) return;
	if (stroke.touch && !stroke.acted) {
		release();
		return;
	}
	// A quick hand passes over several cells between two events, so the line between them is sampled.
	const samples = Math.ceil(Math.hypot(dx, dy) / maxWander);
	for (let i = 1; i <= samples; i++) {
		paint(stroke, cellOf(document.elementFromPoint(stroke.x + (dx * i) / samples, stroke.y + (dy * i) / samples)));
	}
	stroke.x = event.clientX;
	stroke.y = event.clientY;
}

/** Copies the first cell's mark or, from a blank cell, a cross or a passage. It never paints over another mark. */
function paint(stroke: Stroke, cell: Cell | undefined) {
	const palette = paletteOf(stroke.cell);
	const paintable = palette === screenPalette || palette === roomPalette || palette === doorPalette;
	if (!cell || cell === stroke.cell || !paintable || paletteOf(cell) !== palette) return;
	if (!stroke.acted) {
		stroke.acted = true;
		stroke.paint = cells.get(stroke.cell) || (palette === doorPalette ? Door.passage : palette.crossed);
		set(stroke.cell, stroke.paint, stroke);
	}
	const replaceable = stroke.paint === palette.blank ? palette.crossed : palette.blank;
	if (stroke.paint !== undefined && cells.get(cell) === replaceable) set(cell, stroke.paint, stroke);
}

function release() {
	if (!stroke) return;
	clearTimeout(stroke.timer);
	stroke.down = false;
}

function click(event: MouseEvent) {
	const cell = cellOf(event.target);
	const fromKeyboard = event.detail === 0;
	if (stroke?.acted && !fromKeyboard) event.stopPropagation();
	else if (cell && kindOf(cell) !== "triforce" && mayEdit()) picking.value = cell;
}

const wheel = { turned: 0, cell: "", gesture: {} };

/** In a window that has to be scrolled, that is what the wheel is for. It then steps through marks only with Shift. */
function wheelMarks(event: WheelEvent): boolean {
	const { scrollHeight, clientHeight } = document.documentElement;
	const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
	return wheelSteps.value && !event.ctrlKey && (event.shiftKey || (scrollHeight <= clientHeight && !sideways));
}

function turnWheel(event: WheelEvent) {
	const cell = cellOf(event.target);
	const palette = cell && paletteOf(cell);
	if (!palette || !playing.value || !wheelMarks(event)) return;
	event.preventDefault();
	if (cell !== wheel.cell) Object.assign(wheel, { cell, turned: 0, gesture: {} });
	const delta = event.deltaY || event.deltaX; // With Shift, some systems report the wheel as turning sideways.
	wheel.turned += event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? delta : delta * notch;
	if (Math.abs(wheel.turned) < notch) return;
	const values = [palette.blank, ...palette.choices.map((choice) => choice.value)];
	const next = Math.max(values.indexOf(cells.get(cell)), 0) + Math.sign(wheel.turned);
	wheel.turned = 0;
	set(cell, values.at(next % values.length) ?? palette.blank, wheel.gesture);
}
