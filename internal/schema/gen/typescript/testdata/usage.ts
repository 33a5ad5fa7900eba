// What a corpus cannot hold: a caller's mistakes, limits, and code that is plugged in.
import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { deflateSync, inflateSync } from "node:zlib";
import * as awkward from "./awkward/index.js";
import * as lu from "./lu/index.js";
import { run } from "./runner.js";
import * as uo from "./uo/index.js";
import * as zhelper from "./zhelper/index.js";

declare module "./lu/externs.js" {
	interface ExternTypes {
		AMF3: boolean;
	}
}

const client = { from: "client" } as const;
const server = { from: "server" } as const;

test("a value that does not fit is an error that names its field", () => {
	const player = { color: 0, name: "Link" };
	const withPlayer = (last: unknown) => ({ $type: "SyncPlayers", sender: -1, players: [...Array(7).fill(player), last] });
	for (const [message, text] of [
		[withPlayer({ ...player, color: -1 }), "players[7].color at offset 156: -1 does not fit in 32 unsigned bits"],
		[withPlayer({ ...player, color: 1.5 }), "players[7].color at offset 156: it is 1.5, not a whole number"],
		[withPlayer({ ...player, color: "1" }), "players[7].color at offset 156: it is of type string, not a whole number"],
		[withPlayer({ name: "Link" }), "players[7].color at offset 156: it is missing"],
		[withPlayer({ ...player, name: "é".repeat(9) }), "players[7].name at offset 161: too long: 18, where the limit is 16"],
		[withPlayer({ ...player, name: "a\0b" }), "players[7].name at offset 161: it holds 00, which would end it early"],
		[{ $type: "SyncPlayers", sender: -1, players: [] }, "players at offset 2: it has 0, where the layout has 8"],
		[{ $type: "SetStartMarker", sender: 128 }, "sender at offset 1: 128 does not fit in 8 signed bits"],
		[{ $type: "SyncRequest", sender: 0 }, "message at offset 0: only the client sends SyncRequest, and the context says server"],
		[{ $type: "toString" }, 'message at offset 0: zhelper has no message whose $type is "toString"'],
	] as const) {
		assert.throws(() => zhelper.encode(message as zhelper.Message, server), { name: "WireError", message: text });
	}
});

test("the corpus's runner sees differences", () => {
	const value = { message: "SyncRequest", fields: { sender: 2 } };
	const hex = Buffer.from(zhelper.encode({ $type: "SyncRequest", sender: 2 }, client)).toString("hex");
	const passes = (change: object) => run(zhelper, JSON.stringify({ ...client, hex, value, ...change })).passed === 1;
	assert.ok(passes({ encoded: hex, frame_size: 2 }));
	for (const change of [
		{ value: { ...value, fields: { sender: 3 } } },
		{ value: { ...value, fields: {} } },
		{ value: { ...value, message: "Handshake" } },
		{ encoded: "00" },
		{ unwritable: true },
		{ frame_size: 3 },
		{ error: { kind: "short", path: "sender", bit: 8 } },
	]) {
		assert.ok(!passes(change), JSON.stringify(change));
	}
});

test("a context is checked", () => {
	const bytes = Uint8Array.of(0x73, 0);
	assert.throws(() => uo.decode(bytes, {} as typeof client), /"from" must be "client" or "server"/);
	assert.throws(() => uo.decode(bytes, { ...client, state: "Login" as uo.State }), /no state "Login"/);
	for (const version of ["", "7.x", "0.0", "7.0.65536"]) {
		assert.throws(() => uo.decode(bytes, { ...client, version }), /is not a version/);
	}
	assert.equal(uo.wire.parseVersion(" 4.0.11C\n"), uo.wire.parseVersion("4.0.11.3"));
});

test("only a Uint8Array is taken for bytes", () => {
	for (const wrong of [new ArrayBuffer(2), "7300", [0x73, 0], Uint16Array.of(0x73, 0), undefined]) {
		const bytes = wrong as unknown as Uint8Array;
		assert.throws(() => uo.decode(bytes, client), /must be a Uint8Array/);
		assert.throws(() => uo.createConnection().receive("client", bytes), /must be a Uint8Array/);
		assert.throws(() => uo.encode({ $type: "Unknown", data: bytes }, client), { path: "data" });
	}
	const foreign = runInNewContext("Uint8Array.of(0x73, 9)");
	assert.deepEqual(uo.encode(uo.decode(foreign, client), client), Uint8Array.of(0x73, 9));
});

test("a message narrows by its name, and has its defaults", () => {
	const sent = lu.createSetCurrency({ subject: 2n ** 60n + 7n, currency: -5n, position: { x: 0, y: 1, z: 2 } });
	const message = lu.decode(lu.encode(sent, server), server);
	assert.deepEqual(message, sent);
	assert.equal(message.$type === "SetCurrency" && message.sourceLot, -1);
});

test("an extern takes code", () => {
	const message = { $type: "ControlBehaviors", subject: 1n, args: true, command: "go" } as const;
	lu.externs.AMF3.plug({ read: (r) => r.u8() === 3, write: (w, value) => w.u8(value ? 3 : 2) });
	assert.deepEqual(lu.decode(lu.encode(message, client), client), message);
});

function frame(id: number, body: Uint8Array): Buffer {
	const bytes = Buffer.concat([Buffer.alloc(8), Buffer.of(id), body]);
	bytes.writeBigUInt64BE(BigInt(bytes.length));
	return bytes;
}

test("zlib agrees with Node's, and is held to its checksum and its limit", () => {
	const data = Uint8Array.from({ length: 100_000 }, (_, i) => (i * i) % 65521);
	assert.deepEqual(inflateSync(awkward.encode({ $type: "Squeezed", data }, client).subarray(9)), Buffer.from(data));
	for (const level of [0, 9]) {
		const packed = deflateSync(data, { level });
		for (const spare of [0, 300_000]) {
			const bytes = frame(6, Buffer.concat([packed, Buffer.alloc(spare, 7)]));
			assert.deepEqual(awkward.decode(bytes, client), { $type: "Squeezed", data });
		}
		packed[packed.length - 1]! ^= 1;
		assert.throws(() => awkward.decode(frame(6, packed), client), { path: "data", reason: /checksum is wrong/ });
	}
	const bomb = frame(6, deflateSync(Buffer.alloc(64 << 20)));
	assert.throws(() => awkward.decode(bomb, client), { kind: "too_long", path: "data" });
});

test("a false length allocates nothing", () => {
	assert.throws(() => awkward.decode(frame(2, Buffer.alloc(16, 0xff)), client), { kind: "short", path: "items[0]" });
	const messages = awkward.createConnection().receive("client", Buffer.alloc(8, 0x7f));
	assert.throws(() => [...messages], { kind: "too_long" });
});
