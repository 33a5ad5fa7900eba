// The state of the list: what is asked of the server, and what it last said.
import { batch, computed, effect, signal } from "@preact/signals";
import { api, lockedOut, request } from "../shared/operator";
import { stored } from "../shared/stored";
import { showError } from "../shared/toast";
import { saveFile } from "../shared/transfer";
import { type Detail, type Listing, oneAtATime, type Row, reveal, route, type Summary } from "./api";
import { clamp } from "./format";
import { topToShow, type Viewport } from "./scroller";

/** The latest filter that had no mistake. */
export const filter = signal("");
/** Names as GAME.MESSAGE. */
export const hidden = stored<string[]>("inspector.hidden", [], "sessionStorage");
/** The one that is followed, or 0. */
export const connection = stored("inspector.connection", 0, "sessionStorage");
/** The ids at which the list was cleared, and paused. */
export const after = signal<number | undefined>(undefined);
export const until = signal<number | undefined>(undefined);

export const summary = signal<Summary | undefined>(undefined);
export const listing = signal<Listing | undefined>(undefined);
export const offline = signal(false);

/** It changes when a saved schema has changed how the messages read. */
const revision = computed(() => summary.value?.revision);

export const pausable = computed(() => summary.value?.live || listing.value?.growing || until.value !== undefined);

export const viewport: Viewport = { top: signal(0), page: signal(0) };
/** Whether the list keeps to its newest row. */
export const tailing = signal(false);

/** The ids of the row that is shown in detail, and of the other end of the selection. */
export const cursor = signal<number | undefined>(undefined);
export const anchor = signal<number | undefined>(undefined);
export const detail = signal<Detail | undefined>(undefined);

export const range = computed(() => {
	const ends = [cursor.value ?? 0, anchor.value ?? 0];
	return { from: Math.min(...ends), to: Math.max(...ends) };
});

const restrictions = computed(() => ({
	filter: filter.value,
	hide: hidden.value.join(","),
	connection: connection.value,
	after: after.value,
}));
const query = computed(() => ({ ...restrictions.value, reveal: reveal.value }));

/** How many rows are fetched on either side of those in view. */
const margin = 80;
/** Whether the list is to be placed anew, on the cursor or else at its start. Positions are those of one query. */
let needsPlacing = true;
/** The position that a key has sent the cursor to, before its row had come. */
let awaited: { position: number; extend: boolean } | undefined;
/** Whether the cursor's row has been hidden, so that the cursor must move on to the next that is shown. */
let cursorHidden = false;
let timer = 0;

export const rowAt = (position: number): Row | undefined => listing.value?.rows[position - listing.value.start];

function place() {
	if (tailing.peek()) return {};
	if (needsPlacing) return { around: cursor.peek() ?? 0 };
	return { start: Math.max(0, Math.floor(viewport.top.peek()) - margin) };
}

const refresh = oneAtATime(async () => {
	clearTimeout(timer);
	const asked = query.peek();
	const count = Math.min(Math.ceil(viewport.page.peek()) + 2 * margin, 500);
	let pause: number | undefined = 1000;
	try {
		const next = await api<Listing>(
			"GET",
			route("inspector/messages", { ...asked, ...place(), until: until.peek(), count }),
		);
		if (asked === query.peek()) batch(() => accept(next));
		pause = next.unsearched > 0 ? 0 : next.growing ? 200 : undefined;
		offline.value = false;
	} catch (error) {
		if (!offline.peek()) showError(error);
		offline.value = true;
	}
	if (pause !== undefined && !lockedOut.peek()) timer = setTimeout(refresh, document.hidden ? 5000 : pause);
});

function accept(next: Listing) {
	listing.value = next;
	const page = viewport.page.peek();
	const id = cursor.peek() ?? 0;
	if (tailing.peek()) {
		viewport.top.value = Math.max(next.first, next.end - page);
	} else if (needsPlacing) {
		const index = next.rows.findIndex((row) => row.id >= id);
		viewport.top.value = Math.max(
			next.first,
			next.start + (index < 0 ? next.rows.length : index) - Math.floor(page / 2),
		);
	}
	if (next.newest - next.unsearched >= id) needsPlacing = false;
	if (awaited) selectAt(awaited.position, awaited.extend);
	if (cursorHidden) moveCursorOn(next, id);
}

function moveCursorOn({ rows, unsearched }: Listing, id: number) {
	const following = rows.find((row) => row.id > id);
	if (!following && unsearched > 0) return;
	cursorHidden = false;
	const row = following ?? rows.at(-1);
	if (row) select(row, false);
	else deselect();
}

/** Forgets all that was revealed, at once: the server may not be there to send it again masked. */
function mask() {
	const now = listing.peek();
	if (now) listing.value = { ...now, rows: now.rows.map((row) => ({ ...row, preview: [] })) };
	if (detail.peek()?.secrets === "revealed") detail.value = undefined;
}

const summarize = oneAtATime(async () => {
	const next = await api<Summary>("GET", "api/inspector").catch(() => undefined); // The list tells of trouble.
	if (next && !summary.peek()) tailing.value = next.live;
	summary.value = next ?? summary.peek();
});

const loadDetail = oneAtATime(async () => {
	const [id, revealed] = [cursor.peek(), reveal.peek()];
	if (id === undefined) return;
	const next = await api<Detail>("GET", route(`inspector/messages/${id}`, { reveal: revealed })).catch(showError);
	if (revealed === reveal.peek() && cursor.peek() !== undefined) detail.value = next ?? undefined;
});

/** Begins to follow the server. */
export async function start() {
	await summarize();
	effect(() => {
		void [query.value, revision.value];
		needsPlacing = true;
		void refresh();
	});
	effect(() => {
		void [until.value, tailing.value, viewport.page.value];
		void refresh();
	});
	effect(() => {
		if (!reveal.value) mask();
	});
	effect(() => {
		void restrictions.value;
		anchor.value = cursor.peek(); // A run of the old list's rows means nothing in the new one.
	});
	effect(() => {
		if (cursor.value === undefined) detail.value = undefined;
		void [reveal.value, revision.value];
		void loadDetail();
	});
	setInterval(() => {
		if (!document.hidden && !lockedOut.peek()) void summarize();
	}, 700);
}

export function scrollTo(top: number, atEnd: boolean) {
	const now = listing.peek();
	if (!now) return;
	needsPlacing = false;
	batch(() => {
		viewport.top.value = top;
		tailing.value = atEnd && now.growing;
	});
	const wantedFrom = Math.max(now.first, top - margin / 2);
	const wantedTo = Math.min(now.end, top + viewport.page.peek() + margin / 2);
	if (wantedFrom < now.start || wantedTo > now.start + now.rows.length) void refresh();
}

export function select(row: Row, extend: boolean) {
	cursorHidden = false;
	batch(() => {
		tailing.value = false;
		cursor.value = row.id;
		if (!extend || anchor.peek() === undefined) anchor.value = row.id;
	});
}

export function deselect() {
	cursorHidden = false;
	batch(() => {
		cursor.value = undefined;
		anchor.value = undefined;
	});
}

function selectAt(wanted: number, extend: boolean) {
	const now = listing.peek();
	if (!now || now.first === now.end) return;
	const position = clamp(wanted, now.first, now.end - 1);
	const row = rowAt(position);
	awaited = row ? undefined : { position, extend };
	if (row) select(row, extend);
	scrollTo(topToShow(position, viewport.top.peek(), viewport.page.peek()), false);
}

/** Moves the cursor by some rows. One that is not near starts from the top of the view. */
export function step(rows: number, extend: boolean) {
	const now = listing.peek();
	if (!now) return;
	const index = now.rows.findIndex((row) => row.id === cursor.peek());
	const top = Math.ceil(Math.max(viewport.top.peek(), now.first));
	const position = awaited?.position ?? (index < 0 ? top - Math.sign(rows) : now.start + index);
	selectAt(position + rows, extend);
}

export function setHidden(protocol: string, message: string, hide: boolean) {
	const name = `${protocol}.${message}`;
	const others = hidden.value.filter((other) => other !== name);
	const current = detail.value;
	const isCurrent = current?.id === cursor.value && current?.protocol === protocol && current.message === message;
	cursorHidden = hide && isCurrent;
	hidden.value = hide ? [...others, name] : others;
}

export function togglePause() {
	batch(() => {
		tailing.value ||= until.value !== undefined;
		until.value = until.value === undefined ? listing.value?.newest : undefined;
	});
}

export function clear() {
	batch(() => {
		after.value = until.value ?? listing.value?.newest;
		tailing.value = true;
		deselect();
	});
}

/** Saves the selected messages, or else all that the list shows. */
export async function save(selectionOnly: boolean) {
	const ids = selectionOnly ? { after: range.value.from - 1, until: range.value.to } : { until: until.value };
	const response = await request("GET", route("inspector/export", { ...query.value, ...ids }));
	const lines = await response.blob();
	if (lines.size === 0) throw new Error("There is nothing to save: those messages have made room for newer ones.");
	saveFile("messages.jsonl", lines);
}
