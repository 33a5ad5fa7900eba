// The connection: what the server says goes into the board, and marks go out and are kept until they are answered.
import { batch, effect, signal } from "@preact/signals";
import { takeSecret } from "../shared/secret";
import { Socket } from "../shared/socket";
import { stored } from "../shared/stored";
import { call, sentence } from "../shared/transfer";
import * as board from "./board";
import { describeMark, drawnAt } from "./places";
import {
	type Cell,
	type Change,
	closedForGood,
	kindOf,
	type News,
	type Person,
	type Request,
	type Value,
} from "./protocol";
import { nobody } from "./schema.gen";

interface Mark {
	id: number;
	game: number;
	slot: number;
	cell: Cell;
	value: Value;
	was: Value;
}

/** Fewer than the server takes in one burst. */
const maxUnanswered = 500;
const feedLength = 50;
const flashTime = 900;
/** Three of the server's heartbeats. */
const patience = 15_000;

export const secret = takeSecret("board");
const pass = crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Who this tab plays as, or null while it only watches. */
export const playingAs = stored<Person | null>(`board.player.${secret}`, null, "sessionStorage");
export const unanswered = stored<Mark[]>(`board.marks.${secret}`, [], "sessionStorage");
/** The marks that were not applied, until the player has seen that. */
export const refused = signal<string[]>([]);
/** Why this page has no seat. */
export const turnedAway = signal("");
/** Why the connection ended, if the server said. */
export const closure = signal<{ reason: string; final: boolean }>();

let confirmed = new Map<Cell, Value>();
let seated = false;
let lastID = Math.max(0, ...unanswered.peek().map((mark) => mark.id));

const socket = new Socket<News[], Request>("board/socket", {
	patience,
	onOpen() {
		socket.send({ hello: { secret, pass } });
		if (playingAs.value) socket.send({ join: playingAs.value });
	},
	onMessage: (all) => batch(() => all.forEach(hear)),
	onClose(code, reason) {
		seated = false;
		const final = code === closedForGood;
		closure.value = reason ? { reason: sentence(reason), final } : undefined;
		if (final) takeSeat(nobody, reason);
		return !final;
	},
});

export const online = socket.online;

export function connect() {
	socket.start();
	effect(() => {
		const warn = (event: Event) => event.preventDefault();
		if (!online.value && unanswered.value.length > 0) addEventListener("beforeunload", warn);
		return () => removeEventListener("beforeunload", warn);
	});
}

export function join(who: Person) {
	playingAs.value = who;
	turnedAway.value = "";
	socket.send({ join: who });
}

/** Calls one of the routes in page_routes.go. */
export const ask = (method: string, action: string, body?: BodyInit) => call(method, `board/${action}`, pass, body);

/** Sets a cell: here at once, and on the server as soon as may be. A careful mark yields to another player's. */
export function send(cell: Cell, value: Value, careful = false) {
	const mark = {
		id: ++lastID,
		game: board.game.value,
		slot: board.mySlot.value,
		cell,
		value,
		was: board.cells.get(cell),
	};
	if (unanswered.value.length >= maxUnanswered) return refuse([mark], `${maxUnanswered} marks are waiting already`);
	unanswered.value = [...unanswered.value, mark];
	redraw(cell);
	if (seated) transmit(mark, careful);
}

function transmit({ id, game, cell, value, was }: Mark, careful: boolean) {
	socket.send({ mark: { id, game, cell, value, if: careful ? was : undefined } });
}

function hear(news: News) {
	if (news.time) board.clockOffset.value = news.time - Date.now();
	if (news.welcome) board.welcome.value = news.welcome;
	if (news.players) board.players.value = news.players;
	if (news.locations) board.locations.value = news.locations;
	if (news.locked !== undefined) board.locked.value = news.locked;
	if (news.board) {
		confirmed = new Map(Object.entries(news.board.cells));
		board.game.value = news.board.game;
		board.restorable.value = news.board.restorable;
		board.feed.value = news.board.feed ?? [];
		board.cells.replace(confirmed);
		for (const mark of unanswered.value) redraw(mark.cell);
	}
	for (const [cell, value] of Object.entries(news.cells ?? {})) {
		confirmed.set(cell, value);
		redraw(cell);
	}
	if (news.change) announce(news.change);
	// The server may have chosen or tidied the name, and only that one leads back to this slot.
	if (news.seat?.name && playingAs.value) playingAs.value = { ...playingAs.value, name: news.seat.name };
	if (news.seat) takeSeat(news.seat.slot, news.seat.refusal);
	if (news.answer) settle((mark) => mark.id === news.answer?.id, news.answer.refusal);
}

function redraw(cell: Cell) {
	const mine = unanswered.value.findLast((mark) => mark.cell === cell);
	board.cells.set(cell, mine?.value ?? confirmed.get(cell) ?? 0);
}

function announce(change: Change) {
	board.feed.value = [...board.feed.value.slice(1 - feedLength), change];
	for (const place of drawnAt(change)) {
		board.flashes.set(place, change);
		setTimeout(() => board.flashes.get(place) === change && board.flashes.set(place, undefined), flashTime);
	}
}

function takeSeat(slot: number, refusal?: string) {
	board.mySlot.value = slot;
	if (refusal) {
		seated = false;
		playingAs.value = null;
		turnedAway.value = sentence(refusal);
		settle(() => true, refusal);
	} else if (!seated) {
		seated = true;
		settle((mark) => mark.slot !== slot && isPersonal(mark.cell), "another player has taken your slot");
		catchUp();
	}
}

const isPersonal = (cell: Cell) => /_marker$|^(box|triforce|note)$/.test(kindOf(cell));

/** Sends the last mark on each cell, carefully. Any of the earlier ones may have arrived before the line dropped. */
function catchUp() {
	const last = new Map<Cell, Mark>();
	for (const mark of unanswered.value) {
		const now = confirmed.get(mark.cell) ?? 0;
		last.set(mark.cell, { ...mark, was: mark.was === now ? now : (last.get(mark.cell) ?? mark).was });
	}
	unanswered.value = [...last.values()];
	for (const mark of last.values()) transmit(mark, true);
}

function settle(chosen: (mark: Mark) => boolean, refusal?: string) {
	const marks = unanswered.value.filter(chosen);
	unanswered.value = unanswered.value.filter((mark) => !chosen(mark));
	for (const mark of marks) redraw(mark.cell);
	if (refusal) refuse(marks, refusal);
}

function refuse(marks: Mark[], why: string) {
	refused.value = [...refused.value, ...marks.map((mark) => `${describeMark(mark)}: ${why}.`)];
}
