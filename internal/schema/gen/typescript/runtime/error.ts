export type ErrorKind =
	| "short" // The input ends before the field does.
	| "too_long" // A value does not fit its field, or passes a limit.
	| "malformed" // The layout has no place for these bytes, or for this value.
	| "checksum" // A checksum does not match the bytes that it covers.
	| "extern" // An extern needs code that is not plugged in.
	| "unknown_id" // The framing has no size for an id.
	| "wrong_magic"; // The bytes of a stream do not begin as a message does.

/** Says where in a message reading or writing failed, and why. */
export class WireError extends Error {
	override readonly name = "WireError";
	readonly kind: ErrorKind;
	/** The field, as the schema names it, such as `players[3].name`. */
	readonly path: string;
	/** The position in bits from the start of the message. */
	readonly bit: number;
	/** The message without the place. */
	readonly reason: string;

	constructor(kind: ErrorKind, reason: string, path = "", bit = 0) {
		super(`${path || "message"} at offset ${bit >>> 3}${bit & 7 ? `, bit ${bit & 7}` : ""}: ${reason}`);
		this.kind = kind;
		this.path = path;
		this.bit = bit;
		this.reason = reason;
	}

	/** The position in bytes from the start of the message. */
	get offset(): number {
		return this.bit >>> 3;
	}
}

/** Puts a field's name and index in front of an error's path, on the way out of that field. */
export function within(error: unknown, field: string, index?: number): unknown {
	if (!(error instanceof WireError)) return error;
	const outer = index === undefined ? field : `${field}[${index}]`;
	const dot = outer && error.path && !error.path.startsWith("[") ? "." : "";
	return new WireError(error.kind, error.reason, outer + dot + error.path, error.bit);
}

/** Moves an error in a compressed field to that field's start, since an offset into inflated bytes would mislead. */
export function movedTo(error: unknown, bit: number): unknown {
	return error instanceof WireError ? new WireError(error.kind, error.reason, error.path, bit) : error;
}

/** Spells a literal, which has a character for each byte. */
export function hex(literal: string): string {
	return Array.from(literal, (byte) => byte.charCodeAt(0).toString(16).padStart(2, "0")).join(" ");
}
