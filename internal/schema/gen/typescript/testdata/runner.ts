// Holds one generated protocol to its corpus. It uses nothing of Node's or of a browser's.

type Side = "client" | "server";
type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
type Context = { from: Side; version?: string | undefined; state?: any };
type Failure = Error & { kind: string; path: string; bit: number };

interface Connection {
	receive(from: Side, bytes: Uint8Array): Iterable<unknown>;
	send(from: Side, message: any): Uint8Array;
}

export interface Codec {
	decode(bytes: Uint8Array, context: Context): unknown;
	encode(message: any, context: Context): Uint8Array;
	frameSize?(bytes: Uint8Array, context: Context): number;
	createConnection?(options: { version?: string | undefined }): Connection;
}

interface Outcome {
	state?: string;
	hex: string;
	value?: Json;
	encoded?: string;
	unwritable?: boolean;
	error?: { kind: string; path: string; bit: number };
}

interface Case extends Outcome {
	case: string;
	from: Side;
	client_version?: string;
	frame_size?: number | string;
	chunks: { from: Side; hex: string; messages: Outcome[]; lost?: boolean }[];
}

const fromHex = (hex: string) => Uint8Array.from(hex.match(/../g) ?? [], (byte) => Number.parseInt(byte, 16));
const toHex = (bytes: Uint8Array) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const isFailure = (result: unknown): result is Failure => result instanceof Error && result.name === "WireError";
const simplified = (key: string) => key.replaceAll("_", "").toLowerCase();

function attempt<T>(action: () => T): T | Failure {
	try {
		return action();
	} catch (error) {
		if (isFailure(error)) return error;
		throw error;
	}
}

function same(what: string, got: unknown, want: unknown): void {
	if (!Object.is(got, want)) throw new Error(`${what} is ${got}, and should be ${want}`);
}

function compare(path: string, got: any, want: Json): void {
	if (Array.isArray(want)) {
		same(`${path}.length`, got.length, want.length);
		for (const [i, item] of want.entries()) compare(`${path}[${i}]`, got[i], item);
	} else if (want === null) {
		same(path, got, undefined);
	} else if (typeof want === "object") {
		compareObject(path, got, want);
	} else if (typeof got === "bigint") {
		same(path, got, BigInt(want));
	} else if (typeof got === "number") {
		same(path, got, typeof want === "string" && !/^-?\d/.test(want) ? Number(want) : want);
	} else if (got instanceof Uint8Array) {
		same(path, toHex(got), want);
	} else if (typeof got === "object") {
		same(path, toHex(got.data) + (got.length % 8 ? `/${got.length}` : ""), want);
	} else {
		same(path, got, want);
	}
}

function compareObject(path: string, { $type, ...got }: Record<string, unknown>, want: Record<string, Json>): void {
	if ($type !== undefined) same(`${path}.$type`, $type, want["message"]);
	const rest = new Map(Object.entries(got).map(([key, value]) => [simplified(key), value]));
	for (const [key, value] of Object.entries($type === undefined ? want : (want["fields"] as object))) {
		compare(`${path}.${key}`, rest.get(simplified(key)), value);
		rest.delete(simplified(key));
	}
	for (const [key, value] of rest) {
		if (!(key.startsWith("has") && typeof value === "boolean")) same(`${path}.${key}`, value, undefined);
	}
}

function checkOutcome(codec: Codec, got: unknown, want: Outcome, context: Context): void {
	if (want.error) {
		const { kind, path, bit } = want.error;
		const found = isFailure(got) ? `${got.kind} in ${got.path} at bit ${got.bit}` : "none";
		same("the error", found, `${kind} in ${path} at bit ${bit}`);
	}
	if (want.value === undefined) return;
	if (isFailure(got)) throw got;
	compare("message", got, want.value);
	const encoded = attempt(() => codec.encode(got, context));
	if (want.unwritable) same("that writing fails", isFailure(encoded), true);
	else if (want.encoded !== undefined) same("its encoding", isFailure(encoded) ? encoded : toHex(encoded), want.encoded);
	// Compressors differ, so such a message is read back instead.
	else if (isFailure(encoded)) throw encoded;
	else compare("read back", codec.decode(encoded, context), want.value);
}

function checkMessage(codec: Codec, c: Case): void {
	const context = { from: c.from, version: c.client_version, state: c.state };
	const bytes = fromHex(c.hex);
	if (c.frame_size !== undefined) {
		const size = attempt(() => codec.frameSize?.(bytes, context));
		const found = isFailure(size) ? (size.kind === "unknown_id" ? "unknown" : "malformed") : size;
		same("the frame's size", found, c.frame_size);
	}
	const message = attempt(() => codec.decode(bytes, context));
	bytes.fill(0xa5); // The message must not share them.
	checkOutcome(codec, message, c, context);
}

/** Reads a connection. As long as all is well, it also relays each message through a second and a third one. */
function checkStream(codec: Codec, c: Case): void {
	const open = () => codec.createConnection!({ version: c.client_version });
	const [connection, sender, receiver] = [open(), open(), open()];
	let relays = true;
	for (const { from, hex, messages, lost } of c.chunks) {
		const got: unknown[] = [];
		const failure = attempt(() => {
			for (const message of connection.receive(from, fromHex(hex))) got.push(message);
		});
		same("that the framing is lost", isFailure(failure), lost ?? false);
		same(`the number of messages after ${hex}`, got.length, messages.length);
		for (const [i, want] of messages.entries()) {
			checkOutcome(codec, got[i], want, { from, version: c.client_version, state: want.state });
			relays &&= want.encoded === want.hex && (got[i] as { $type: string }).$type !== "Unknown";
			if (relays) compare("relayed", [...receiver.receive(from, sender.send(from, got[i]))], [want.value!]);
		}
	}
}

/** Returns how many cases have passed, and what is wrong in the first few others. */
export function run(codec: Codec, corpus: string): { passed: number; failures: string[] } {
	const lines = corpus.trimEnd().split("\n");
	const failures = lines.flatMap((line) => {
		const c: Case = JSON.parse(line);
		try {
			(c.case === "stream" ? checkStream : checkMessage)(codec, c);
			return [];
		} catch (error) {
			return [`${error}\n${line.slice(0, 800)}`];
		}
	});
	return { passed: lines.length - failures.length, failures: failures.slice(0, 5) };
}
