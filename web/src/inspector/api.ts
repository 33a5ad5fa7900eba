import { signal } from "@preact/signals";

// What the server sends is described in docs/hosting/api.md.

export type Side = "client" | "server";

export interface Row {
	id: number;
	time?: string;
	connection: number;
	protocol: string;
	from: Side;
	message: string;
	size: number;
	preview: [name: string, value: string][];
	error?: string;
	guessed?: string;
	marked?: boolean;
	transport?: boolean;
	change?: "changed" | "dropped" | "added";
	changed_by?: string;
}

export interface Listing {
	rows: Row[];
	start: number;
	first: number;
	end: number;
	later: number;
	newest: number;
	kept: number;
	dropped: number;
	unsearched: number;
	growing: boolean;
}

export interface Summary {
	capture?: string;
	live: boolean;
	can_change?: boolean;
	kinds: { protocol: string; message: string; count: number }[];
	unknowns: { protocol: string; from: Side; id: string; count: number; filter: string }[];
	connections: { id: number; protocol: string; client: string; server: string; count: number }[];
	connection_count: number;
	notices: { text: string; lost: boolean }[];
	notice_count: number;
	revision: number;
	schema_mistakes?: string[];
}

/** Bits of one of a message's buffers. */
export interface Span {
	buffer: number;
	start: number;
	end: number;
}

export interface Field extends Span {
	parent: number;
	name: string;
	path: string;
	type?: string;
	value: string;
	style: "number" | "text" | "name" | "bytes" | "message" | "group" | "framing" | "secret";
	doc?: string;
	label?: string;
	mark?: string;
	default?: boolean;
	filter?: string;
}

export interface Detail extends Row {
	doc?: string;
	note?: string;
	client_version?: string;
	state?: string;
	file?: string;
	line?: number;
	unknown_id?: string;
	fields: Field[];
	left_out?: number;
	buffers: { field: number; hex: string }[];
	failure?: { path: string; bit: number; cause: string };
	secrets?: "masked" | "revealed" | "missing";
	before?: Detail;
	json: string;
	example?: string;
}

/** What all the messages of one unknown id have in common. */
export interface Guess {
	id: string;
	from: Side;
	count: number;
	compared: number;
	sizes: { bytes: number; count: number }[];
	fields: { offset: number; kind: string; name: string; type: string; note: string }[];
	name: string;
	draft: string;
	file: string;
}

/** Whether the server is asked for secrets. It is never stored: every page starts masked. */
export const reveal = signal(false);

/** Returns a route with those of the parameters that are set. */
export function route(path: string, parameters: Record<string, string | number | boolean | undefined>): string {
	const given = Object.entries(parameters).filter(
		([, value]) => value !== undefined && value !== "" && value !== false,
	);
	return `api/${path}?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/**
 * Returns a function that runs work now or, if it is under way, once more when it has finished. So requests never pile
 * up behind a slow server, and the last one is always of the present state.
 */
export function oneAtATime(work: () => Promise<void>): () => Promise<void> {
	let running = false;
	let again = false;
	return async () => {
		again = true;
		if (running) return;
		running = true;
		try {
			while (again) {
				again = false;
				await work();
			}
		} finally {
			running = false;
		}
	};
}
