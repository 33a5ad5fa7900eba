// The state of the workbench. Schemas outlast the tab. The hex does not, and revealed secrets are never stored.
import { batch, computed, effect, signal } from "@preact/signals";
import { type Detail, type Guess, oneAtATime, type Row, reveal, route, type Side } from "../inspector/api";
import { spacedHex } from "../inspector/format";
import { api, lockedOut } from "../shared/operator";
import { stored } from "../shared/stored";
import { showError } from "../shared/toast";
import { Drafts, type Files } from "./drafts";
import { starterHex, starterSchema } from "./starter";

/** Both count from 1. */
export interface Place {
	line: number;
	column: number;
}

export interface Diagnostic extends Place {
	file: string;
	length: number;
	message: string;
	advice: string;
}

interface Result {
	checked: boolean;
	diagnostics: Diagnostic[];
	states?: string[];
	mistake?: string;
	messages: Row[];
	count: number;
	detail?: Detail;
}

const ownFile = "mygame.wire";

/** The protocol that is being edited, or "" for the user's own. */
export const protocol = stored("workbench.protocol", "", "sessionStorage");
export const file = stored("workbench.file", ownFile, "sessionStorage");
export const from = stored<Side>("workbench.from", "server", "sessionStorage");
export const version = stored("workbench.version", "", "sessionStorage");
/** The state of the connection in which the hex is read, if the schema has states. */
export const startState = stored("workbench.state", "", "sessionStorage");
export const index = signal(0);
/** Where the editor is to put its caret, once. */
export const wantedPlace = signal<Place | undefined>(undefined);

const storedHex = stored("workbench.hex", starterHex, "sessionStorage");
/** The inspector's message that the stored hex is, with zeros for its secrets. */
const maskedMessage = signal<string | undefined>(undefined);
/** That message's true bytes, with any edits. They are gone once secrets are masked again. */
const revealedHex = signal<string | undefined>(undefined);
export const hex = computed(() => revealedHex.value ?? storedHex.value);

export function editHex(text: string) {
	if (revealedHex.value !== undefined) {
		revealedHex.value = text;
		return;
	}
	batch(() => {
		storedHex.value = text;
		maskedMessage.value = undefined;
	});
}

export const drafts = new Drafts(() => localStorage);
/** The files as the server has them, by protocol. It is undefined until they have come. */
export const originals = signal<Record<string, Files> | undefined>(undefined);
export const filesOf = (name: string): Files => ({ ...originals.value?.[name], ...drafts.of(name) });
export const files = computed(() => filesOf(protocol.value));
export const edits = computed(() => drafts.of(protocol.value));

/** Keeps a file's text or, given none, resets it. */
export function edit(name: string, path: string, text: string | undefined) {
	drafts.set(name, path, text === originals.peek()?.[name]?.[path] ? undefined : text);
}

export function choose(name: string, wantedFile?: string) {
	batch(() => {
		protocol.value = originals.value?.[name] ? name : "";
		const names = Object.keys(files.value);
		file.value = [wantedFile, `${name}.wire`].find((each) => each && names.includes(each)) ?? names[0] ?? ownFile;
	});
}

export const schemaEdit = computed(() => ({
	protocol: protocol.value,
	files: protocol.value ? edits.value : files.value,
}));

const request = computed(() => ({
	...schemaEdit.value,
	hex: hex.value,
	from: from.value,
	client_version: version.value,
	state: startState.value,
	index: index.value,
	reveal: reveal.value,
}));

const answer = signal<{ request: typeof request.value; result: Result } | undefined>(undefined);
/** The latest result, which may be of an earlier text. */
export const result = computed(() => answer.value?.result);
/** The result of exactly what is on the screen, if it has come. */
export const currentResult = computed(() => (answer.value?.request === request.value ? result.value : undefined));
/** The latest result of a schema that checked, which stays in view while a line is half typed. */
export const lastGood = signal<Result | undefined>(undefined);
/** Why the latest request has failed. */
export const failure = signal<string | undefined>(undefined);

const retryPause = 2000;
let retry = 0;

const decode = oneAtATime(async () => {
	clearTimeout(retry);
	const asked = request.peek();
	try {
		const next = await api<Result>("POST", "api/workbench/decode", asked);
		if (asked.reveal && !reveal.peek()) return;
		batch(() => {
			answer.value = { request: asked, result: next };
			failure.value = undefined;
			if (next.checked && !next.mistake) lastGood.value = next;
		});
	} catch (error) {
		// Only the server's own refusals have a cause. The usual words for the others speak of a change, and this is none.
		const { cause, message } = error as Error;
		batch(() => {
			answer.value = undefined;
			failure.value = cause ? message : "The server cannot be reached.";
		});
		if (!lockedOut.peek()) retry = setTimeout(decode, retryPause);
	}
});

const fetchMessage = (id: string, revealed: boolean) =>
	api<Detail>("GET", route(`inspector/messages/${encodeURIComponent(id)}`, { reveal: revealed }));

const hexOf = (detail: Detail) => spacedHex(detail.buffers[0]?.hex.replaceAll("*", "0") ?? "");

/** Opens one of the inspector's messages and, if asked to, goes to its layout. */
export async function openMessage(id: string, goToLayout: boolean) {
	const detail = await fetchMessage(id, false);
	batch(() => {
		storedHex.value = hexOf(detail);
		revealedHex.value = undefined;
		maskedMessage.value = detail.secrets === "masked" ? id : undefined;
		from.value = detail.from;
		version.value = detail.client_version ?? "";
		startState.value = detail.state ?? "";
		index.value = 0;
		if (!goToLayout) return;
		choose(detail.protocol, detail.file);
		wantedPlace.value = detail.line ? { line: detail.line, column: 1 } : undefined;
	});
}

/** Adds a first layout for a message's unknown id to its schema, unless that has been done before. */
async function draftMessage(id: string) {
	const guess = await api<Guess>("GET", `api/inspector/messages/${encodeURIComponent(id)}/guess`);
	const declaration = `message ${guess.name} =`;
	const old = files.value[guess.file] ?? "";
	const text = old.includes(declaration) ? old : `${old.trimEnd()}\n\n${guess.draft}`;
	batch(() => {
		edit(protocol.value, guess.file, text);
		file.value = guess.file;
	});
	// The editor must have the text before it can go there.
	wantedPlace.value = { line: text.slice(0, text.indexOf(declaration)).split("\n").length, column: 1 };
}

async function revealMessage(id: string) {
	const detail = await fetchMessage(id, true);
	if (reveal.peek() && maskedMessage.peek() === id) revealedHex.value = hexOf(detail);
}

/** Forgets all that was revealed, at once: the server may not be there to answer again. */
function mask() {
	revealedHex.value = undefined;
	if (answer.peek()?.request.reveal) answer.value = undefined;
	if (lastGood.peek()?.detail?.secrets === "revealed") lastGood.value = undefined;
}

async function fetchOriginals() {
	const names = await api<string[]>("GET", "api/workbench/schemas");
	const schemas = names.map(async (name) => [name, await api<Files>("GET", `api/workbench/schemas/${name}`)]);
	return Object.fromEntries(await Promise.all(schemas));
}

export async function start() {
	addEventListener("storage", ({ key }) => drafts.reload(key ?? ""));
	// Without the server, the user's own schema can still be read and saved.
	originals.value = { "": { [ownFile]: starterSchema }, ...(await fetchOriginals().catch(showError)) };
	choose(protocol.value, file.value);
	// A schema may have been saved in another editor meanwhile.
	addEventListener("focus", async () => {
		const saved = await fetchOriginals().catch(() => ({})); // The editor's footer tells of trouble.
		const next = { ...originals.value, ...saved };
		if (JSON.stringify(next) !== JSON.stringify(originals.value)) originals.value = next;
	});

	const parameters = new URLSearchParams(location.search);
	const message = parameters.get("message");
	if (message) {
		history.replaceState(null, "", location.pathname); // A reload then keeps any edits to the hex.
		await openMessage(message, true)
			.then(() => (parameters.has("draft") ? draftMessage(message) : undefined))
			.catch(showError);
	}
	effect(() => {
		if (!reveal.value) mask();
		else if (maskedMessage.value) revealMessage(maskedMessage.value).catch(showError);
	});
	effect(() => {
		void request.value;
		void decode();
	});
}
