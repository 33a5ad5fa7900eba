// Two of the three packets as the peers describe them. Neither peer can read LU's SetCurrency, whose floats and
// little-endian numbers start in the middle of a byte.
import { createRequire } from "node:module";
import kaitaiRuntime from "kaitai-struct";
import kaitaiCompiler from "kaitai-struct-compiler";
import protodef from "protodef";

const container = (fields) => ["container", Object.entries(fields).map(([name, type]) => ({ name, type }))];

/** Compiles a protocol that has one packet, which its first byte selects. */
function compileProtoDef(id, fields) {
	const compiler = new protodef.Compiler.ProtoDefCompiler();
	const params = ["switch", { compareTo: "id", fields: { [id]: container(fields) } }];
	compiler.addTypesToCompile({ packet: container({ id: "u8", params }) });
	const compiled = compiler.compileProtoDefSync();
	return {
		decode: (bytes) => compiled.parsePacketBuffer("packet", bytes).data,
		encode: (packet) => compiled.createPacketBuffer("packet", packet),
		fieldsOf: (packet) => packet.params,
	};
}

const seq = (fields) => ({ seq: Object.entries(fields).map(([id, type]) => ({ id, ...(type.type ? type : { type }) })) });

/** The same for Kaitai Struct, which cannot write in JavaScript. */
async function compileKaitai(id, fields, types = {}) {
	const body = { type: { "switch-on": "id", cases: { [id]: "body" } } };
	const description = { meta: { id: "packet" }, ...seq({ id: "u1", body }), types: { body: seq(fields), ...types } };
	const files = await kaitaiCompiler.compile("javascript", description, null, false);
	const exports = {};
	new Function("exports", "require", files["Packet.js"])(exports, createRequire(import.meta.url));
	const { Packet } = exports;
	const { KaitaiStream } = kaitaiRuntime;
	return {
		decode: (bytes) => new Packet(new KaitaiStream(bytes.buffer, bytes.byteOffset)),
		fieldsOf: (packet) => packet.body,
	};
}

export const movementRejection = {
	protodef: compileProtoDef(0x21, { sequence: "u8", x: "u16", y: "u16", direction: "u8", z: "i8" }),
	kaitai: await compileKaitai(0x21, { sequence: "u1", x: "u2be", y: "u2be", direction: "u1", z: "s1" }),
};

// ProtoDef has no padded text, so its names keep their NULs.
const protodefPlayer = container({ color: "lu32", nameLength: "u8", name: ["pstring", { count: 17 }] });
const kaitaiPlayer = seq({ color: "u4le", name_length: "u1", name: { type: "strz", size: 17, encoding: "UTF-8" } });

export const syncPlayers = {
	protodef: compileProtoDef(4, { sender: "i8", players: ["array", { count: 8, type: protodefPlayer }] }),
	kaitai: await compileKaitai(
		4,
		{ sender: "s1", players: { type: "player", repeat: "expr", "repeat-expr": 8 } },
		{ player: kaitaiPlayer },
	),
};
