import { WireError } from "./error.js";
import type { Read, Reader } from "./reader.js";
import { MAX_FRAME } from "./values.js";

/** Returns what measure makes of the start of a message, or 0 if the bytes end before it can tell. */
export function measureFrame(r: Reader, measure: Read<number>): number {
	let size: number;
	try {
		size = measure(r);
	} catch (error) {
		if (error instanceof WireError && error.kind === "short") return 0;
		throw error;
	}
	if (size > MAX_FRAME) throw new WireError("too_long", `a message of ${size} bytes, where the limit is ${MAX_FRAME}`);
	return size;
}

/** Moves to an offset in bytes, at which a tag or a length is. */
export function seek(r: Reader, offset: number): Reader {
	r.position = offset * 8;
	return r;
}

/** Returns the size of a message, given the length just read, which is the bytes after it times scale, plus offset. */
export function sizeAfter(r: Reader, length: number, scale: number, offset: number): number {
	return r.position / 8 + r.length(length, 0, scale, offset, "length");
}

/** Fails if the bytes, as far as they go, are other than magic at an offset. */
export function checkMagic(r: Reader, offset: number, magic: string): void {
	seek(r, offset);
	for (let i = 0; i < magic.length && r.bitsLeft > 0; i++) {
		if (r.u8() !== magic.charCodeAt(i)) throw wrongMagic();
	}
}

export function wrongMagic(): WireError {
	return new WireError("wrong_magic", "these bytes do not begin as a message does");
}

export function unknownId(id: number | bigint): WireError {
	return new WireError("unknown_id", `the schema has no size for id ${id}`);
}
