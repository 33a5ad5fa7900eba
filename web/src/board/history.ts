// Undo and redo of one player's own changes.
import { batch, type Signal, signal } from "@preact/signals";
import type { Cell, Value } from "./protocol";

/** One gesture's changes, which are undone together. */
type Step = Map<Cell, { from: Value; to: Value }>;

export const maxSteps = 500;

interface Board {
	get: (cell: Cell) => Value;
	/** A careful mark yields to another player's. */
	set: (cell: Cell, value: Value, careful: boolean) => void;
	/** Is told of a cell that is left alone, because someone has changed it since. */
	onConflict: (cell: Cell) => void;
}

export class History {
	readonly done = signal<Step[]>([]);
	readonly undone = signal<Step[]>([]);
	private lastGesture: unknown;

	constructor(private readonly board: Board) {}

	/** Sets a cell. Calls in a row with the same gesture are one step. */
	set(cell: Cell, to: Value, gesture: unknown) {
		const from = this.board.get(cell);
		if (from === to) return;
		batch(() => {
			if (gesture !== this.lastGesture) this.done.value = [...this.done.value.slice(1 - maxSteps), new Map()];
			this.lastGesture = gesture;
			const step = this.done.value.at(-1);
			step?.set(cell, { from: step.get(cell)?.from ?? from, to });
			this.undone.value = [];
			this.board.set(cell, to, false);
		});
	}

	undo = () => this.reverse(this.done, this.undone);
	redo = () => this.reverse(this.undone, this.done);

	clear() {
		this.lastGesture = undefined;
		this.done.value = [];
		this.undone.value = [];
	}

	/** Takes back the last step of one stack, and puts that on the other. What others have changed since stays. */
	private reverse(source: Signal<Step[]>, target: Signal<Step[]>) {
		const step = source.value.at(-1);
		if (!step) return;
		const reversed: Step = new Map();
		this.lastGesture = undefined;
		batch(() => {
			for (const [cell, { from, to }] of step) {
				if (this.board.get(cell) === to) {
					reversed.set(cell, { from: to, to: from });
					this.board.set(cell, from, true);
				} else {
					this.board.onConflict(cell);
				}
			}
			source.value = source.value.slice(0, -1);
			if (reversed.size > 0) target.value = [...target.value, reversed];
		});
	}
}
