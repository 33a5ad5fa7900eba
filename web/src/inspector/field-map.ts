import { computed, signal } from "@preact/signals";
import type { Detail, Field, Span } from "./api";
import { hue } from "./format";

/** What the pointer is on: a field, a bit, or a bit and the field that it belongs to. */
export interface Spot {
	field?: number;
	place?: { buffer: number; bit: number };
}

/** A field that has bits of its own, and no other field within them. */
export interface Leaf extends Span {
	field: number;
}

/** One message as the tree and the hex both see it: which bits are whose, and which are lit. */
export class FieldMap {
	readonly hovered = signal<Spot | undefined>(undefined);
	readonly pinned = signal<Spot | undefined>(undefined);
	readonly spot = computed(() => this.hovered.value ?? this.pinned.value);
	/** The bits of the spot's field, or else its byte. */
	readonly lit = computed<Span | undefined>(() => {
		const { field, place } = this.spot.value ?? {};
		if (field !== undefined) return this.fields[field];
		return place && { buffer: place.buffer, start: place.bit & ~7, end: (place.bit & ~7) + 8 };
	});

	readonly fields: Field[];
	readonly depths: number[] = [];
	readonly childCounts: number[];
	/** By field. Only leaves have one. */
	readonly hues: (string | undefined)[] = [];
	/** By buffer, in the order of their bits. */
	private readonly leaves: Leaf[][];

	constructor(readonly detail: Detail) {
		this.fields = detail.fields;
		this.childCounts = this.fields.map(() => 0);
		const divided = new Set<number>();
		for (const { parent, buffer, start, end } of this.fields) {
			this.depths.push((this.depths[parent] ?? -1) + 1);
			if (parent < 0) continue;
			this.childCounts[parent] = (this.childCounts[parent] ?? 0) + 1;
			if (end > start && this.fields[parent]?.buffer === buffer) divided.add(parent);
		}
		this.leaves = detail.buffers.map(() => []);
		let coloured = 0;
		this.fields.forEach(({ buffer, start, end, style }, field) => {
			if (end <= start || divided.has(field)) return;
			this.leaves[buffer]?.push({ field, buffer, start, end });
			this.hues[field] = style === "framing" || style === "secret" ? "var(--muted)" : hue(coloured++);
		});
		for (const leaves of this.leaves) leaves.sort((a, b) => a.start - b.start);
	}

	/** Returns the leaves that have some of these bits. */
	leavesIn({ buffer, start, end }: Span): Leaf[] {
		const leaves = this.leaves[buffer] ?? [];
		let [low, high] = [0, leaves.length];
		while (low < high) {
			const middle = (low + high) >> 1;
			if ((leaves[middle] as Leaf).end <= start) low = middle + 1;
			else high = middle;
		}
		while (high < leaves.length && (leaves[high] as Leaf).start < end) high++;
		return leaves.slice(low, high);
	}

	/** A bit that is no leaf's, such as a list's count, belongs to the innermost field around it. */
	spotAt(buffer: number, bit: number): Spot {
		const leaf = this.leavesIn({ buffer, start: bit, end: bit + 1 })[0];
		const field = leaf?.field ?? this.fields.findLastIndex((f) => f.buffer === buffer && f.start <= bit && bit < f.end);
		const owner = field < 0 ? (this.detail.buffers[buffer]?.field ?? -1) : field;
		return { field: owner < 0 ? undefined : owner, place: { buffer, bit } };
	}

	/** Returns a byte, or NaN for one that is masked or past the end. */
	byte(buffer: number, index: number): number {
		return Number.parseInt(this.detail.buffers[buffer]?.hex.slice(index * 2, index * 2 + 2) ?? "", 16);
	}

	size(buffer: number): number {
		return (this.detail.buffers[buffer]?.hex.length ?? 0) / 2;
	}

	/** Returns a field and those around it, the innermost first. */
	ancestry(field: number | undefined): number[] {
		const found = [];
		for (let at = field ?? -1; at >= 0; at = this.fields[at]?.parent ?? -1) found.push(at);
		return found;
	}

	/** Reports whether reading stopped before this bit. */
	isUnread(buffer: number, bit: number): boolean {
		return buffer === 0 && bit >= (this.detail.failure?.bit ?? Number.POSITIVE_INFINITY);
	}

	pin(spot: Spot) {
		const same = spot.field !== undefined && spot.field === this.pinned.value?.field;
		this.pinned.value = same ? undefined : spot;
	}
}
