import { signal } from "@preact/signals";

/** Texts by the names of their files. */
export type Files = Record<string, string>;

/** The part of localStorage that drafts need. */
export type Store = Pick<Storage, "length" | "key" | "getItem" | "setItem" | "removeItem">;

const prefix = "retrowire.workbench.draft ";
/** The first release kept all drafts under this one key. */
const oldKey = "retrowire.workbench.drafts";

/** A protocol's name has no spaces. The user's own protocol is called "". */
const keyOf = (protocol: string, file: string) => `${prefix}${protocol} ${file}`;

/**
 * The files that differ from their originals. Each is stored under a key of its own, so a tab never writes over a file
 * that it has not edited.
 */
export class Drafts {
	/** Whether an edit could not be stored, and so will not outlive the tab. */
	readonly unsaved = signal(false);
	private readonly texts = signal<ReadonlyMap<string, string>>(new Map());
	/** The keys whose latest edit the store has refused. */
	private readonly refused = new Set<string>();

	/** The store is opened at each use, since a browser that forbids storage throws even then. */
	constructor(private readonly store: () => Store) {
		try {
			const keys = Array.from({ length: store().length }, (_, i) => store().key(i) ?? "");
			for (const key of keys) this.reload(key);
			this.migrate();
		} catch {} // The first edit that fails says so.
	}

	/** Returns the edited files of one protocol. */
	of(protocol: string): Files {
		const start = keyOf(protocol, "");
		const own = [...this.texts.value].filter(([key]) => key.startsWith(start));
		return Object.fromEntries(own.map(([key, text]) => [key.slice(start.length), text]));
	}

	/** Keeps a file's text or, given none, forgets its draft. */
	set(protocol: string, file: string, text: string | undefined) {
		const key = keyOf(protocol, file);
		this.remember(key, text);
		try {
			if (text === undefined) this.store().removeItem(key);
			else this.store().setItem(key, text);
			this.refused.delete(key);
		} catch {
			this.refused.add(key);
		}
		this.unsaved.value = this.refused.size > 0;
	}

	/** Takes over what another tab has stored under a key, unless this tab has the only copy of its own edit. */
	reload(key: string) {
		if (key.startsWith(prefix) && !this.refused.has(key)) this.remember(key, this.store().getItem(key) ?? undefined);
	}

	private remember(key: string, text: string | undefined) {
		const texts = new Map(this.texts.peek());
		if (text === undefined) texts.delete(key);
		else texts.set(key, text);
		this.texts.value = texts;
	}

	private migrate() {
		const old: Record<string, Files> = JSON.parse(this.store().getItem(oldKey) ?? "{}");
		for (const [protocol, files] of Object.entries(old)) {
			for (const [file, text] of Object.entries(files)) {
				if (!this.texts.peek().has(keyOf(protocol, file))) this.set(protocol, file, text);
			}
		}
		if (this.refused.size === 0) this.store().removeItem(oldKey);
	}
}

const protocolLine = /^[ \t]*protocol[ \t]+(\w+)[ \t]*(\{)?/m;

/**
 * Returns a protocol as one file, named after it, which --schema takes by itself. The file with the block of settings
 * comes first, and the others lose the line that names the protocol.
 */
export function joinFiles(files: Files): { name: string; text: string } {
	const entries = Object.entries(files).sort(([a], [b]) => a.localeCompare(b));
	const main = entries.find(([, text]) => protocolLine.exec(text)?.[2]) ?? entries[0];
	const head = main?.[1] ?? "";
	const others = entries
		.filter((entry) => entry !== main)
		.map(([name, text]) => `// From ${baseName(name)}\n\n${text.replace(protocolLine, "").trimStart()}`);
	return { name: `${protocolLine.exec(head)?.[1] ?? "schema"}.wire`, text: [head, ...others].join("\n\n") };
}

/** A file that --schema has named is known by its path. */
export const baseName = (path: string) => path.split(/[\\/]/).at(-1) ?? path;
