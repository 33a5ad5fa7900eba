import assert from "node:assert/strict";
import { test } from "node:test";
import { Drafts, joinFiles, type Store } from "./drafts";

class MemoryStore implements Store {
	readonly items = new Map<string, string>();
	full = false;

	get length() {
		return this.items.size;
	}
	key(index: number) {
		return [...this.items.keys()][index] ?? null;
	}
	getItem(key: string) {
		return this.items.get(key) ?? null;
	}
	setItem(key: string, value: string) {
		if (this.full) throw new Error("The quota is exceeded.");
		this.items.set(key, value);
	}
	removeItem(key: string) {
		this.items.delete(key);
	}
}

const openTab = (store: Store) => new Drafts(() => store);

test("two tabs that edit different files keep both", () => {
	const store = new MemoryStore();
	const [first, second] = [openTab(store), openTab(store)];
	first.set("", "mygame.wire", "mine");
	second.set("uo", "my files/speech.wire", "edited");
	second.set("uo", "gump.wire", "edited too");
	second.set("uo", "gump.wire", undefined);

	const later = openTab(store);
	assert.deepEqual(later.of(""), { "mygame.wire": "mine" });
	assert.deepEqual(later.of("uo"), { "my files/speech.wire": "edited" });
});

test("a tab takes over another's edit and its reset", () => {
	const store = new MemoryStore();
	const [first, second] = [openTab(store), openTab(store)];
	first.set("uo", "uo.wire", "edited");
	const key = store.key(0) ?? "";
	second.reload(key);
	assert.deepEqual(second.of("uo"), { "uo.wire": "edited" });

	first.set("uo", "uo.wire", undefined);
	second.reload(key);
	assert.deepEqual(second.of("uo"), {});
});

test("an edit that cannot be stored stays in the tab, which says so", () => {
	const store = new MemoryStore();
	const drafts = openTab(store);
	drafts.set("", "a.wire", "short");
	store.full = true;
	drafts.set("", "a.wire", "longer");
	drafts.reload(store.key(0) ?? "");
	assert.deepEqual(drafts.of(""), { "a.wire": "longer" });
	assert.ok(drafts.unsaved.value);

	store.full = false;
	drafts.set("", "a.wire", "longer still");
	assert.ok(!drafts.unsaved.value);
});

test("drafts work where the browser forbids storage", () => {
	const drafts = new Drafts(() => {
		throw new Error("Access is denied.");
	});
	drafts.set("", "a.wire", "mine");
	assert.deepEqual(drafts.of(""), { "a.wire": "mine" });
	assert.ok(drafts.unsaved.value);
});

test("the first release's drafts are kept until they have moved, and then stay reset", () => {
	const store = new MemoryStore();
	store.setItem("retrowire.workbench.drafts", JSON.stringify({ "": { "mygame.wire": "mine" }, lu: { "a.wire": "b" } }));
	store.full = true;
	openTab(store);
	store.full = false;

	const drafts = openTab(store);
	assert.deepEqual(drafts.of(""), { "mygame.wire": "mine" });
	drafts.set("lu", "a.wire", undefined);
	assert.deepEqual(openTab(store).of("lu"), {});
});

test("a protocol of several files is saved as one, under its own name", () => {
	const saved = joinFiles({
		"/games/chat.wire": "protocol pong\r\n\r\nconst a = 1",
		"/games/main.wire": "// The protocol of a game.\nprotocol pong { port 1 }",
	});
	assert.deepEqual(saved, {
		name: "pong.wire",
		text: "// The protocol of a game.\nprotocol pong { port 1 }\n\n// From chat.wire\n\nconst a = 1",
	});
});

test("a schema without its header is still saved as it is", () => {
	assert.deepEqual(joinFiles({ "mygame.wire": "half a thought" }), { name: "schema.wire", text: "half a thought" });
});
