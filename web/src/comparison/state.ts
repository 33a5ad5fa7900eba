import { computed, effect, signal } from "@preact/signals";
import { type Detail, oneAtATime, type Row, reveal, route } from "../inspector/api";
import { topToShow, type Viewport } from "../inspector/scroller";
import { read } from "../shared/operator";
import { showError } from "../shared/toast";

export const outcomes = ["different", "missing", "extra", "moved", "same"] as const;

interface Summary {
	a: string;
	b: string;
	counts: Record<(typeof outcomes)[number], number>;
	lines: number;
	/** Indexes of lines. Those that differ include their connections' headings. */
	headings: number[];
	differing: number[];
}

/** A pair of messages, or the heading of a connection. */
export interface Line {
	index: number;
	heading?: string;
	outcome?: (typeof outcomes)[number];
	a?: Row;
	b?: Row;
}

export interface PairDetail {
	a?: Detail;
	b?: Detail;
	fields: { path: string; a?: string; b?: string; moved_to?: string }[];
}

export const summary = signal<Summary | undefined>(undefined);
export const onlyDifferences = signal(false);
export const viewport: Viewport = { top: signal(0), page: signal(0) };
/** The index of the chosen line. */
export const cursor = signal(-1);
export const detail = signal<PairDetail | undefined>(undefined);
const loaded = signal(new Map<number, Line>());

export const length = computed(
	() => (onlyDifferences.value ? summary.value?.differing.length : summary.value?.lines) ?? 0,
);
const headings = computed(() => new Set(summary.value?.headings));

const indexAt = (position: number) => (onlyDifferences.value ? (summary.value?.differing[position] ?? -1) : position);
const positionOf = (index: number) =>
	onlyDifferences.value ? (summary.value?.differing.findIndex((i) => i >= index) ?? 0) : index;

export const lineAt = (position: number) => loaded.value.get(indexAt(position));

/** Rows beyond each edge of the view that are fetched with it. */
const margin = 40;

const loadLines = oneAtATime(async () => {
	const start = Math.max(0, Math.floor(viewport.top.peek()) - margin);
	const count = Math.ceil(viewport.page.peek()) + 2 * margin;
	const lines = await read<Line[]>(route("comparison/lines", { start, count, differing: onlyDifferences.peek() }));
	loaded.value = new Map(lines.map((line) => [line.index, line]));
});

const loadDetail = oneAtATime(async () => {
	detail.value = await read<PairDetail>(route(`comparison/lines/${cursor.peek()}`, { reveal: reveal.peek() }));
});

/** Chooses a line, and brings it into view with a few around it. */
function goTo(index: number | undefined) {
	if (index === undefined) return;
	cursor.value = index;
	const position = positionOf(index);
	const page = viewport.page.peek();
	const around = 3;
	// The list has no height until it has been drawn.
	const first = page > 3 * around ? topToShow(position, viewport.top.peek() + around, page - 2 * around) : position;
	viewport.top.value = Math.max(0, first - around);
}

export function goToDifference(by: 1 | -1) {
	const pairs = summary.value?.differing.filter((i) => !headings.value.has(i)) ?? [];
	goTo(by > 0 ? pairs.find((i) => i > cursor.value) : pairs.findLast((i) => i < cursor.value));
}

export function step(by: 1 | -1) {
	if (onlyDifferences.value) return goToDifference(by);
	let index = cursor.value + by;
	while (headings.value.has(index)) index += by;
	if (index >= 0 && index < length.value) goTo(index);
}

export function showOnlyDifferences(only: boolean) {
	onlyDifferences.value = only;
	viewport.top.value = Math.max(0, positionOf(cursor.value) - 3);
}

/** Keeps the signals filled, until the function that it returns is called. */
export function start(): () => void {
	read<Summary>("api/comparison").then((answer) => {
		summary.value = answer;
		goToDifference(1);
	}, showError);
	const stops = [
		effect(() => {
			const end = Math.min(length.value, viewport.top.value + viewport.page.value);
			const first = Math.max(0, Math.floor(end - viewport.page.value));
			for (let position = first; position < end; position++) {
				if (!loaded.peek().has(indexAt(position))) return void loadLines().catch(showError);
			}
		}),
		effect(() => {
			reveal.value;
			if (cursor.value >= 0) loadDetail().catch(showError);
		}),
	];
	return () => {
		for (const stop of stops) stop();
	};
}
