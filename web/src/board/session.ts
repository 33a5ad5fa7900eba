// The connection: what the server says goes into the board, and what the player does goes out.
import { batch, effect, signal } from "@preact/signals";
import { takeSecret } from "../shared/secret";
import { Socket } from "../shared/socket";
import { stored } from "../shared/stored";
import { call, sentence, warnIfSlow } from "../shared/transfer";
import * as board from "./board";
import { type Mark, PendingMarks } from "./pending";
import { describeMark, drawnAt } from "./places";
import {
	type Cell,
	type Change,
	closedForGood,
	type Join,
	kindOf,
	type News,
	type Request,
	type Seat,
	type Value,
} from "./protocol";
import { nobody } from "./schema.gen";

const feedLength = 50;
const flashTime = 900;
/** Three of the server's heartbeats. */
const silenceTimeout = 15_000;

export const secret = takeSecret("board");
const pass = crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Who this tab plays as, or null while it only watches. */
export const playingAs = stored<Join | null>(`board.player.${secret}`, null, "sessionStorage");
/** The marks that were not applied, until the player has seen that. */
export const refused = signal<string[]>([]);
/** Why this page has no seat. */
export const turnedAway = signal("");
/** Why the connection ended, if the server said. */
export const closure = signal<{ reason: string; final: boolean }>();

const socket = new Socket<News[], Request>("board/socket", {
	silenceTimeout,
	onOpen() {
		socket.send({ hello: { secret, pass } });
		if (playingAs.value) socket.send({ join: playingAs.value });
	},
	onMessage: (all) => batch(() => all.forEach(receive)),
	onClose(code, reason) {
		pending.pause();
		board.waiting.value = [];
		const final = code === closedForGood;
		closure.value = reason ? { reason: sentence(reason), final } : undefined;
		if (final) takeSeat({ slot: nobody, refusal: reason });
		return !final;
	},
});

/** A time goes with another mark, so the player does not count it as one. */
const isOwnMark = (mark: Mark) => !kindOf(mark.cell).endsWith("_time") || (mark.was !== 0 && mark.value !== 0);

const pending = new PendingMarks(stored<Mark[]>(`board.marks.${secret}`, [], "sessionStorage"), board.cells, {
	send: (request) => socket.send(request),
	refuse(marks, why) {
		refused.value = [...refused.value, ...marks.filter(isOwnMark).map((mark) => `${describeMark(mark)}: ${why}.`)];
	},
});

export const online = socket.online;
export const countPending = () => pending.marks.value.filter(isOwnMark).length;

export function connect() {
	socket.start();
	effect(() => {
		const warn = (event: Event) => event.preventDefault();
		if (!online.value && countPending() > 0) addEventListener("beforeunload", warn);
		return () => removeEventListener("beforeunload", warn);
	});
}

export function join(who: Join) {
	playingAs.value = who;
	turnedAway.value = "";
	socket.send({ join: who });
}

/** Answers a ZHelper client that asks to join. */
export const decide = (id: number, admit: boolean) => socket.send({ decide: { id, admit } });

/** Calls one of the routes in page_routes.go. */
export const callRoute = (method: string, action: string, body?: BodyInit) =>
	warnIfSlow(call(method, `board/${action}`, pass, body), "The server has not answered yet. It may still do this.");

export function sendMark(cell: Cell, value: Value, careful: boolean) {
	pending.add({ run: board.run.value, slot: board.mySlot.value, cell, value }, careful);
}

function receive(news: News) {
	if (news.time) board.clockOffset.value = news.time - Date.now();
	if (news.welcome) board.welcome.value = news.welcome;
	if (news.players) board.players.value = news.players;
	if (news.locations) board.locations.value = news.locations;
	if (news.locked !== undefined) board.locked.value = news.locked;
	if (news.waiting) board.waiting.value = news.waiting;
	if (news.board) {
		board.run.value = news.board.run;
		board.restorable.value = news.board.restorable;
		board.feed.value = news.board.feed ?? [];
		board.latestMap.value = news.board.latestMap;
		pending.confirmBoard(news.board.cells);
	}
	for (const [cell, value] of Object.entries(news.cells ?? {})) pending.confirm(cell, value);
	if (news.change) showChange(news.change);
	if (news.latestMap !== undefined) board.latestMap.value = news.latestMap;
	if (news.seat) takeSeat(news.seat);
	if (news.answer) pending.answer(news.answer.id, news.answer.refusal);
}

function showChange(change: Change) {
	board.feed.value = [...board.feed.value.slice(1 - feedLength), change];
	for (const place of drawnAt(change)) {
		board.flashes.set(place, change);
		setTimeout(() => board.flashes.get(place) === change && board.flashes.set(place, undefined), flashTime);
	}
}

function takeSeat({ slot, name = "", refusal }: Seat) {
	board.mySlot.value = slot;
	if (refusal) {
		playingAs.value = null;
		turnedAway.value = sentence(refusal);
		board.waiting.value = [];
		pending.abandon(refusal);
	} else {
		// The server may have chosen the name, or another of the player's pages changed it. It keeps the colour.
		playingAs.value = { name };
		pending.resume(slot);
	}
}
