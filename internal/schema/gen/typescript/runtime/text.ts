/** How text is stored. */
export interface Encoding {
	readonly name: string;
	/** The bytes in one unit, in which lengths count. */
	readonly unit: 1 | 2;
	/** Returns the number of units that text takes. */
	units(text: string): number;
	/** Returns undefined if the bytes are not text of this encoding. */
	decode(data: Uint8Array, start: number, end: number): string | undefined;
	/** Returns the end of what it wrote, or undefined for a character that it lacks. */
	encode(text: string, out: Uint8Array, start: number): number | undefined;
}

/** No encoding takes more bytes than this for each unit of a JavaScript string. */
export const MAX_BYTES_PER_CHAR = 3;

const utf8Decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const utf8Encoder = new TextEncoder();

// Most text in packets is a short name, for which a call into the platform costs more than a loop.
const SHORT = 16;

export const utf8: Encoding = {
	name: "UTF-8",
	unit: 1,
	units(text) {
		let size = 0;
		for (let i = 0; i < text.length; i++) {
			const code = text.charCodeAt(i);
			if (code >= 0x800) return utf8Encoder.encode(text).length;
			size += code < 0x80 ? 1 : 2;
		}
		return size;
	},
	decode(data, start, end) {
		let text = "";
		let at = start;
		if (end - start <= SHORT) {
			while (at < end && data[at]! < 0x80) text += String.fromCharCode(data[at++]!);
		}
		return at === end ? text : utf8Decoder.decode(data.subarray(start, end));
	},
	encode(text, out, start) {
		let at = start;
		for (let i = 0; i < text.length; i++) {
			const code = text.charCodeAt(i);
			if (code >= 0x800 || text.length > SHORT) {
				return start + utf8Encoder.encodeInto(text, out.subarray(start)).written!;
			}
			if (code >= 0x80) out[at++] = 0xc0 | (code >> 6);
			out[at++] = code < 0x80 ? code : 0x80 | (code & 0x3f);
		}
		return at;
	},
};

// TextDecoder serves none of the others: its "latin1" is Windows-1252, and it drops half a surrogate pair.
function fromCodes(codes: number[]): string {
	const MAX_ARGUMENTS = 4096;
	let text = "";
	for (let i = 0; i < codes.length; i += MAX_ARGUMENTS) {
		text += String.fromCharCode(...codes.slice(i, i + MAX_ARGUMENTS));
	}
	return text;
}

export const latin1: Encoding = {
	name: "Latin-1",
	unit: 1,
	units: (text) => text.length,
	decode(data, start, end) {
		const codes: number[] = [];
		for (let at = start; at < end; at++) codes.push(data[at]!);
		return fromCodes(codes);
	},
	encode(text, out, start) {
		for (let i = 0; i < text.length; i++) {
			if (text.charCodeAt(i) > 0xff) return undefined;
			out[start + i] = text.charCodeAt(i);
		}
		return start + text.length;
	},
};

function utf16(low: number, high: number): Encoding {
	return {
		name: "UTF-16",
		unit: 2,
		units: (text) => text.length,
		decode(data, start, end) {
			const codes: number[] = [];
			for (let at = start; at < end; at += 2) codes.push(data[at + low]! | (data[at + high]! << 8));
			return fromCodes(codes);
		},
		encode(text, out, start) {
			for (let i = 0; i < text.length; i++) {
				out[start + 2 * i + low] = text.charCodeAt(i);
				out[start + 2 * i + high] = text.charCodeAt(i) >> 8;
			}
			return start + 2 * text.length;
		},
	};
}

export const utf16le: Encoding = utf16(0, 1);
export const utf16be: Encoding = utf16(1, 0);

const modifiedSize = (code: number) => (code >= 0x800 ? 3 : code >= 0x80 || code === 0 ? 2 : 1);

/** Java's UTF-8: U+0000 takes two bytes, and each half of a surrogate pair takes three. */
export const mutf8: Encoding = {
	name: "modified UTF-8",
	unit: 1,
	units(text) {
		let size = 0;
		for (let i = 0; i < text.length; i++) size += modifiedSize(text.charCodeAt(i));
		return size;
	},
	decode(data, start, end) {
		const codes: number[] = [];
		for (let at = start; at < end; ) {
			const first = data[at++]!;
			const ones = Math.clz32(~first << 24);
			if (ones === 1 || ones > 3) return undefined;
			let code = first & (0x7f >> ones);
			for (let i = 1; i < ones; i++) {
				if (at === end || (data[at]! & 0xc0) !== 0x80) return undefined;
				code = (code << 6) | (data[at++]! & 0x3f);
			}
			codes.push(code);
		}
		return fromCodes(codes);
	},
	encode(text, out, start) {
		let at = start;
		for (let i = 0; i < text.length; i++) {
			const code = text.charCodeAt(i);
			const size = modifiedSize(code);
			out[at++] = size === 1 ? code : (0xff00 >> size) | (code >> (6 * (size - 1)));
			for (let k = size - 2; k >= 0; k--) out[at++] = 0x80 | ((code >> (6 * k)) & 0x3f);
		}
		return at;
	},
};
