import assert from "node:assert/strict";
import { test } from "node:test";
import { signal } from "@preact/signals";
import { type Mark, maxPending, PendingMarks } from "./pending";
import type { Cell, Value } from "./protocol";
import { SignalMap } from "./signal-map";

/** A page in slot 0 that has been sent an empty board, and that is offline. */
function newPage(stored: Mark[] = []) {
	const shown = new SignalMap<Value>(0);
	const sent: string[] = [];
	const refused: string[] = [];
	const pending = new PendingMarks(signal(stored), shown, {
		send: (request) =>
			"mark" in request && sent.push(`${request.mark.cell}=${request.mark.value} if ${request.mark.if}`),
		refuse: (marks, why) => refused.push(...marks.map(({ cell }) => `${cell}: ${why}`)),
	});
	pending.confirmBoard({});
	const mark = (cell: Cell, value: Value) => pending.add({ run: 0, slot: 0, cell, value }, false);
	return { pending, shown, sent, refused, mark };
}

test("a mark shows until it is answered, and then the server's value does", () => {
	const { pending, shown, sent, refused, mark } = newPage();
	pending.resume(0);
	mark("screen/1", 5);
	pending.confirm("screen/1", 9);
	assert.deepEqual(sent, ["screen/1=5 if undefined"]);
	assert.equal(shown.get("screen/1"), 5);
	pending.answer(1, "no");
	assert.equal(shown.get("screen/1"), 9);
	assert.deepEqual(refused, ["screen/1: no"]);
});

test("of the marks made offline on one cell the last is sent, if the cell is as it was before the first", () => {
	const { pending, shown, sent, mark } = newPage();
	mark("screen/1", 5);
	mark("screen/1", 6);
	pending.confirmBoard({ "screen/1": 9 });
	assert.deepEqual(sent, []);
	assert.equal(shown.get("screen/1"), 6);
	pending.resume(0);
	assert.deepEqual(sent, ["screen/1=6 if 0"]);
});

test("a mark that arrived just before the line dropped is not taken for another player's", () => {
	const { pending, sent, mark } = newPage();
	mark("screen/1", 5);
	mark("screen/1", 6);
	pending.confirmBoard({ "screen/1": 5 });
	pending.resume(0);
	assert.deepEqual(sent, ["screen/1=6 if 5"]);
});

test("a player's own marks follow them into another slot", () => {
	const { pending, shown, sent, mark } = newPage();
	mark("box/3/0", "have");
	mark("box_time/3/0", 8000);
	mark("note/0/10", "hello");
	mark("room_marker/0/0/4", 1);
	pending.resume(2);
	assert.deepEqual(sent, [
		"box/3/2=have if 0",
		"box_time/3/2=8000 if 0",
		"note/2/10=hello if 0",
		"room_marker/0/0/4=1 if 0",
	]);
	assert.deepEqual([shown.get("box/3/0"), shown.get("box/3/2")], [0, "have"]);
});

test("marks that were kept through a reload show, and new ones get ids of their own", () => {
	const { pending, shown, mark } = newPage([{ id: 7, run: 0, slot: 0, cell: "screen/1", value: 5, was: 0 }]);
	mark("screen/2", 5);
	assert.equal(shown.get("screen/1"), 5);
	assert.deepEqual(
		pending.marks.value.map(({ id }) => id),
		[7, 8],
	);
});

test("a mark past the limit, and all of a player who has lost their seat, are reported", () => {
	const { pending, shown, refused, mark } = newPage();
	for (let i = 0; i <= maxPending; i++) mark(`room/0/${i}`, 1);
	assert.deepEqual(refused, [`room/0/${maxPending}: ${maxPending} marks are waiting already`]);
	pending.abandon("kicked");
	assert.equal(refused.length, maxPending + 1);
	assert.equal(shown.get("room/0/0"), 0);
});
