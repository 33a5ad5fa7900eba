import assert from "node:assert/strict";
import { test } from "node:test";
import { History, maxSteps } from "./history";
import { withTime } from "./progress";
import type { Cell, Value } from "./protocol";

function newBoard() {
	const cells: Record<Cell, Value> = {};
	const conflicts: Cell[] = [];
	const history = new History({
		get: (cell) => cells[cell] ?? 0,
		set(cell, value) {
			if (value === 0) delete cells[cell];
			else cells[cell] = value;
		},
		onConflict: (cell) => conflicts.push(cell),
	});
	/** Marks a cell as the page does, while the timer has this reading. */
	const mark = (cell: Cell, value: Value, reading = 0, gesture = {}) => {
		for (const each of withTime(cell, value, { reading, now: 1e12 })) history.set(...each, gesture);
	};
	return { cells, conflicts, history, mark };
}

test("one gesture is undone and redone as a whole", () => {
	const { cells, history, mark } = newBoard();
	const drag = {};
	mark("screen/0", 1);
	mark("screen/1", 2, 0, drag);
	mark("screen/2", 2, 0, drag);
	mark("screen/1", 3, 0, drag);
	history.undo();
	assert.deepEqual(cells, { "screen/0": 1 });
	history.redo();
	assert.deepEqual(cells, { "screen/0": 1, "screen/1": 3, "screen/2": 2 });
});

test("a pick-up keeps its time through undo and redo", () => {
	const { cells, history, mark } = newBoard();
	const taken = { "triforce/4/1": 1, "triforce_time/4/1": 8000 };
	mark("triforce/4/1", 1, 8000);
	mark("triforce/4/1", 0, 20_000);
	assert.deepEqual(cells, {});
	history.undo();
	assert.deepEqual(cells, taken);
	history.undo();
	history.redo();
	assert.deepEqual(cells, taken);
});

test("only having an item is a pick-up, and a note has the time of day", () => {
	const { cells, mark } = newBoard();
	mark("box/1/0", "have", 5000);
	mark("box/1/0", "seen", 6000);
	mark("note/2/7", "hello", 7000);
	assert.deepEqual(cells, { "box/1/0": "seen", "note/2/7": "hello", "note_time/7/2": 1e12 });
});

test("undo leaves alone what someone else has changed since", () => {
	const { cells, conflicts, history, mark } = newBoard();
	mark("screen/1", 2);
	cells["screen/1"] = 9;
	history.undo();
	assert.deepEqual(cells, { "screen/1": 9 });
	assert.deepEqual(conflicts, ["screen/1"]);
	assert.equal(history.undone.value.length, 0);
});

test("a new mark ends the chance to redo, and the oldest steps are forgotten", () => {
	const { history, mark } = newBoard();
	mark("screen/0", 1);
	history.undo();
	for (let i = 1; i <= maxSteps + 5; i++) mark("screen/1", i);
	assert.deepEqual([history.done.value.length, history.undone.value.length], [maxSteps, 0]);
});
