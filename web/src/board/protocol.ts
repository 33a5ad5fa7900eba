// What the page and the server say to each other, as news.go has it.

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

export interface Change {
	time: number;
	by: Person;
	event?: "reset" | "import" | "restore";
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
	board?: { game: number; cells: Record<Cell, Value>; feed?: Change[]; restorable: boolean };
	cells?: Record<Cell, Value>;
	change?: Change;
	players?: Person[];
	locations?: Location[];
	locked?: boolean;
	seat?: { slot: number; name?: string; refusal?: string };
	answer?: { id: number; refusal?: string };
}

export type Request =
	| { hello: { secret: string; pass: string } }
	| { join: Person }
	| { mark: { id: number; game: number; cell: Cell; value: Value; if?: Value } };

/** The code of a close after which there is no use in trying again. */
export const closedForGood = 4000;

// The limits of extras.go.
export const blockersPerLevel = 3;
export const notesPerPlayer = 24;
export const maxNoteLength = 200;
