import { BitReader } from "./bit-reader.js";
import { type Context, type Session, type Side, senderOf, type Version, versionOf } from "./context.js";
import { crc32 } from "./crc32.js";
import { hex, movedTo, within } from "./error.js";
import type { Encoding } from "./text.js";
import { type Bits, type Bytes, type Checksum, checkBytes, type Ranges } from "./values.js";

export type Read<T> = (r: Reader) => T;

/** What a reader needs to get back out of a part of the message. */
export interface Frame {
	readonly field: string;
	readonly outerEnd: number;
	readonly resume: number;
	/** The bytes that the length promised and the input lacks. */
	readonly missing: number;
}

/** Reads a message. A literal is a string with a character for each byte. */
export class Reader extends BitReader {
	readonly from: Side;
	/** How many messages lie around the one being read. */
	nesting = 0;
	private readonly version: Version;
	private readonly session: Session | undefined;

	constructor(data: Uint8Array, context: Context) {
		super(checkBytes(data));
		this.from = senderOf(context);
		this.version = versionOf(context);
		this.session = context.session;
	}

	/** Reports whether the client's version is this one or a later one. */
	atLeast(version: Version): boolean {
		return this.version >= version;
	}

	remember(table: string, key: number, value: number | bigint): void {
		this.session?.remember(table, key, value);
	}

	recall(table: string, key: number): number | bigint | undefined {
		return this.session?.recall(table, key);
	}

	/** Reads ahead, and then goes back. */
	peek<T>(read: Read<T>): T {
		const { position, end } = this;
		const value = read(this);
		this.position = position;
		this.end = end;
		return value;
	}

	private sees(literal: string, at: number): boolean {
		if (literal.length * 8 > this.end - at) return false;
		for (let i = 0; i < literal.length; i++) {
			if (this.byteAt(at + 8 * i) !== literal.charCodeAt(i)) return false;
		}
		return true;
	}

	/** Reads bytes that must be these. */
	expect(literal: string, field: string): void {
		const start = this.take(literal.length * 8, field);
		if (!this.sees(literal, start)) throw this.error("malformed", `expected the bytes ${hex(literal)}`, field, start);
	}

	/** Reads a number that must be this one. */
	constant<T>(expected: T, field: string, read: Read<T>): void {
		const start = this.position;
		const found = read(this);
		if (found !== expected) throw this.error("malformed", `expected ${expected}, found ${found}`, field, start);
	}

	/** Fails if the next bytes are the tag of another message. */
	refuse(literals: readonly string[], field: string): void {
		const tag = literals.find((literal) => this.sees(literal, this.position));
		if (tag) throw this.error("malformed", `the bytes ${hex(tag)} begin another message`, field);
	}

	/** Fails unless the next bits are one of a message's own tags. */
	checkTag(allowed: Ranges, bits: number, field: string, little = false): void {
		const tag = this.peek((r) => r.uint(bits, field, little));
		if (!allowed.some(([low, high]) => low <= tag && tag <= high)) {
			throw this.error("malformed", `${tag} is not a tag of this message`, field);
		}
	}

	/** Turns the value of a length field, which was the last bits read, into what it counts. */
	length(value: number, bits: number, scale: number, offset: number, field: string): number {
		const count = (value - offset) / scale;
		if (count >= 0 && Number.isInteger(count)) return count;
		const why = count < 0 ? `where the least is ${offset}` : `which is not ${offset} plus a multiple of ${scale}`;
		throw this.error("malformed", `a length of ${value}, ${why}`, field, this.position - bits);
	}

	atMost(count: number, limit: number, field = ""): number {
		if (count > limit) throw this.error("too_long", `too long: ${count}, where the limit is ${limit}`, field);
		return count;
	}

	/** Returns how many units of the sentinel's size come before it. */
	private before(sentinel: string, field: string, limit: number): number {
		const step = sentinel.length * 8;
		for (let at = this.position; at + step <= this.end; at += step) {
			if (this.sees(sentinel, at)) return this.atMost((at - this.position) / step, limit, field);
		}
		throw this.error("short", `cut short: the closing ${hex(sentinel)} is missing`, field);
	}

	bytesUntil(sentinel: string, field = "", limit = Infinity): Bytes {
		const bytes = this.bytes(this.before(sentinel, field, limit), field);
		this.expect(sentinel, field);
		return bytes;
	}

	uuid(field = ""): string {
		const digits = hex(String.fromCharCode(...this.bytes(16, field))).replace(/ /g, "");
		return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
	}

	bits(length: number, field = ""): Bits {
		const data = this.copy(this.take(length, field), Math.ceil(length / 8));
		if (length % 8 !== 0) data[data.length - 1]! &= 0xff00 >> (length % 8);
		return { data, length };
	}

	/** Reads exactly so many units of text, NULs included. */
	text(encoding: Encoding, units: number, field = ""): string {
		const size = units * encoding.unit;
		return this.decodeText(encoding, this.take(size * 8, field), size, field);
	}

	/** Reads so many units, of which the text is all before the first NUL. */
	paddedText(encoding: Encoding, units: number, field = ""): string {
		const { unit } = encoding;
		const start = this.take(units * unit * 8, field);
		const end = this.position;
		let at = start;
		while (at < end && (this.byteAt(at) !== 0 || (unit === 2 && this.byteAt(at + 8) !== 0))) at += unit * 8;
		return this.decodeText(encoding, start, (at - start) >>> 3, field);
	}

	textUntil(encoding: Encoding, sentinel: string, field = "", limit = Infinity): string {
		const text = this.text(encoding, this.before(sentinel, field, limit), field);
		this.expect(sentinel, field);
		return text;
	}

	private decodeText(encoding: Encoding, start: number, size: number, field: string): string {
		const text =
			(start & 7) === 0
				? encoding.decode(this.data, start >>> 3, (start >>> 3) + size)
				: encoding.decode(this.copy(start, size), 0, size);
		if (text === undefined) throw this.error("malformed", `the text is not ${encoding.name}`, field, start);
		return text;
	}

	/** Reads a field that has fields of its own, and names it in their errors. */
	field<T>(field: string, read: Read<T>): T {
		try {
			return read(this);
		} catch (error) {
			throw within(error, field);
		}
	}

	/** Reads so many items. The list grows as they are read, so a false count allocates nothing. */
	list<T>(count: number, field: string, read: Read<T>): T[] {
		const items: T[] = [];
		try {
			while (items.length < count) items.push(read(this));
		} catch (error) {
			throw within(error, field, items.length);
		}
		return items;
	}

	listToEnd<T>(field: string, read: Read<T>, limit = Infinity): T[] {
		return this.listWhile(() => this.bytesLeft > 0, field, read, limit);
	}

	listUntil<T>(sentinel: string, field: string, read: Read<T>, limit = Infinity): T[] {
		return this.listWhile(() => !this.accept(sentinel), field, read, limit);
	}

	/** Reads a list whose sentinel may be left out at the end of the frame. */
	listUntilOrEnd<T>(sentinel: string, field: string, read: Read<T>, limit = Infinity): T[] {
		return this.listWhile(() => this.bytesLeft > 0 && !this.accept(sentinel), field, read, limit);
	}

	private accept(literal: string): boolean {
		const isNext = this.sees(literal, this.position);
		if (isNext) this.position += literal.length * 8;
		return isNext;
	}

	private listWhile<T>(goesOn: () => boolean, field: string, read: Read<T>, limit: number): T[] {
		const items: T[] = [];
		while (goesOn()) {
			this.atMost(items.length + 1, limit, field);
			try {
				items.push(read(this));
			} catch (error) {
				throw within(error, field, items.length);
			}
		}
		return items;
	}

	/**
	 * Confines reading to the next bytes, until {@link leave}. If fewer are left, the fields that are there are
	 * still read, so that the error names the first one missing, or else this length field.
	 */
	limit(size: number, field: string): Frame {
		const outerEnd = this.end;
		const missing = Math.max(size - this.bytesLeft, 0);
		if (missing === 0) this.end = this.position + size * 8;
		return { field, outerEnd, resume: this.end, missing };
	}

	/** Passes over the rest of a frame, and returns to the one around it. */
	leave({ field, outerEnd, resume, missing }: Frame): void {
		this.position = resume;
		this.end = outerEnd;
		if (missing > 0) {
			throw this.error("short", `cut short: ${missing} of the bytes that its length counts are missing`, field);
		}
	}

	/** Reads a field within so many bytes. */
	sized<T>(size: number, field: string, read: Read<T>): T {
		const frame = this.limit(size, field);
		const value = read(this);
		this.leave(frame);
		return value;
	}

	/** Reads a field from other bytes, which the message holds in compressed form at the bit start. */
	inflated<T>(plain: Uint8Array, start: number, read: Read<T>): T {
		const { data, position, end } = this;
		[this.data, this.position, this.end] = [plain, 0, plain.length * 8];
		try {
			return read(this);
		} catch (error) {
			throw movedTo(error, start);
		} finally {
			[this.data, this.position, this.end] = [data, position, end];
		}
	}

	/** Confines reading to the bytes that a checksum covers, without looking at it. */
	covered({ field, bits, trailing }: Checksum): Frame {
		const start = this.take(bits, field);
		const size = this.bytesLeft;
		if (!trailing) return this.limit(size, field);
		this.position = start;
		return { ...this.limit(size, field), resume: start + size * 8 + bits };
	}

	/** Fails if a checksum is wrong, and confines reading to the bytes that it covers, until {@link leave}. */
	verify(checksum: Checksum): Frame {
		const { field, bits, little, trailing } = checksum;
		const frame = this.covered(checksum);
		const at = trailing ? this.end : this.position - bits;
		const found = new BitReader(this.copy(at, bits / 8)).uint(bits, field, little);
		const right = crc32(this.copy(this.position, this.bytesLeft), bits);
		if (found !== right) {
			const reason = `wrong checksum: it is 0x${found.toString(16)}, and should be 0x${right.toString(16)}`;
			throw this.error("checksum", reason, field, at);
		}
		return frame;
	}
}
