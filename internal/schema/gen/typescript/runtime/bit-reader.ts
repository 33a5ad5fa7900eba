import { type ErrorKind, WireError } from "./error.js";
import type { Bytes } from "./values.js";

// A DataView costs more to make than most messages do to read, so all readers share this one.
const scratch = new DataView(new ArrayBuffer(8));

/**
 * Reads numbers through one bit cursor. Bits are taken from the top of each byte down, and a number may start at
 * any bit. Each read takes the field's name for its error.
 */
export class BitReader {
	/** The number of bits read. */
	position = 0;
	protected data: Uint8Array;
	/** The end of the innermost frame, in bits. */
	protected end: number;

	constructor(data: Uint8Array) {
		this.data = data;
		this.end = data.length * 8;
	}

	get bitsLeft(): number {
		return this.end - this.position;
	}

	/** The whole bytes that are left. Fewer bits only fill the last byte. */
	get bytesLeft(): number {
		return (this.end - this.position) >>> 3;
	}

	/** Returns an error to throw, at the cursor unless another bit is given. */
	error(kind: ErrorKind, reason: string, field = "", bit = this.position): WireError {
		return new WireError(kind, reason, field, bit);
	}

	/** Passes over some bits, and returns where they start. It is the one check of bounds. */
	protected take(bits: number, field: string): number {
		const start = this.position;
		if (bits > this.end - start) throw this.short(bits, field);
		this.position = start + bits;
		return start;
	}

	private short(bits: number, field: string): WireError {
		const [size, unit] = bits % 8 === 0 && this.bitsLeft % 8 === 0 ? [8, "byte"] : [1, "bit"];
		const needs = `${bits / size} ${unit}${bits === size ? "" : "s"}`;
		return this.error("short", `cut short: needs ${needs}, has ${this.bitsLeft / size}`, field);
	}

	protected byteAt(bit: number): number {
		const index = bit >>> 3;
		const shift = bit & 7;
		if (shift === 0) return this.data[index]!;
		return ((this.data[index]! << shift) | (this.data[index + 1]! >> (8 - shift))) & 0xff;
	}

	/** Returns four bytes as a big-endian int32. */
	private wordAt(bit: number): number {
		const { data } = this;
		const index = bit >>> 3;
		const shift = bit & 7;
		const word = (data[index]! << 24) | (data[index + 1]! << 16) | (data[index + 2]! << 8) | data[index + 3]!;
		return shift === 0 ? word : (word << shift) | (data[index + 4]! >> (8 - shift));
	}

	protected copy(bit: number, size: number): Bytes {
		const copy = new Uint8Array(size);
		if ((bit & 7) === 0) copy.set(this.data.subarray(bit >>> 3, (bit >>> 3) + size));
		else for (let i = 0; i < size; i++) copy[i] = this.byteAt(bit + 8 * i);
		return copy;
	}

	private load32(field: string): DataView {
		scratch.setInt32(0, this.wordAt(this.take(32, field)));
		return scratch;
	}

	private load64(field: string): DataView {
		const start = this.take(64, field);
		scratch.setInt32(0, this.wordAt(start));
		scratch.setInt32(4, this.wordAt(start + 32));
		return scratch;
	}

	bit(field = ""): boolean {
		const at = this.take(1, field);
		return (this.data[at >>> 3]! & (0x80 >> (at & 7))) !== 0;
	}

	/** Reads a byte, which is true unless it is zero. */
	bool(field = ""): boolean {
		return this.u8(field) !== 0;
	}

	u8(field = ""): number {
		return this.byteAt(this.take(8, field));
	}

	i8(field = ""): number {
		return (this.u8(field) << 24) >> 24;
	}

	u16be(field = ""): number {
		const at = this.take(16, field);
		return (this.byteAt(at) << 8) | this.byteAt(at + 8);
	}

	u16le(field = ""): number {
		const at = this.take(16, field);
		return this.byteAt(at) | (this.byteAt(at + 8) << 8);
	}

	i16be(field = ""): number {
		return (this.u16be(field) << 16) >> 16;
	}

	i16le(field = ""): number {
		return (this.u16le(field) << 16) >> 16;
	}

	u32be(field = ""): number {
		return this.load32(field).getUint32(0);
	}

	u32le(field = ""): number {
		return this.load32(field).getUint32(0, true);
	}

	i32be(field = ""): number {
		return this.load32(field).getInt32(0);
	}

	i32le(field = ""): number {
		return this.load32(field).getInt32(0, true);
	}

	f32be(field = ""): number {
		return this.load32(field).getFloat32(0);
	}

	f32le(field = ""): number {
		return this.load32(field).getFloat32(0, true);
	}

	u64be(field = ""): bigint {
		return this.load64(field).getBigUint64(0);
	}

	u64le(field = ""): bigint {
		return this.load64(field).getBigUint64(0, true);
	}

	i64be(field = ""): bigint {
		return this.load64(field).getBigInt64(0);
	}

	i64le(field = ""): bigint {
		return this.load64(field).getBigInt64(0, true);
	}

	f64be(field = ""): number {
		return this.load64(field).getFloat64(0);
	}

	f64le(field = ""): number {
		return this.load64(field).getFloat64(0, true);
	}

	/** Reads up to 53 bits: the most significant first, or as little-endian whole bytes. */
	uint(bits: number, field = "", little = false): number {
		const start = this.take(bits, field);
		let value = 0;
		if (bits % 8 === 0) {
			for (let i = 0; i < bits; i += 8) value = value * 256 + this.byteAt(start + (little ? bits - 8 - i : i));
		} else {
			for (let at = start; at < start + bits; at++) value = value * 2 + ((this.data[at >>> 3]! >> (~at & 7)) & 1);
		}
		return value;
	}

	int(bits: number, field = "", little = false): number {
		const value = this.uint(bits, field, little);
		return value >= 2 ** (bits - 1) ? value - 2 ** bits : value;
	}

	/** Reads up to 64 bits, in the way of {@link uint}. */
	bigUint(bits: number, field = "", little = false): bigint {
		if (bits <= 32) return BigInt(this.uint(bits, field, little));
		this.position = this.take(bits, field);
		const first = BigInt(this.uint(32, field, little));
		const second = BigInt(this.uint(bits - 32, field, little));
		return little ? (second << 32n) | first : (first << BigInt(bits - 32)) | second;
	}

	bigInt(bits: number, field = "", little = false): bigint {
		return BigInt.asIntN(bits, this.bigUint(bits, field, little));
	}

	/** Reads an unsigned LEB128 number that must fit in so many bits, at most 53. */
	leb(bits: number, field = ""): number {
		const start = this.position;
		for (let value = 0, scale = 1, shift = 0; shift < bits; scale *= 128, shift += 7) {
			const byte = this.u8(field);
			if (32 - Math.clz32(byte & 0x7f) + shift > bits) break;
			value += (byte & 0x7f) * scale;
			if (byte < 0x80) return value;
		}
		throw this.error("too_long", `the number does not fit in ${bits} bits`, field, start);
	}

	bigLeb(bits: number, field = ""): bigint {
		const start = this.position;
		for (let value = 0n, shift = 0; shift < bits; shift += 7) {
			const byte = this.u8(field);
			if (32 - Math.clz32(byte & 0x7f) + shift > bits) break;
			value |= BigInt(byte & 0x7f) << BigInt(shift);
			if (byte < 0x80) return value;
		}
		throw this.error("too_long", `the number does not fit in ${bits} bits`, field, start);
	}

	/**
	 * Reads a number whose leading zeros are squeezed: a 1 bit for each zero byte from the top, then a 0 bit and
	 * the other bytes in little-endian order. If only the lowest byte is left, a 1 bit stands for its top four bits.
	 */
	compact(bits: number, field = ""): number {
		return this.uint(this.compactWidth(bits, field), field, true);
	}

	bigCompact(bits: number, field = ""): bigint {
		return this.bigUint(this.compactWidth(bits, field), field, true);
	}

	private compactWidth(bits: number, field: string): number {
		for (let width = bits; width >= 8; width -= 8) {
			if (!this.bit(field)) return width;
		}
		return 4;
	}

	/** Reads an address, such as "192.0.2.1". */
	ipv4(field = "", reversed = false): string {
		const address = this.uint(32, field, reversed);
		return `${address >>> 24}.${(address >>> 16) & 0xff}.${(address >>> 8) & 0xff}.${address & 0xff}`;
	}

	/** Reads a copy of some bytes. */
	bytes(size: number, field = ""): Bytes {
		return this.copy(this.take(size * 8, field), size);
	}

	skip(bits: number): void {
		this.take(bits, "padding");
	}

	/** Passes over some bits, or over as many whole bytes of them as are left. */
	skipUpTo(bits: number): void {
		this.position += Math.min(bits, this.bytesLeft * 8);
	}

	/** Passes over the rest of the current byte. */
	align(): void {
		this.position = Math.min((this.position + 7) & ~7, this.end);
	}
}
