// What the page and the server say to each other, as world/news.go has it.

/** A place on the board, by its kind and its indexes: "room/4/59". */
export type Cell = string;

/** What a cell holds. One that is not mentioned holds 0. */
export type Value = number | string;

export const cellAt = (kind: string, ...at: number[]): Cell => [kind, ...at].join("/");

export function partsOf(cell: Cell): [kind: string, first: number, second: number, third: number] {
	const [kind = "", first = 0, second = 0, third = 0] = cell.split("/");
	return [kind, Number(first), Number(second), Number(third)];
}

export const kindOf = (cell: Cell) => partsOf(cell)[0];

export interface Person {
	name: string;
	/** As on the wire: 0xBBGGRR. */
	color: number;
	away?: boolean;
}

/** Without a colour, a player keeps the one that they have. */
export interface Join {
	name: string;
	color?: number;
}

export interface Seat {
	slot: number;
	name?: string;
	refusal?: string;
}

/** A ZHelper client that asks to be admitted. */
export interface Waiter {
	id: number;
	name: string;
}

export interface Change {
	time: number;
	by: Person;
	event?: "reset" | "import" | "restore" | "remove";
	cell?: Cell;
	value: Value;
	was: Value;
}

export interface Location {
	screen: number;
	area: number;
	map: number;
	room: number;
}

export interface Welcome {
	name: string;
	editable: boolean;
	viewSecret: string;
	linkBase?: string;
}

export interface News {
	time?: number;
	welcome?: Welcome;
	board?: { run: number; cells: Record<Cell, Value>; feed?: Change[]; restorable: boolean; latestMap: number };
	cells?: Record<Cell, Value>;
	change?: Change;
	latestMap?: number;
	/** By slot, and then those who have none. */
	players?: Person[];
	locations?: Location[];
	locked?: boolean;
	waiting?: Waiter[];
	seat?: Seat;
	answer?: { id: number; refusal?: string };
}

export type Request =
	| { hello: { secret: string; pass: string } }
	| { join: Join }
	| { decide: { id: number; admit: boolean } }
	| { mark: { id: number; run: number; cell: Cell; value: Value; if?: Value } };

/** The code of a close after which there is no use in trying again. */
export const closedForGood = 4000;

// The limits of world/extras.go.
export const blockersPerLevel = 3;
export const notesPerPlayer = 24;
export const maxNoteLength = 200;
