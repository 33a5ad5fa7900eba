// Times generated TypeScript beside ProtoDef's compiled mode and Kaitai Struct. Run: npm ci && npm start
import assert from "node:assert/strict";
import * as lu from "./generated/lu/index.js";
import * as uo from "./generated/uo/index.js";
import * as zhelper from "./generated/zhelper/index.js";
import * as peers from "./peers.js";

const context = { from: "server" };
const names = ["Link", "Zelda", "Impa", "Old Man", "Moblin", "Sixteen letters!", "Zoë", "Fairy"];

const contests = [
	{
		packet: "UO 0x21",
		message: { $type: "MovementRejection", sequence: 5, x: 1496, y: 1628, direction: uo.Direction.East, z: -5 },
		retrowire: { decode: (bytes) => uo.decode(bytes, context), encode: (m) => uo.encode(m, context) },
		...peers.movementRejection,
	},
	{
		packet: "ZHelper 4",
		message: zhelper.createSyncPlayers({ players: names.map((name, i) => ({ color: 0x102030 * i, name })) }),
		retrowire: { decode: (bytes) => zhelper.decode(bytes, context), encode: (m) => zhelper.encode(m, context) },
		...peers.syncPlayers,
	},
	{
		packet: "LU SetCurrency",
		message: lu.createSetCurrency({
			subject: 2n ** 60n + 7n,
			currency: 14616n,
			position: { x: 0, y: 0, z: 0 },
			sourceLot: 8212,
			sourceObject: 0x0102030405060708n,
			sourceType: lu.LootSource.Vendor,
		}),
		retrowire: { decode: (bytes) => lu.decode(bytes, context), encode: (m) => lu.encode(m, context) },
	},
];

/** Fails unless a codec has found all the values of a message. */
function assertHolds(got, want) {
	if (typeof want !== "object") return assert.equal(typeof got === "string" ? got.replace(/\0+$/, "") : got, want);
	for (const key of Object.keys(want)) {
		if (key !== "$type") assertHolds(got[key], want[key]);
	}
}

/** Returns a function that gives the nanoseconds of CPU time for one call, which includes collecting its garbage. */
function timer(action, input) {
	const CALLS = 200_000;
	// Each action gets a loop of its own, since a shared one would be optimised for none of them.
	const source = `for (let i = 0; i < ${CALLS}; i++) kept[i & 15] = action(input); // ${Math.random()}`;
	const loop = new Function("action", "input", "kept", source);
	return () => {
		const start = process.cpuUsage();
		loop(action, input, Array(16));
		const { user, system } = process.cpuUsage(start);
		return ((user + system) * 1000) / CALLS;
	};
}

const runs = [];
for (const { packet, message, ...codecs } of contests) {
	const bytes = Buffer.from(codecs.retrowire.encode(message));
	for (const [by, { decode, encode, fieldsOf = (m) => m }] of Object.entries(codecs)) {
		const decoded = decode(bytes);
		assertHolds(fieldsOf(decoded), message);
		runs.push({ row: `${packet}, decode`, by, time: timer(decode, bytes), times: [] });
		if (!encode) continue;
		assert.deepEqual(Buffer.from(encode(decoded)), bytes);
		runs.push({ row: `${packet}, encode`, by, time: timer(encode, decoded), times: [] });
	}
}

// The codecs take turns, so that a slow moment of the machine hits them alike.
const ROUNDS = 9;
for (let round = 0; round < ROUNDS; round++) {
	for (const run of runs) run.times.push(run.time());
}
const table = {};
for (const { row, by, times } of runs) {
	table[row] = { ...table[row], [by]: Math.round(times.sort((a, b) => a - b)[ROUNDS >> 1]) };
}
console.log(`Median nanoseconds of ${ROUNDS} rounds, in Node ${process.versions.node}`);
console.table(table);
