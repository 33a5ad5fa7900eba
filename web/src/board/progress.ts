// The cells that belong to one player, as world/progress.go has them.
import { type Cell, kindOf, partsOf, type Value } from "./protocol";

const isProgress = (cell: Cell) => /_marker$|^(box|triforce|note)(_time)?$|^visited$/.test(kindOf(cell));

/** The slot is the first index of a note, and the last of every other cell of progress. */
const slotPattern = (cell: Cell) => (kindOf(cell) === "note" ? /(?<=^note\/)\d/ : /\d$/);

/** The slot whose progress a cell is, if it is anyone's. */
export const ownerOf = (cell: Cell) => (isProgress(cell) ? Number(slotPattern(cell).exec(cell)?.[0]) : undefined);

/** The same cell of progress in another slot. */
export const inSlot = (cell: Cell, slot: number): Cell => cell.replace(slotPattern(cell), String(slot));

/** The cell that says when a pick-up was made or a note was written, if this is one of those. */
export function timeCellOf(cell: Cell): Cell | undefined {
	const [kind, first, second] = partsOf(cell);
	if (kind === "note") return `note_time/${second}/${first}`;
	return kind === "box" || kind === "triforce" ? `${kind}_time/${first}/${second}` : undefined;
}

/** The moment of a mark, in milliseconds. */
export interface Moment {
	/** What the run's timer reads. */
	reading: number;
	/** The server's Unix time. */
	now: number;
}

/** The cells that one mark sets: its own, and the one that has its time. */
export function withTime(cell: Cell, value: Value, { reading, now }: Moment): [Cell, Value][] {
	const timeCell = timeCellOf(cell);
	if (!timeCell) return [[cell, value]];
	const timed = kindOf(cell) === "box" ? value === "have" : value !== 0;
	const time = kindOf(cell) === "note" ? now : reading;
	return [
		[cell, value],
		[timeCell, timed ? time : 0],
	];
}
