// What a player does to the board.
import { batch, effect } from "@preact/signals";
import { showError, toast } from "../shared/toast";
import {
	cells,
	feed,
	holdingOf,
	markerOn,
	mySlot,
	numberAt,
	playing,
	run,
	serverTime,
	startAt,
	welcome,
} from "./board";
import { readingOf } from "./clock";
import { History } from "./history";
import { mapOf, namesakeWarning, showMap } from "./levels";
import { levelShownBy, paletteOf } from "./palettes";
import { describePlace } from "./places";
import { withTime } from "./progress";
import { type Cell, kindOf, partsOf, type Value } from "./protocol";
import { Item, none } from "./schema.gen";
import { sendMark } from "./session";

export const history = new History({
	get: (cell) => cells.get(cell),
	set: sendMark,
	onConflict(cell) {
		if (kindOf(cell) === "note_time") return;
		const who = feed.value.findLast((change) => change.cell === cell)?.by.name ?? "someone";
		showError(`${describePlace(cell)} stays as it is: ${who} has changed it since.`);
	},
});

effect(() => {
	void [run.value, mySlot.value];
	history.clear();
});

export function mayEdit(): boolean {
	if (!playing.value) toast(welcome.value?.editable ? "Join the board to mark it." : "This link is for watching.");
	return playing.value;
}

/** Sets a cell, and with a pick-up or a note its time. Calls in a row with the same gesture are undone together. */
export function set(cell: Cell, to: Value, gesture: unknown = {}) {
	if (!mayEdit() || cells.get(cell) === to) return;
	const now = serverTime();
	batch(() => {
		for (const mark of withTime(cell, to, { now, reading: readingOf(numberAt("timer"), now) })) {
			history.set(...mark, gesture);
		}
	});
}

export const toggle = (cell: Cell, on: Value = 1, off: Value = 0) => set(cell, cells.get(cell) === on ? off : on);

/** Sets a cell by choice. A player who marks a level's entrance is about to go in, so its map opens. */
export function choose(cell: Cell, value: Value) {
	set(cell, value);
	if (!playing.value) return;
	const [kind, map] = partsOf(cell);
	if (kind === "screen" && levelShownBy(value)) showMap(mapOf(levelShownBy(value)));
	if (kind === "number" && namesakeWarning(map)) showError(namesakeWarning(map));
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
