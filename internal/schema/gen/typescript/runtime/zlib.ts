import { Inflate, zlibSync } from "fflate";
import { BitReader } from "./bit-reader.js";
import { BitWriter } from "./bit-writer.js";
import type { Compression } from "./connection.js";
import { type ErrorKind, WireError } from "./error.js";
import type { Read, Reader } from "./reader.js";
import { type Bytes, MAX_FRAME } from "./values.js";
import type { Writer } from "./writer.js";

/** Reads a field from a zlib stream of so many bytes, which may hold up to limit bytes. */
export function readCompressed<T>(r: Reader, size: number, limit: number, field: string, read: Read<T>): T {
	const start = r.position;
	const plain = inflate(r.bytes(size, field), limit, (kind, reason) => r.error(kind, reason, field, start));
	return r.inflated(plain, start, read);
}

/** Writes a field as a zlib stream, and returns the stream's size. */
export function writeCompressed(w: Writer, limit: number, field: string, write: (w: Writer) => void): number {
	const plain = w.apart(write);
	w.atMost(plain.length, limit, field);
	const packed = zlibSync(plain);
	w.bytes(packed);
	return packed.length;
}

/**
 * A compressed frame is a varint length, a varint size, and a zlib stream that holds that many bytes. A size of 0
 * means that the bytes follow as they are. The plain message is the frame as it would be without compression.
 */
export const compression: Compression = {
	wrap(message, threshold) {
		const body = afterLength(message);
		const isWorthIt = body.length > 0 && body.length >= threshold;
		const frame = isWorthIt ? withVarint(body.length, zlibSync(body)) : withVarint(0, body);
		return withVarint(frame.length, frame);
	},
	unwrap(frame) {
		const r = new BitReader(afterLength(frame));
		const size = r.leb(32, "uncompressed size");
		if (size > MAX_FRAME) throw new WireError("too_long", `it inflates to ${size} bytes; the limit is ${MAX_FRAME}`);
		const rest = r.bytes(r.bytesLeft);
		const body = size === 0 ? rest : inflate(rest, size, (kind, reason) => new WireError(kind, reason));
		if (body.length < size) throw new WireError("malformed", `it inflates to ${body.length} of its ${size} bytes`);
		return withVarint(body.length, body);
	},
};

function afterLength(frame: Uint8Array): Bytes {
	const r = new BitReader(frame);
	r.leb(32, "length");
	return r.bytes(r.bytesLeft);
}

function withVarint(value: number, rest: Uint8Array): Bytes {
	const w = new BitWriter(new Uint8Array(8));
	w.leb(value, 32);
	return concat([w.finish(), rest]);
}

function concat(parts: Uint8Array[]): Bytes {
	const all = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
	let at = 0;
	for (const part of parts) {
		all.set(part, at);
		at += part.length;
	}
	return all;
}

// fflate has no limit on its output, so it gets the input in steps, of which each gives at most about 4 MiB.
const STEP = 4 << 10;
// It does not tell where the stream ends either. No block takes this much input without giving any output.
const MAX_IDLE = 128 << 10;

function inflate(packed: Uint8Array, limit: number, fail: (kind: ErrorKind, reason: string) => Error): Uint8Array {
	const [method = 0, flags = 0] = packed;
	if ((method & 0x8f) !== 8 || (method * 256 + flags) % 31 !== 0 || flags & 0x20) {
		throw fail("malformed", "cannot inflate it: it has no zlib header");
	}
	const parts: Uint8Array[] = [];
	let size = 0;
	let idle = 0;
	const inflater = new Inflate((part) => {
		parts.push(part);
		size += part.length;
		idle = part.length > 0 ? 0 : idle + STEP;
	});
	try {
		for (let at = 2; at < packed.length && size <= limit && idle < MAX_IDLE; at += STEP) {
			inflater.push(packed.subarray(at, at + STEP), at + STEP >= packed.length);
		}
	} catch (error) {
		throw fail("malformed", `cannot inflate it: ${(error as Error).message}`);
	}
	if (size > limit) throw fail("too_long", `it inflates to more than ${limit} bytes`);
	const plain = concat(parts);
	if (!holds(packed, adler32(plain))) throw fail("malformed", "cannot inflate it: its checksum is wrong");
	return plain;
}

/** Looks for the checksum, which fflate ignores. It is the last four bytes, unless others follow the stream. */
function holds(packed: Uint8Array, checksum: number): boolean {
	const view = new DataView(packed.buffer, packed.byteOffset, packed.length);
	for (let at = packed.length - 4; at > 2; at--) {
		if (view.getInt32(at) === checksum) return true;
	}
	return false;
}

function adler32(data: Uint8Array): number {
	const MODULUS = 65521;
	let low = 1;
	let high = 0;
	for (const byte of data) {
		low = (low + byte) % MODULUS;
		high = (high + low) % MODULUS;
	}
	return (high << 16) | low;
}
