import { type ErrorKind, WireError } from "./error.js";
import type { Bytes } from "./values.js";

const scratch = new DataView(new ArrayBuffer(8));

/**
 * Writes numbers as a BitReader reads them. A value that does not fit its field is an error, and never wraps
 * around. The bytes past the cursor may hold anything, but for the rest of the current one, which is zeros.
 */
export class BitWriter {
	/** The number of bits written. */
	position = 0;
	/** The bytes so far, and room for more. It is replaced as it fills up. */
	data: Uint8Array;

	constructor(buffer: Uint8Array) {
		this.data = buffer;
	}

	/** Returns a copy of what is written, its last byte filled with zeros. */
	finish(): Bytes {
		const size = (this.position + 7) >>> 3;
		if (size > 64) return this.data.slice(0, size);
		const copy = new Uint8Array(size); // For a few bytes, slice costs twice as much as this.
		for (let i = 0; i < size; i++) copy[i] = this.data[i]!;
		return copy;
	}

	/** Returns an error to throw, at the cursor unless another bit is given. */
	error(kind: ErrorKind, reason: string, field = "", bit = this.position): WireError {
		return new WireError(kind, reason, field, bit);
	}

	protected wrongType(value: unknown, wanted: string, field: string): WireError {
		const found = typeof value === "number" ? value : `of type ${typeof value}`;
		return this.error("malformed", value === undefined ? "it is missing" : `it is ${found}, not ${wanted}`, field);
	}

	private misfit(value: unknown, bits: number, signed: boolean, field: string): WireError {
		if (bits > 53 ? typeof value !== "bigint" : !Number.isInteger(value)) {
			return this.wrongType(value, bits > 53 ? "a bigint" : "a whole number", field);
		}
		return this.error("too_long", `${value} does not fit in ${bits} ${signed ? "signed" : "unsigned"} bits`, field);
	}

	/** Makes room for so many bytes after the current one. */
	protected reserveBytes(size: number): void {
		const needed = (this.position >>> 3) + size + 1;
		if (needed <= this.data.length) return;
		const grown = new Uint8Array(Math.max(needed, 2 * this.data.length));
		grown.set(this.data);
		this.data = grown;
	}

	/** Writes the low byte of a value, for which there is room. */
	protected put8(value: number): void {
		const index = this.position >>> 3;
		const shift = this.position & 7;
		if (shift === 0) {
			this.data[index] = value;
		} else {
			this.data[index]! |= (value & 0xff) >> shift;
			this.data[index + 1] = value << (8 - shift);
		}
		this.position += 8;
	}

	private put16(first: number, second: number): void {
		this.reserveBytes(2);
		this.put8(first);
		this.put8(second);
	}

	/** Writes an int32, big-endian. */
	private put32(word: number): void {
		this.reserveBytes(4);
		const { data, position } = this;
		const index = position >>> 3;
		const shift = position & 7;
		const head = word >>> shift;
		data[index] = (shift === 0 ? 0 : data[index]!) | (head >>> 24);
		data[index + 1] = head >>> 16;
		data[index + 2] = head >>> 8;
		data[index + 3] = head;
		data[index + 4] = word << (8 - shift);
		this.position = position + 32;
	}

	/** Writes the first four or eight bytes of the scratch. */
	private flush(size: 4 | 8): void {
		this.put32(scratch.getInt32(0));
		if (size === 8) this.put32(scratch.getInt32(4));
	}

	bit(value: boolean, field = ""): void {
		if (typeof value !== "boolean") throw this.wrongType(value, "a boolean", field);
		this.reserveBytes(0);
		const at = this.position++;
		if ((at & 7) === 0) this.data[at >>> 3] = 0;
		if (value) this.data[at >>> 3]! |= 0x80 >> (at & 7);
	}

	/** Writes a bit that says whether a value follows, and returns it. */
	flag(value: boolean): boolean {
		this.bit(value);
		return value;
	}

	/** Writes a byte, 0 or 1. */
	bool(value: boolean, field = ""): void {
		if (typeof value !== "boolean") throw this.wrongType(value, "a boolean", field);
		this.u8(value ? 1 : 0);
	}

	u8(value: number, field = ""): void {
		if (typeof value !== "number" || (value & 0xff) !== value) throw this.misfit(value, 8, false, field);
		this.reserveBytes(1);
		this.put8(value);
	}

	i8(value: number, field = ""): void {
		if (typeof value !== "number" || (value << 24) >> 24 !== value) throw this.misfit(value, 8, true, field);
		this.reserveBytes(1);
		this.put8(value);
	}

	u16be(value: number, field = ""): void {
		if (typeof value !== "number" || (value & 0xffff) !== value) throw this.misfit(value, 16, false, field);
		this.put16(value >> 8, value);
	}

	u16le(value: number, field = ""): void {
		if (typeof value !== "number" || (value & 0xffff) !== value) throw this.misfit(value, 16, false, field);
		this.put16(value, value >> 8);
	}

	i16be(value: number, field = ""): void {
		if (typeof value !== "number" || (value << 16) >> 16 !== value) throw this.misfit(value, 16, true, field);
		this.put16(value >> 8, value);
	}

	i16le(value: number, field = ""): void {
		if (typeof value !== "number" || (value << 16) >> 16 !== value) throw this.misfit(value, 16, true, field);
		this.put16(value, value >> 8);
	}

	u32be(value: number, field = ""): void {
		if (typeof value !== "number" || value >>> 0 !== value) throw this.misfit(value, 32, false, field);
		scratch.setUint32(0, value);
		this.flush(4);
	}

	u32le(value: number, field = ""): void {
		if (typeof value !== "number" || value >>> 0 !== value) throw this.misfit(value, 32, false, field);
		scratch.setUint32(0, value, true);
		this.flush(4);
	}

	i32be(value: number, field = ""): void {
		if (typeof value !== "number" || (value | 0) !== value) throw this.misfit(value, 32, true, field);
		scratch.setInt32(0, value);
		this.flush(4);
	}

	i32le(value: number, field = ""): void {
		if (typeof value !== "number" || (value | 0) !== value) throw this.misfit(value, 32, true, field);
		scratch.setInt32(0, value, true);
		this.flush(4);
	}

	f32be(value: number, field = ""): void {
		if (typeof value !== "number") throw this.wrongType(value, "a number", field);
		scratch.setFloat32(0, value);
		this.flush(4);
	}

	f32le(value: number, field = ""): void {
		if (typeof value !== "number") throw this.wrongType(value, "a number", field);
		scratch.setFloat32(0, value, true);
		this.flush(4);
	}

	u64be(value: bigint, field = ""): void {
		if (typeof value !== "bigint" || BigInt.asUintN(64, value) !== value) throw this.misfit(value, 64, false, field);
		scratch.setBigUint64(0, value);
		this.flush(8);
	}

	u64le(value: bigint, field = ""): void {
		if (typeof value !== "bigint" || BigInt.asUintN(64, value) !== value) throw this.misfit(value, 64, false, field);
		scratch.setBigUint64(0, value, true);
		this.flush(8);
	}

	i64be(value: bigint, field = ""): void {
		if (typeof value !== "bigint" || BigInt.asIntN(64, value) !== value) throw this.misfit(value, 64, true, field);
		scratch.setBigInt64(0, value);
		this.flush(8);
	}

	i64le(value: bigint, field = ""): void {
		if (typeof value !== "bigint" || BigInt.asIntN(64, value) !== value) throw this.misfit(value, 64, true, field);
		scratch.setBigInt64(0, value, true);
		this.flush(8);
	}

	f64be(value: number, field = ""): void {
		if (typeof value !== "number") throw this.wrongType(value, "a number", field);
		scratch.setFloat64(0, value);
		this.flush(8);
	}

	f64le(value: number, field = ""): void {
		if (typeof value !== "number") throw this.wrongType(value, "a number", field);
		scratch.setFloat64(0, value, true);
		this.flush(8);
	}

	private checkFit(value: number | bigint, bits: number, signed: boolean, field: string): void {
		const isWhole = bits > 53 ? typeof value === "bigint" : Number.isInteger(value);
		const [least, above] = signed ? [-(2 ** (bits - 1)), 2 ** (bits - 1)] : [0, 2 ** bits];
		if (!isWhole || value < least || value >= above) throw this.misfit(value, bits, signed, field);
	}

	/** Writes the low bits of a value, in two's complement if it is negative. */
	private putBits(value: number | bigint, bits: number, little: boolean): void {
		const start = this.position;
		this.pad(bits);
		if (bits <= 32) {
			this.fill(start, bits, Number(value), little);
			return;
		}
		const [low, high] = [Number(BigInt.asUintN(32, BigInt(value))), Number(BigInt(value) >> 32n)];
		this.fill(little ? start : start + bits - 32, 32, low, little);
		this.fill(little ? start + 32 : start, bits - 32, high, little);
	}

	/** Puts the low bits of a value, at most 32, where zeros were written. */
	protected fill(start: number, bits: number, value: number, little: boolean): void {
		for (let i = 0; i < bits; i++) {
			const at = start + (little && bits > 8 ? i ^ 7 : bits - 1 - i);
			this.data[at >>> 3]! |= ((value >> i) & 1) << (~at & 7);
		}
	}

	/** Writes so many bits: the most significant first, or as little-endian whole bytes. Past 53 it takes a bigint. */
	uint(value: number | bigint, bits: number, field = "", little = false): void {
		this.checkFit(value, bits, false, field);
		this.putBits(value, bits, little);
	}

	int(value: number | bigint, bits: number, field = "", little = false): void {
		this.checkFit(value, bits, true, field);
		this.putBits(value, bits, little);
	}

	/** Writes an unsigned LEB128 number, in as few bytes as it can. */
	leb(value: number | bigint, bits: number, field = ""): void {
		this.checkFit(value, bits, false, field);
		let rest = value;
		while (rest >= 0x80) {
			this.u8(0x80 | (typeof rest === "bigint" ? Number(rest & 0x7fn) : rest & 0x7f));
			rest = typeof rest === "bigint" ? rest >> 7n : Math.floor(rest / 0x80);
		}
		this.u8(Number(rest));
	}

	/** Writes a number whose leading zeros are squeezed, in as few bits as it can. */
	compact(value: number | bigint, bits: number, field = ""): void {
		this.checkFit(value, bits, false, field);
		let width = bits;
		for (; width > 8 && value < 2 ** (width - 8); width -= 8) this.bit(true);
		this.putBits(value, this.flag(value < 16) ? 4 : width, true);
	}

	/** Writes an address, such as "192.0.2.1". */
	ipv4(address: string, field = "", reversed = false): void {
		const parts = /^\d{1,3}(\.\d{1,3}){3}$/.test(address) ? address.split(".").map(Number) : undefined;
		if (!parts || parts.some((part) => part > 0xff)) {
			throw this.error("malformed", `${JSON.stringify(address)} is not an IPv4 address`, field);
		}
		for (const part of reversed ? parts.reverse() : parts) this.u8(part);
	}

	/** Writes so many zero bits. */
	pad(bits: number): void {
		this.reserveBytes((bits + 7) >>> 3);
		const { data, position } = this;
		const end = (position + bits + 7) >>> 3;
		for (let i = (position + 7) >>> 3; i < end; i++) data[i] = 0;
		this.position = position + bits;
	}

	/** Fills the current byte with zeros. */
	align(): void {
		this.position = (this.position + 7) & ~7;
	}
}
