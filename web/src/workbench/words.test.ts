import assert from "node:assert/strict";
import { test } from "node:test";
import { suggest } from "./words";

const schema = `protocol pong {
	transport tcp
}
const max_players = 8
group Packet { tag id: u8 }
enum Side: u8 { left = 0 }
struct Place { x: u8 }
`;
const inMessage = `${schema}message Join = Packet(1) {\n\tside: Side // Not {this: one.\n\t`;

function check(before: string, wanted: string, unwanted: string) {
	const labels = suggest(before, schema).map(({ label }) => label);
	assert.ok(labels.includes(wanted) && !labels.includes(unwanted), `${before.slice(-30)} gives ${labels}`);
}

test("a line starts with what its block can hold", () => {
	check(schema, "message", "switch");
	check("protocol pong {\n\t", "framing", "message");
	check(inMessage, "switch", "message");
});

test("a field has a type, and then attributes", () => {
	check(`${inMessage}at: `, "Place", "secret");
	check(`${inMessage}name: [u8]`, "utf8", "secret");
	check(`${inMessage}name: [u8]utf8 `, "secret", "utf8");
	check(`${inMessage}length: u8 = `, "size", "secret");
});

test("a condition and an extent name constants and the fields of their own layout", () => {
	check(`${inMessage}if `, "side", "x");
	check(`${inMessage}names: [`, "max_players", "this");
});

test("a message names a group and a sender", () => {
	check(`${schema}message Leave = `, "Packet", "Place");
	check(`${schema}message Leave = Packet(2) from `, "client", "Packet");
});

test("the header names states, and what a message does to them", () => {
	check("protocol pong {\n\tstates ", "Packet", "Place");
	check("protocol pong {\n\tafter Join: ", "enter", "u8");
});

test("nothing is offered in a comment or in quotes", () => {
	assert.deepEqual(suggest(`${inMessage}// at: `, schema), []);
	assert.deepEqual(suggest(`${inMessage}example "at: `, schema), []);
});
