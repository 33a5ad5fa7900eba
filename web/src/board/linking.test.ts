import assert from "node:assert/strict";
import { test } from "node:test";
import { linkLevels } from "./linking";

test("a level whose own map has another number gets the map that is left over", () => {
	assert.deepEqual(linkLevels([0, 0, 0]), [0, 1, 2]);
	assert.deepEqual(linkLevels([3, 0, 0]), [2, 1, 0]);
});

test("of two maps with one number the first counts, and a level may be left without", () => {
	assert.deepEqual(linkLevels([2, 2, 0]), [undefined, 0, 2]);
});
