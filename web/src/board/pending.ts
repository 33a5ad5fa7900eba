// The marks that the server has yet to answer. They show at once, and wait while the page is offline.
import type { Signal } from "@preact/signals";
import { inSlot, ownerOf } from "./progress";
import type { Cell, Request, Value } from "./protocol";
import type { SignalMap } from "./signal-map";

export interface Mark {
	id: number;
	run: number;
	/** The slot that its player had. */
	slot: number;
	cell: Cell;
	value: Value;
	was: Value;
}

interface Outlets {
	send: (request: Request) => void;
	/** Is told of marks that will not be applied. */
	refuse: (marks: Mark[], why: string) => void;
}

/** Fewer than the server takes in one burst. */
export const maxPending = 500;

export class PendingMarks {
	/** The cells as the server last told them. */
	private confirmed = new Map<Cell, Value>();
	private seated = false;
	private lastID: number;

	constructor(
		readonly marks: Signal<Mark[]>,
		/** Is kept at the server's cells, with the pending marks laid over them. */
		private readonly shown: SignalMap<Value>,
		private readonly outlets: Outlets,
	) {
		this.lastID = Math.max(0, ...marks.peek().map((mark) => mark.id));
	}

	/** Sets a cell: here at once, and on the server as soon as may be. A careful mark yields to another player's. */
	add(fields: Pick<Mark, "run" | "slot" | "cell" | "value">, careful: boolean) {
		const mark = { ...fields, id: ++this.lastID, was: this.shown.get(fields.cell) };
		if (this.marks.value.length >= maxPending) {
			this.outlets.refuse([mark], `${maxPending} marks are waiting already`);
			return;
		}
		this.marks.value = [...this.marks.value, mark];
		this.redraw(mark.cell);
		if (this.seated) this.transmit(mark, careful);
	}

	/** Takes in the whole board. */
	confirmBoard(cells: Record<Cell, Value>) {
		this.confirmed = new Map(Object.entries(cells));
		this.shown.replace(this.confirmed);
		for (const mark of this.marks.value) this.redraw(mark.cell);
	}

	confirm(cell: Cell, value: Value) {
		this.confirmed.set(cell, value);
		this.redraw(cell);
	}

	answer(id: number, refusal?: string) {
		this.settle((mark) => mark.id === id, refusal);
	}

	/** Holds marks back, since the connection has ended. */
	pause() {
		this.seated = false;
	}

	/** Gives up all marks, since the page has lost its seat. */
	abandon(why: string) {
		this.pause();
		this.settle(() => true, why);
	}

	/**
	 * Sends the last mark on each cell, carefully. Any of the earlier ones may have arrived before the line dropped.
	 * The player may have another slot by now, and their own marks go with them.
	 */
	resume(slot: number) {
		if (this.seated) return;
		this.seated = true;
		const before = this.marks.value;
		const last = new Map<Cell, Mark>();
		for (const mark of before) {
			const cell = ownerOf(mark.cell) === mark.slot ? inSlot(mark.cell, slot) : mark.cell;
			const now = this.confirmed.get(cell) ?? 0;
			last.set(cell, { ...mark, slot, cell, was: mark.was === now ? now : (last.get(cell) ?? mark).was });
		}
		this.marks.value = [...last.values()];
		for (const mark of [...before, ...last.values()]) this.redraw(mark.cell);
		for (const mark of last.values()) this.transmit(mark, true);
	}

	private transmit({ id, run, cell, value, was }: Mark, careful: boolean) {
		this.outlets.send({ mark: { id, run, cell, value, if: careful ? was : undefined } });
	}

	private redraw(cell: Cell) {
		const mine = this.marks.value.findLast((mark) => mark.cell === cell);
		this.shown.set(cell, mine?.value ?? this.confirmed.get(cell) ?? 0);
	}

	private settle(chosen: (mark: Mark) => boolean, refusal?: string) {
		const settled = this.marks.value.filter(chosen);
		this.marks.value = this.marks.value.filter((mark) => !chosen(mark));
		for (const mark of settled) this.redraw(mark.cell);
		if (refusal && settled.length > 0) this.outlets.refuse(settled, refusal);
	}
}
