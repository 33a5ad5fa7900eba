import assert from "node:assert/strict";
import { test } from "node:test";
import { effect } from "@preact/signals";
import { SignalMap } from "./signal-map";

test("a reader runs again only when its own key changes", () => {
	const map = new SignalMap(0);
	const seen: number[] = [];
	effect(() => void seen.push(map.get("mine")));
	map.set("other", 1);
	map.set("mine", 2);
	map.replace(new Map([["other", 3]]));
	assert.deepEqual(seen, [0, 2, 0]);
});
