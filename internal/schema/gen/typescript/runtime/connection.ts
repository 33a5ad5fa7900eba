import { type Context, Session, type Side, senderOf, type Version, versionOf } from "./context.js";
import { WireError } from "./error.js";
import { type Bytes, checkBytes } from "./values.js";

/** How frames are compressed, in a protocol whose messages can switch that on. */
export interface Compression {
	wrap(message: Uint8Array, threshold: number): Bytes;
	unwrap(frame: Uint8Array): Uint8Array;
}

/** What a connection must know of a protocol. */
export interface Protocol<M, State extends string> {
	decode(bytes: Uint8Array, context: Context<State>): M;
	encode(message: M, context: Context<State>): Bytes;
	frameSize(bytes: Uint8Array, context: Context<State>): number;
	firstState: State;
	/** These sides start in this state. They leave it after one message, or at once if their bytes are none of it. */
	prelude?: { state: State; from: Side | "both" };
	/** Changes the connection as a message asks. */
	follow?(message: M, connection: Connection<M, State>): void;
	compression?: Compression;
}

export interface ConnectionOptions {
	/** The client's version. The default is the newest. */
	version?: string | undefined;
}

/** One side's state, and those of its bytes that are not yet a whole message. */
class Direction<State> {
	state: State;
	threshold: number | undefined;
	private buffer = new Uint8Array(0);
	private start = 0;
	private end = 0;

	constructor(state: State) {
		this.state = state;
	}

	get pending(): Uint8Array {
		return this.buffer.subarray(this.start, this.end);
	}

	append(bytes: Uint8Array): void {
		if (this.end + bytes.length > this.buffer.length) {
			const { pending } = this;
			this.buffer = new Uint8Array(Math.max(2 * pending.length + bytes.length, 1 << 10));
			this.buffer.set(pending);
			[this.start, this.end] = [0, pending.length];
		}
		this.buffer.set(bytes, this.end);
		this.end += bytes.length;
	}

	/** Takes a frame, which is valid until the next append. */
	take(size: number): Uint8Array {
		const MAX_IDLE = 16 << 10;
		const frame = this.buffer.subarray(this.start, this.start + size);
		this.start += size;
		if (this.start === this.end) {
			this.start = this.end = 0;
			if (this.buffer.length > MAX_IDLE) this.buffer = new Uint8Array(0);
		}
		return frame;
	}
}

/**
 * Turns one connection's bytes into messages and back, and follows its states and compression. It has no socket,
 * so a client, a server and a reader of captures can all use it.
 */
export class Connection<M, State extends string> {
	/** The client's version. It may be changed between messages. */
	version: string | undefined;
	private readonly protocol: Protocol<M, State>;
	private readonly session = new Session();
	private readonly sides: Record<Side, Direction<State>>;

	constructor(protocol: Protocol<M, State>, options: ConnectionOptions = {}) {
		this.protocol = protocol;
		this.version = options.version;
		this.sides = { client: new Direction(protocol.firstState), server: new Direction(protocol.firstState) };
		if (protocol.prelude) this.enter(protocol.prelude.from, protocol.prelude.state);
	}

	/** Returns the context in which the next message from one side is coded. */
	context(from: Side): Context<State> {
		return { from, version: this.version, state: this.side(from).state, session: this.session };
	}

	/** Reports whether the client's version is this one or a later one. */
	atLeast(version: Version): boolean {
		return versionOf(this) >= version;
	}

	/** Puts a side into a state, as is needed for a connection whose start was missed. */
	enter(from: Side | "both", state: State): void {
		for (const side of this.each(from)) side.state = state;
	}

	/** Makes a side compress from so many bytes on. A threshold that is negative as a 32-bit number ends that. */
	compress(from: Side | "both", threshold: number): void {
		for (const side of this.each(from)) side.threshold = threshold >= 0 && threshold < 2 ** 31 ? threshold : undefined;
	}

	/** Returns the number of bytes from one side that are not yet a whole message. */
	pending(from: Side): number {
		return this.side(from).pending.length;
	}

	/**
	 * Takes bytes as they arrive from one side, and yields the messages that they complete. For one that cannot be
	 * decoded it yields the error, and goes on. It throws if the framing is lost, which ends the connection's use.
	 */
	receive(from: Side, bytes: Uint8Array): Generator<M | WireError, void, undefined> {
		this.side(from).append(checkBytes(bytes));
		return this.messages(from);
	}

	/** Returns the bytes that carry a message from one side. */
	send(from: Side, message: M): Bytes {
		const context = this.context(from);
		const { threshold } = this.side(from);
		const plain = this.protocol.encode(message, context);
		const frame = this.compressionOf(from)?.wrap(plain, threshold ?? 0) ?? plain;
		this.leavePrelude(from);
		this.protocol.follow?.(message, this);
		return frame;
	}

	private *messages(from: Side): Generator<M | WireError, void, undefined> {
		const side = this.side(from);
		while (side.pending.length > 0) {
			const [size, context] = this.measure(side.pending, this.context(from));
			if (size === 0 || size > side.pending.length) return;
			const frame = side.pending.subarray(0, size);
			const plain = this.compressionOf(from)?.unwrap(frame) ?? frame;
			side.take(size);
			this.leavePrelude(from);
			yield this.decode(plain, context);
		}
	}

	/** Returns the size of the next frame, and the context in which it is read. */
	private measure(bytes: Uint8Array, context: Context<State>): [number, Context<State>] {
		try {
			return [this.protocol.frameSize(bytes, context), context];
		} catch (error) {
			const kind = error instanceof WireError ? error.kind : undefined;
			if (context.state === this.protocol.prelude?.state && (kind === "unknown_id" || kind === "wrong_magic")) {
				return this.measure(bytes, { ...context, state: this.protocol.firstState });
			}
			// An unknown id has no size, so it takes all that has come, and the next bytes start afresh.
			if (kind === "unknown_id") return [bytes.length, context];
			throw error;
		}
	}

	private decode(bytes: Uint8Array, context: Context<State>): M | WireError {
		try {
			const message = this.protocol.decode(bytes, context);
			this.protocol.follow?.(message, this);
			return message;
		} catch (error) {
			if (error instanceof WireError) return error;
			throw error;
		}
	}

	private leavePrelude(from: Side): void {
		if (this.side(from).state === this.protocol.prelude?.state) this.enter(from, this.protocol.firstState);
	}

	private compressionOf(from: Side): Compression | undefined {
		const { state, threshold } = this.side(from);
		return threshold === undefined || state === "unreadable" ? undefined : this.protocol.compression;
	}

	private side(from: Side): Direction<State> {
		return this.sides[senderOf({ from })];
	}

	private each(from: Side | "both"): Direction<State>[] {
		return from === "both" ? Object.values(this.sides) : [this.side(from)];
	}
}
