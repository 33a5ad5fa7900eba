export type Side = "client" | "server";

/** What a codec must know besides the bytes. */
export interface Context<State extends string = string> {
	/** Who sends the message. */
	readonly from: Side;
	/** The client's version, such as "7.0.95.0" or "4.0.11c". The default is the newest. */
	readonly version?: string | undefined;
	/** The sender's state, in a protocol that has states. The default is the first. */
	readonly state?: State | undefined;
	/** What earlier messages of the connection have told. Only decoding uses it. */
	readonly session?: Session | undefined;
}

/** Returns a context's sender, which a caller without types may have left out. */
export function senderOf({ from }: Context): Side {
	if (from === "client" || from === "server") return from;
	throw new TypeError(`the context's "from" must be "client" or "server", and is ${JSON.stringify(from)}`);
}

export function noSuchState({ state }: Context): RangeError {
	return new RangeError(`the protocol has no state ${JSON.stringify(state)}`);
}

/** The values that one connection's messages leave for later ones. */
export class Session {
	// Keys have 16 bits, which bounds what a peer can make us remember.
	private readonly tables = new Map<string, Map<number, number | bigint>>();

	remember(table: string, key: number, value: number | bigint): void {
		const values = this.tables.get(table) ?? new Map<number, number | bigint>();
		this.tables.set(table, values.set(key, value));
	}

	recall(table: string, key: number): number | bigint | undefined {
		return this.tables.get(table)?.get(key);
	}
}

/** A client's version: four numbers of 16 bits, the major one on top. */
export type Version = bigint;

const NEWEST: Version = 1n << 64n;
const VERSION = /^(\d+)(?:\.(\d+)(?:\.(\d+)(?:\.(\d+)|([a-z]))?)?)?$/;

/** Reads one to four numbers joined by dots. A letter after the third stands for the fourth, a being 1. */
export function parseVersion(text: string): Version {
	const [, major, minor, revision, patch, letter] = VERSION.exec(text.trim().toLowerCase()) ?? [];
	const last = letter ? Number.parseInt(letter, 36) - 9 : patch;
	const parts = [major, minor, revision, last].map((part) => BigInt(part ?? 0));
	const version = parts.reduce((all, part) => (all << 16n) | part);
	if (version === 0n || parts.some((part) => part > 0xffffn)) {
		throw new RangeError(`${JSON.stringify(text)} is not a version such as 7.0.95.0 or 4.0.11c`);
	}
	return version;
}

// A connection asks for the same version with every message.
let latest: { text?: string; version: Version } = { version: NEWEST };

export function versionOf({ version: text }: Pick<Context, "version">): Version {
	if (text === undefined) return NEWEST;
	if (text !== latest.text) latest = { text, version: parseVersion(text) };
	return latest.version;
}
