/** A Uint8Array over a plain ArrayBuffer, which WebSocket and Blob ask for, in any version of TypeScript. */
export type Bytes = ReturnType<Uint8Array["slice"]>;

/** Unlike instanceof, this knows an array from another realm, such as a frame's or a test runner's. */
export function isBytes(value: unknown): value is Uint8Array {
	return (value as Uint8Array | undefined)?.[Symbol.toStringTag] === "Uint8Array";
}

/** Refuses what a caller without types may give, such as the ArrayBuffer of a WebSocket, which would be misread. */
export function checkBytes(value: Uint8Array): Uint8Array {
	if (isBytes(value)) return value;
	throw new TypeError(`the bytes must be a Uint8Array, and not ${Object.prototype.toString.call(value).slice(8, -1)}`);
}

/** A run of bits that need not fill whole bytes. */
export interface Bits {
	/** Filled from the top bit of the first byte. */
	data: Uint8Array;
	/** In bits. */
	length: number;
}

/** A message whose id the schema does not have. */
export interface Unknown {
	$type: "Unknown";
	/** All of it, from its first byte. */
	data: Uint8Array;
}

/** The fields of a message or struct, of which those named may be left out. */
export type Fields<T, Optional extends keyof T> = Omit<T, Optional | "$type"> & Partial<Pick<T, Optional>>;

/** A field that holds the low bits of the CRC-32 of the rest of its frame. */
export interface Checksum {
	field: string;
	bits: number;
	little?: boolean;
	/** The field is at the end of the frame, after what it covers. */
	trailing?: boolean;
}

/** A set of integers. Each range includes both its ends. */
export type Ranges = readonly (readonly [low: number, high: number])[];

/** How deep messages may lie within messages. */
export const MAX_NESTING = 8;

/** The size of the largest message that a connection will wait for. */
export const MAX_FRAME = 16 << 20;
