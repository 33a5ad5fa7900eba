// What a player does to the board, and the history that undoes it.
import { batch, effect, signal } from "@preact/signals";
import { complain, toast } from "../shared/toast";
import { cells, feed, game, holdingOf, markerOn, mySlot, playing, startAt, welcome } from "./board";
import { mapOf, showMap } from "./levels";
import { levelShownBy, paletteOf } from "./palettes";
import { describePlace } from "./places";
import { type Cell, kindOf, type Value } from "./protocol";
import { Item, none } from "./schema.gen";
import { send } from "./session";

/** One gesture's changes, which are undone together. */
type Step = Map<Cell, { from: Value; to: Value }>;

const maxSteps = 500;

export const done = signal<Step[]>([]);
export const undone = signal<Step[]>([]);
let lastGesture: unknown;

effect(() => {
	void [game.value, mySlot.value];
	done.value = undone.value = [];
});

export function mayEdit(): boolean {
	if (!playing.value) toast(welcome.value?.editable ? "Join the board to mark it." : "This link is for watching.");
	return playing.value;
}

/** Sets a cell. Calls in a row with the same gesture are one step of the history. */
export function set(cell: Cell, to: Value, gesture: unknown = {}) {
	const from = cells.get(cell);
	if (!mayEdit() || from === to) return;
	batch(() => {
		if (gesture !== lastGesture) done.value = [...done.value.slice(1 - maxSteps), new Map()];
		lastGesture = gesture;
		const step = done.value.at(-1);
		step?.set(cell, { from: step.get(cell)?.from ?? from, to });
		undone.value = [];
		send(cell, to);
	});
}

export const toggle = (cell: Cell, on: Value = 1, off: Value = 0) => set(cell, cells.get(cell) === on ? off : on);

/** Sets a cell by choice. Who marks a level's entrance is about to go in, so its map opens. */
export function choose(cell: Cell, value: Value) {
	set(cell, value);
	const level = kindOf(cell) === "screen" && playing.value && levelShownBy(value);
	if (level) showMap(mapOf(level));
}

/** Does what a right click does: crosses a cell out, or on a known item, takes it. Returns what a drag would paint. */
export function cross(cell: Cell, gesture?: unknown): Value | undefined {
	const value = cells.get(cell);
	if (kindOf(cell) === "item" && value !== Item.blank && value !== Item.disabled) {
		toggle(holdingOf(cell, mySlot.value), "have");
		return undefined;
	}
	const palette = paletteOf(cell);
	if (!palette) return undefined;
	const next = value === palette.crossed ? palette.blank : palette.crossed;
	set(cell, next, gesture);
	return next;
}

export function toggleMarker(cell: Cell) {
	const marker = markerOn(cell, mySlot.value);
	if (marker) toggle(marker);
}

export function toggleStart(cell: Cell) {
	const start = startAt(cell);
	if (start) toggle(...start, none);
}

export const undo = () => reverse(done, undone);
export const redo = () => reverse(undone, done);

/** Takes back the last step of one stack, and puts that on the other. What others have changed since stays. */
function reverse(source: typeof done, target: typeof done) {
	const step = source.value.at(-1);
	if (!step) return;
	const reversed: Step = new Map();
	lastGesture = undefined;
	batch(() => {
		for (const [cell, { from, to }] of step) {
			if (cells.get(cell) === to) {
				reversed.set(cell, { from: to, to: from });
				send(cell, from, true);
			} else {
				const who = feed.value.findLast((change) => change.cell === cell)?.by.name ?? "someone";
				complain(`${describePlace(cell)} stays as it is: ${who} has changed it since.`);
			}
		}
		source.value = source.value.slice(0, -1);
		if (reversed.size > 0) target.value = [...target.value, reversed];
	});
}
