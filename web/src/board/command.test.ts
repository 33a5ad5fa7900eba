import assert from "node:assert/strict";
import { test } from "node:test";
import { followCommand } from "./command";

test("a name stays text in the command", () => {
	const quoted = (name: string) => followCommand("L", name).replace("retrowire follow L --name ", "");
	assert.deepEqual(["Link", "Sir Link", "$(id) it's"].map(quoted), ["Link", '"Sir Link"', "'$(id) it'\\''s'"]);
});
