import { BitReader } from "./bit-reader.js";
import { BitWriter } from "./bit-writer.js";
import { type Context, type Side, senderOf, type Version, versionOf } from "./context.js";
import { crc32 } from "./crc32.js";
import { hex, movedTo, within } from "./error.js";
import { type Encoding, MAX_BYTES_PER_CHAR } from "./text.js";
import { type Bits, type Bytes, type Checksum, isBytes, type Ranges } from "./values.js";

export type Write<T> = (w: Writer, value: T) => void;

/** Fills in a field once its subject is written. */
export type Slot = (value: number) => void;

/** Writes a message. A literal is a string with a character for each byte. */
export class Writer extends BitWriter {
	readonly from: Side;
	/** How many messages lie around the one being written. */
	nesting = 0;
	/** Set if the message just written runs to the end of its frame. */
	sealed = false;
	private readonly context: Context;
	private readonly version: Version;

	constructor(context: Context, buffer: Uint8Array = new Uint8Array(64)) {
		super(buffer);
		this.context = context;
		this.from = senderOf(context);
		this.version = versionOf(context);
	}

	/** Reports whether the client's version is this one or a later one. */
	atLeast(version: Version): boolean {
		return this.version >= version;
	}

	/** Returns a field that not all messages of its kind have, and that this one needs. */
	need<T>(value: T | undefined, field: string): T {
		if (value === undefined) throw this.error("malformed", "it is missing", field);
		return value;
	}

	atMost(count: number, limit: number, field = ""): void {
		if (count > limit) throw this.error("too_long", `too long: ${count}, where the limit is ${limit}`, field);
	}

	exactly(count: number, expected: number, field = ""): void {
		if (count !== expected) throw this.error("malformed", `it has ${count}, where the layout has ${expected}`, field);
	}

	literal(literal: string): void {
		this.reserveBytes(literal.length);
		for (let i = 0; i < literal.length; i++) this.put8(literal.charCodeAt(i));
	}

	bytes(bytes: Uint8Array, field = ""): void {
		if (!isBytes(bytes)) throw this.wrongType(bytes, "a Uint8Array", field);
		this.reserveBytes(bytes.length);
		if ((this.position & 7) === 0) {
			this.data.set(bytes, this.position >>> 3);
			this.position += bytes.length * 8;
		} else {
			for (const byte of bytes) this.put8(byte);
		}
	}

	bytesUntil(bytes: Uint8Array, sentinel: string, field = ""): void {
		const start = this.position;
		this.bytes(bytes, field);
		this.close(start, sentinel, field);
	}

	uuid(uuid: string, field = ""): void {
		if (!/^[\da-f]{8}(-[\da-f]{4}){4}[\da-f]{8}$/i.test(uuid)) {
			throw this.error("malformed", `${JSON.stringify(uuid)} is not a UUID`, field);
		}
		for (const [digits] of uuid.matchAll(/\w\w/g)) this.u8(Number.parseInt(digits, 16));
	}

	bits({ data, length }: Bits, field = ""): void {
		if (!Number.isInteger(length) || length < 0 || length > data.length * 8) {
			throw this.error("malformed", `${data.length} bytes cannot hold ${length} bits`, field);
		}
		const odd = length & 7;
		this.bytes(data.subarray(0, length >>> 3), field);
		if (odd !== 0) this.uint(data[length >>> 3]! >> (8 - odd), odd, field);
	}

	/** Writes text with nothing after it. Its errors do not quote the text, which may be a password. */
	text(encoding: Encoding, text: string, field = ""): void {
		if (typeof text !== "string") throw this.wrongType(text, "a string", field);
		this.reserveBytes(text.length * MAX_BYTES_PER_CHAR);
		const start = (this.position + 7) >>> 3;
		const end = encoding.encode(text, this.data, start);
		if (end === undefined) throw this.error("malformed", `the text has a character that ${encoding.name} lacks`, field);
		if ((this.position & 7) === 0) this.position = end * 8;
		else for (let i = start; i < end; i++) this.put8(this.data[i]!); // Slides the bytes up into the free bits.
	}

	/** Writes text, and NULs up to so many units. */
	paddedText(encoding: Encoding, text: string, units: number, field = "", longest = units): void {
		const start = this.position;
		this.text(encoding, text, field);
		if (text.includes("\0")) this.refuseWithin(start, "\0".repeat(encoding.unit), field);
		const used = (this.position - start) >>> (encoding.unit === 1 ? 3 : 4);
		if (used > longest) throw this.error("too_long", `too long: ${used}, where the limit is ${longest}`, field, start);
		this.pad((units - used) * encoding.unit * 8);
	}

	/** Writes padded text whose last unit is kept for a NUL. */
	terminatedText(encoding: Encoding, text: string, units: number, field = ""): void {
		this.paddedText(encoding, text, units, field, Math.max(units - 1, 0));
	}

	textUntil(encoding: Encoding, text: string, sentinel: string, field = ""): void {
		const start = this.position;
		this.text(encoding, text, field);
		this.close(start, sentinel, field);
	}

	private close(start: number, sentinel: string, field: string): void {
		this.refuseWithin(start, sentinel, field);
		this.literal(sentinel);
	}

	private wrote(literal: string, start: number): boolean {
		if (literal.length * 8 > this.position - start) return false;
		for (let i = 0, index = start >>> 3; i < literal.length; i++, index++) {
			const pair = (this.data[index]! << 8) | this.data[index + 1]!;
			if (((pair >> (8 - (start & 7))) & 0xff) !== literal.charCodeAt(i)) return false;
		}
		return true;
	}

	private refuseWithin(start: number, sentinel: string, field: string): void {
		for (let at = start; at < this.position; at += sentinel.length * 8) {
			if (this.wrote(sentinel, at)) {
				throw this.error("malformed", `it holds ${hex(sentinel)}, which would end it early`, field, start);
			}
		}
	}

	/** Fails if what was written since start begins with bytes that a reader would take for something else. */
	refuse(start: number, literals: readonly string[], field: string): void {
		const taken = literals.find((literal) => this.wrote(literal, start));
		if (taken) {
			throw this.error("malformed", `it cannot begin with ${hex(taken)}, which means something else`, field, start);
		}
	}

	private readerAt(start: number): BitReader {
		const r = new BitReader(this.data);
		r.position = start;
		return r;
	}

	/** Fails unless what was written since start begins with one of the message's own tags. */
	checkTag(start: number, allowed: Ranges, bits: number, field: string, little = false): void {
		if (this.position - start < bits) throw this.error("malformed", "it is shorter than its tag", field, start);
		const tag = this.readerAt(start).uint(bits, field, little);
		if (!allowed.some(([low, high]) => low <= tag && tag <= high)) {
			throw this.error("malformed", `${tag} is not a tag of this message`, field, start);
		}
	}

	/** Writes a field that has fields of its own, and names it in their errors. */
	field<T>(value: T, field: string, write: Write<T>): void {
		this.need(value, field);
		try {
			write(this, value);
		} catch (error) {
			throw within(error, field);
		}
	}

	list<T>(items: readonly T[], field: string, write: Write<T>): void {
		let i = 0;
		try {
			for (; i < items.length; i++) write(this, items[i] as T);
		} catch (error) {
			throw within(error, field, i);
		}
	}

	listUntil<T>(items: readonly T[], sentinel: string, field: string, write: Write<T>): void {
		this.list(items, field, (w, item) => {
			const start = w.position;
			write(w, item);
			w.refuse(start, [sentinel], "");
		});
		this.literal(sentinel);
	}

	private checkLength(length: number, bits: number, field: string, start: number): void {
		if (length < 0 || length >= 2 ** bits) {
			throw this.error("too_long", `too long: a length of ${length} does not fit in ${bits} bits`, field, start);
		}
	}

	/** Leaves room for a length or a tag. */
	reserve(bits: number, field: string, little = false): Slot {
		const start = this.position;
		const low = Math.min(bits, 32);
		this.pad(bits);
		return (value) => {
			this.checkLength(value, bits, field, start);
			this.fill(little ? start : start + bits - low, low, value, little);
		};
	}

	/** Leaves a byte for a LEB128 length. If that needs more, filling it in moves what follows. */
	reserveLeb(bits: number, field: string): Slot {
		const start = this.position;
		this.pad(8);
		return (value) => {
			this.checkLength(value, bits, field, start);
			const more = Math.floor((31 - Math.clz32(value | 1)) / 7);
			// The slot is all zeros, so zero bytes can go in after the byte in which it starts.
			const next = (start >>> 3) + 1;
			this.reserveBytes(more);
			this.data.copyWithin(next + more, next, (this.position + 7) >>> 3).fill(0, next, next + more);
			this.position += more * 8;
			for (let i = 0; i <= more; i++) {
				this.fill(start + 8 * i, 8, ((value >>> (7 * i)) & 0x7f) | (i < more ? 0x80 : 0), false);
			}
		};
	}

	/** Returns how many bytes it takes to hold what was written since start. */
	bytesSince(start: number): number {
		return (this.position - start + 7) >>> 3;
	}

	/** Pads what was written since start to whole bytes, and returns their number. */
	endFrame(start: number): number {
		this.pad((start - this.position) & 7);
		this.sealed = false;
		return this.bytesSince(start);
	}

	/** Returns the bytes of a field that is yet to be compressed. */
	apart(write: (w: Writer) => void): Bytes {
		const inner = new Writer(this.context);
		inner.nesting = this.nesting;
		this.sealed = false;
		try {
			write(inner);
		} catch (error) {
			throw movedTo(error, this.position);
		}
		return inner.finish();
	}

	/** Starts the part that a checksum covers. The function that it returns ends that part. */
	beginChecksum({ field, bits, little, trailing }: Checksum): () => void {
		const leading = trailing ? undefined : this.reserve(bits, field, little);
		const start = this.position;
		return () => {
			const size = this.endFrame(start);
			const sum = crc32(this.readerAt(start).bytes(size), bits);
			(leading ?? this.reserve(bits, field, little))(sum);
		};
	}
}
