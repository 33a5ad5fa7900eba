// The state of the workbench. Schemas outlast the tab; the hex, which may hold a secret, does not.
import { batch, computed, effect, signal } from "@preact/signals";
import { api } from "../shared/operator";
import { stored } from "../shared/stored";
import { complain } from "../shared/toast";
import { type Detail, oneAtATime, type Row, reveal, type Side } from "./api";
import { spacedHex } from "./format";

export interface Diagnostic {
	file: string;
	line: number;
	column: number;
	length: number;
	message: string;
	advice: string;
}

interface Outcome {
	checked: boolean;
	diagnostics: Diagnostic[];
	mistake?: string;
	messages: Row[];
	count: number;
	detail?: Detail;
}

/** Texts by the names of their files. */
type Files = Record<string, string>;

const ownFile = "mygame.wire";
const starter = `// A made-up game to start from. Change anything.
protocol mygame {
	transport tcp
	port 4747
	endian big
	framing length
}

group Packet {
	length: u16 = size(rest) + 2
	tag id: u8
}

enum Facing: u2 {
	north = 0
	east  = 1
	south = 2
	west  = 3
}

// Spawn puts a player on the map.
message Spawn = Packet(1) from server {
	name:    [u8]utf8
	running: bit
	facing:  Facing
	health:  u5 in 0..20 // In half hearts.
	x:       i16         // Tiles east of the middle.
	y:       i16
	unknown: [..]byte opaque
}
`;

/** The protocol that is being edited, or "" for the user's own. */
export const protocol = stored("workbench.protocol", "", "sessionStorage");
export const file = stored("workbench.file", ownFile, "sessionStorage");
export const hex = stored("workbench.hex", "00 10 01 03 41 6e 6e b1 01 f4 ff fb 3f c0 00 00", "sessionStorage");
export const from = stored<Side>("workbench.from", "server", "sessionStorage");
export const version = stored("workbench.version", "", "sessionStorage");
/** The line that the editor is to show, once. */
export const wantedLine = stored("workbench.line", 0, "sessionStorage");
export const index = signal(0);

/** The files that differ from the originals, by protocol. */
const drafts = stored<Record<string, Files>>("workbench.drafts", {});
export const originals = signal<Record<string, Files>>({ "": { [ownFile]: starter } });

export const edits = computed(() => drafts.value[protocol.value] ?? {});
export const files = computed<Files>(() => ({ ...originals.value[protocol.value], ...edits.value }));

export const outcome = signal<Outcome | undefined>(undefined);
/** The latest outcome of a schema that checked, which stays in view while a line is half typed. */
export const lastGood = signal<Outcome | undefined>(undefined);

export function edit(text: string | undefined) {
	const { [file.value]: _, ...others } = edits.value;
	const unchanged = text === undefined || text === originals.value[protocol.value]?.[file.value];
	drafts.value = { ...drafts.value, [protocol.value]: unchanged ? others : { ...others, [file.value]: text } };
}

export function choose(name: string, wanted?: string) {
	batch(() => {
		protocol.value = name in originals.value ? name : "";
		const names = Object.keys(files.value);
		file.value = [wanted, `${name}.wire`].find((each) => each && names.includes(each)) ?? names[0] ?? ownFile;
	});
}

const trial = computed(() => ({
	protocol: protocol.value,
	files: protocol.value ? edits.value : files.value,
	hex: hex.value,
	from: from.value,
	client_version: version.value,
	index: index.value,
	reveal: reveal.value,
}));

const decode = oneAtATime(async () => {
	const next = await api<Outcome>("POST", "api/workbench/decode", trial.peek()).catch(complain);
	if (!next) return;
	batch(() => {
		outcome.value = next;
		const mustGo = !reveal.peek() && lastGood.peek()?.detail?.secrets === "revealed";
		if ((next.checked && !next.mistake) || mustGo) lastGood.value = next;
	});
});

export async function start() {
	const names = await api<string[]>("GET", "api/workbench/schemas");
	const schemas = names.map(async (name) => [name, await api<Files>("GET", `api/workbench/schemas/${name}`)]);
	originals.value = { ...originals.value, ...Object.fromEntries(await Promise.all(schemas)) };
	choose(protocol.value, file.value);
	effect(() => {
		void trial.value;
		void decode();
	});
}

/** Opens the workbench on a message's bytes, and at its layout. Masked bytes become zeros. */
export function sendToWorkbench(detail: Detail) {
	protocol.value = detail.protocol;
	file.value = detail.file ?? "";
	wantedLine.value = detail.line ?? 0;
	hex.value = spacedHex(detail.buffers[0]?.hex.replaceAll("*", "0") ?? "");
	from.value = detail.from;
	version.value = detail.client_version ?? "";
	open("workbench");
}
