import assert from "node:assert/strict";
import { test } from "node:test";
import { formatTime, parseTime, readingOf, toggled } from "./clock";

test("a timer counts only while it runs", () => {
	const started = toggled(0, 1000);
	const stopped = toggled(started, 4000);
	const resumed = toggled(stopped, 9000);
	assert.deepEqual([readingOf(0, 500), readingOf(stopped, 8000), readingOf(resumed, 10_000)], [0, 3000, 4000]);
});

test("times are read as people type them", () => {
	assert.deepEqual(["0:08", " 12:05 ", "75:00", "1:02:30"].map(parseTime), [8000, 725_000, 4_500_000, 3_750_000]);
	assert.equal(parseTime(formatTime(3_750_999)), 3_750_000);
	for (const text of ["", "8", "1:5", "1:60", "1:60:00", "-1:00", "1.30"])
		assert.equal(parseTime(text), undefined, text);
});
