// The board as the page shows it. Only session.ts writes here.
import { computed, signal } from "@preact/signals";
import {
	type Cell,
	type Change,
	cellAt,
	type Location,
	type Person,
	type Value,
	type Waiter,
	type Welcome,
} from "./protocol";
import { Area, dungeons, max_players, nobody, none } from "./schema.gen";
import { SignalMap } from "./signal-map";

export const range = (count: number) => Array.from({ length: count }, (_, i) => i);
export const slots = range(max_players);
export const maps = range(dungeons);

/** The server's cells, with this page's unanswered marks laid over them. */
export const cells = new SignalMap<Value>(0);
export const numberAt = (kind: string, ...at: number[]) => Number(cells.get(cellAt(kind, ...at)));

/** The change that each cell is flashing for. */
export const flashes = new SignalMap<Change | undefined>(undefined);

export const welcome = signal<Welcome>();
/** Counts resets and imports. */
export const run = signal(0);
export const restorable = signal(false);
export const locked = signal(false);
export const feed = signal<Change[]>([]);
/** By slot, and then those who have none. */
export const players = signal<Person[]>([]);
export const waiting = signal<Waiter[]>([]);
/** The dungeon map that was marked last, or none. */
export const latestMap = signal<number>(none);
export const locations = signal<Location[]>([]);
/** This page's slot, which it keeps while it is offline. */
export const mySlot = signal<number>(nobody);
export const playing = computed(() => mySlot.value !== nobody);
/** How far the server's clock is ahead of this one, in milliseconds. */
export const clockOffset = signal(0);
export const serverTime = () => Date.now() + clockOffset.value;

/** Nearly the server's folding of names. Where the two differ, the server decides. */
const fold = (name: string) => name.trim().normalize("NFKC").toUpperCase();

export const playerNamed = (name: string) =>
	players.value.find((player) => player.name !== "" && fold(player.name) === fold(name));

/** Whether the board gives the aids that a race forbids. */
export const aidsAllowed = () => !cells.get("race");

/** The slots of the players who are known to have been in a room. */
export const slotsThatVisited = (map: number, room: number) =>
	aidsAllowed() ? slots.filter((slot) => numberAt("visited", map, room, slot)) : [];

export function cellOfLocation({ area, screen, map, room }: Location): Cell | undefined {
	if (area === Area.dungeon && map !== none && room !== none) return cellAt("room", map, room);
	return screen === none ? undefined : cellAt("screen", screen);
}

/** The cell of a player's marker, if this is one that takes markers. */
export function markerOn(cell: Cell, slot: number): Cell | undefined {
	return /^(screen|room|classic)\//.test(cell) ? `${cell.replace("/", "_marker/")}/${slot}` : undefined;
}

/** The cell that says where a map is entered, and what it holds if that is here. */
export function startAt(cell: Cell): [Cell, number] | undefined {
	const [kind, first, second] = cell.split("/");
	if (kind === "screen") return [cellAt("start", 0), Number(first)];
	return kind === "room" ? [cellAt("start", Number(first) + 1), Number(second)] : undefined;
}

/** The cell of what a player has done about an item box. */
export const holdingOf = (item: Cell, slot: number): Cell => `${item.replace("item", "box")}/${slot}`;
