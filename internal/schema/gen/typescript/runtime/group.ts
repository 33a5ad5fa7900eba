import type { Context, Side } from "./context.js";
import type { Read, Reader } from "./reader.js";
import { type Bytes, MAX_NESTING, type Unknown } from "./values.js";
import { type Slot, type Write, Writer } from "./writer.js";

interface Named {
	$type: string;
}

/** How one message of a group is coded. */
export interface Member<M> {
	read: Read<M>;
	write: Write<M>;
	/** Left out if both sides send it. */
	from?: Side;
	/** It may run to the end of its frame, so that no message can follow it there. */
	open?: boolean;
	/** Its tag, where an outer message holds that. */
	tag?: number;
}

export type Members<M extends Named> = { [T in M as T["$type"]]: Member<T> };

export function readUnknown(r: Reader): Unknown {
	return { $type: "Unknown", data: r.bytes(r.bytesLeft, "data") };
}

const unknown: Member<Unknown> = { read: readUnknown, write: (w, m) => w.bytes(m.data, "data"), open: true };

function nest(cursor: Reader | Writer): void {
	if (++cursor.nesting > MAX_NESTING) throw cursor.error("too_long", `messages nest more than ${MAX_NESTING} deep`);
}

/** Messages by their names. */
class Table<M extends Named> {
	protected readonly members: Map<string, Member<M>>;
	private readonly name: string;

	constructor(name: string, members: object) {
		this.name = name;
		this.members = new Map(Object.entries(members));
	}

	protected memberFor(w: Writer, { $type }: M): Member<M> {
		const member = this.members.get($type);
		if (!member) throw w.error("malformed", `${this.name} has no message whose $type is ${JSON.stringify($type)}`);
		if (member.from !== undefined && member.from !== w.from) {
			throw w.error("malformed", `only the ${member.from} sends ${$type}, and the context says ${w.from}`);
		}
		return member;
	}

	protected writeNested(w: Writer, member: Member<M>, message: M): void {
		if (w.sealed) throw w.error("malformed", "the message before this one runs to the end of the frame");
		nest(w);
		member.write(w, message);
		w.nesting--;
		if (member.open) w.sealed = true;
	}
}

// Messages are written here and then copied out, since a buffer for each would cost more than all the rest.
let spareBuffer: Uint8Array | undefined;
const BUFFER_SIZE = 16 << 10;

/** Messages that their headers tell apart. */
export class Group<M extends Named> extends Table<M | Unknown> {
	constructor(name: string, members: Members<Exclude<M, Unknown>>) {
		super(name, { ...members, Unknown: unknown });
	}

	/** Reads the message whose name identify finds in the header. */
	decode(r: Reader, identify: Read<string>): M | Unknown {
		return this.members.get(r.peek(identify))!.read(r);
	}

	encode(message: M | Unknown, context: Context): Bytes {
		const buffer = spareBuffer ?? new Uint8Array(BUFFER_SIZE);
		spareBuffer = undefined; // An extern's code may encode a message of its own meanwhile.
		const w = new Writer(context, buffer);
		this.memberFor(w, message).write(w, message);
		spareBuffer = buffer;
		return w.finish();
	}

	/** Reads a message within a message. */
	read(r: Reader, identify: Read<string>): M | Unknown {
		nest(r);
		const message = this.decode(r, identify);
		r.nesting--;
		return message;
	}

	/** Writes a message within a message. */
	write(w: Writer, message: M | Unknown): void {
		this.writeNested(w, this.memberFor(w, message), message);
	}
}

/** Messages that share one tag, which the message around them holds. */
export class SharedTagGroup<M extends Named> extends Table<M> {
	private readonly written = new WeakMap<Slot, number>();

	constructor(name: string, members: Members<M>) {
		super(name, members);
	}

	read(r: Reader, tag: number): M {
		nest(r);
		for (const member of this.members.values()) {
			if (member.tag !== tag || (member.from ?? r.from) !== r.from) continue;
			const message = member.read(r);
			r.nesting--;
			return message;
		}
		throw r.error("malformed", `there is no layout for ${tag}`);
	}

	write(w: Writer, message: M, slot: Slot): void {
		const member = this.memberFor(w, message);
		const tag = member.tag!;
		if ((this.written.get(slot) ?? tag) !== tag) {
			throw w.error("malformed", "the messages share one tag, so they must be of one kind");
		}
		this.written.set(slot, tag);
		slot(tag);
		this.writeNested(w, member, message);
	}
}
