// The state of changing a proxy's traffic: what it holds, and the message that is being edited.
import { batch, effect, signal } from "@preact/signals";
import { api, lockedOut } from "../shared/operator";
import { showError, toast } from "../shared/toast";
import { type Detail, oneAtATime, type Row, reveal, type Side } from "./api";

export interface ProxyState {
	hold: string;
	held: Row[];
	held_count: number;
	connections: { id: number; protocol: string; client: string }[];
}

export interface Edit {
	path: string;
	action: "set" | "add" | "remove" | "bytes";
	value?: string;
}

/** Where a message starts, and what has been done to it since. */
export interface Draft {
	held?: number;
	copy?: number;
	compose?: string;
	connection?: number;
	from?: Side;
	edits: Edit[];
}

export interface Editable {
	set?: boolean;
	add?: boolean;
	remove?: boolean;
	text: string;
	choices?: string[];
}

export interface ShownDraft {
	detail: Detail;
	editable: Record<string, Editable>;
	/** The edits that it has in it. */
	edits: Edit[];
}

export const state = signal<ProxyState | undefined>(undefined);
export const draft = signal<Draft | undefined>(undefined);
/** The draft as the server last accepted it. */
export const shown = signal<ShownDraft | undefined>(undefined);
/** Why the server does not accept the draft as it is now. */
export const refusal = signal("");
export const busy = signal(false);

/** The newest held message that has come up by itself. None does so twice, so the editor can be closed. */
let offered = 0;
/** It counts the answers to actions, which are newer than that of any poll that was under way. */
let actions = 0;

function accept(next: ProxyState) {
	state.value = next;
	const held = draft.peek()?.held;
	if (held && !next.held.some(({ id }) => id === held)) close();
	const fresh = next.held.find(({ id }) => id > offered);
	if (fresh && !draft.peek()) openHeld(fresh.id);
}

const poll = oneAtATime(async () => {
	const before = actions;
	const next = await api<ProxyState>("GET", "api/proxy").catch(() => undefined); // The list tells of trouble.
	if (next && before === actions && !busy.peek()) accept(next);
});

const load = oneAtATime(async () => {
	const [asked, revealed] = [draft.peek(), reveal.peek()];
	if (!asked || !(asked.held || asked.copy || asked.compose)) return;
	const answer = await api<ShownDraft>("POST", "api/proxy/draft", { ...asked, reveal: revealed }).catch(
		(error: Error) => error,
	);
	if (asked !== draft.peek() || revealed !== reveal.peek()) return;
	batch(() => {
		refusal.value = answer instanceof Error ? answer.message : "";
		if (!(answer instanceof Error)) shown.value = { ...answer, edits: asked.edits };
	});
});

/** Begins to follow the proxy, and returns the function that ends that. */
export function start(): () => void {
	void poll();
	const timer = setInterval(() => document.hidden || lockedOut.peek() || poll(), 300);
	const dispose = effect(() => {
		if (!reveal.value && shown.peek()?.detail.secrets === "revealed") shown.value = undefined;
		void draft.value;
		void load();
	});
	return () => {
		clearInterval(timer);
		dispose();
	};
}

export function open(next: Draft | undefined) {
	batch(() => {
		draft.value = next;
		shown.value = undefined;
		refusal.value = "";
	});
}

export const close = () => open(undefined);

export function openHeld(id: number) {
	offered = Math.max(offered, id);
	open({ held: id, edits: [] });
}

/** Returns the connection if it is still open, or else the newest that is. */
export function openConnection(wanted?: number): number | undefined {
	const all = state.value?.connections ?? [];
	return (all.find(({ id }) => id === wanted) ?? all.at(-1))?.id;
}

/** Returns the edits that the server has refused, or has yet to see. */
export const unaccepted = () => draft.value?.edits.filter((each) => !shown.value?.edits.includes(each)) ?? [];

/** Adds an edit. It takes the place of a value for the same field that was refused. */
export function edit(next: Edit) {
	const now = draft.peek();
	const replaced = unaccepted().filter(({ path, action, value }) => {
		return path === next.path && action === next.action && value !== undefined;
	});
	// With nothing shown, it is from the box of an earlier draft, which is being removed.
	if (!now || !shown.peek()) return;
	draft.value = { ...now, edits: [...now.edits.filter((each) => !replaced.includes(each)), next] };
}

export function undo() {
	const now = draft.peek();
	if (now) draft.value = { ...now, edits: now.edits.slice(0, -1) };
}

async function act(method: string, route: string, body?: unknown) {
	const next = await api<ProxyState>(method, `api/proxy/${route}`, body);
	actions++;
	accept(next);
}

export const setHold = (filter: string) => act("PUT", "hold", { filter });

/** Runs an action on the draft, but not twice for a double click. */
async function settle(done: string, method: string, route: string, body?: unknown) {
	if (busy.peek()) return;
	busy.value = true;
	await act(method, route, body).then(() => toast(done), showError);
	busy.value = false;
}

/** A message of the person's own stays in the editor, so that it can be varied and sent again. */
export const send = () => settle(draft.peek()?.held ? "Sent on." : "Sent.", "POST", "send", draft.peek());

export const drop = () => settle("Dropped.", "DELETE", `held/${draft.peek()?.held}`);

export const releaseAll = () => settle("Sent on all that were held.", "POST", "release");
