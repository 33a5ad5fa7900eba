import type { Reader } from "./reader.js";
import type { Writer } from "./writer.js";

/** The code of a type that the schema only names. Both methods report trouble by throwing the cursor's `error`. */
export interface ExternCode<T> {
	/** Must read at least a byte. */
	read(r: Reader): T;
	write(w: Writer, value: T): void;
}

/** A type that the schema only names. It is plain bytes until code is plugged in. */
export class Extern<T> {
	private readonly name: string;
	private code: ExternCode<T> | undefined;

	constructor(name: string) {
		this.name = name;
	}

	plug(code: ExternCode<T>): void {
		this.code = code;
	}

	/** Reads a value whose end only its code can find. */
	read(r: Reader): T {
		if (this.code) return this.code.read(r);
		const advice = `give that to externs.${this.name}.plug()`;
		throw r.error("extern", `the end of the extern ${this.name} cannot be known without its code; ${advice}`);
	}

	/** Reads a value that ends with its frame. */
	readToEnd(r: Reader): T {
		return this.code ? this.code.read(r) : (r.bytes(r.bytesLeft) as T);
	}

	write(w: Writer, value: T): void {
		if (this.code) this.code.write(w, value);
		else w.bytes(value as Uint8Array);
	}
}
