import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren, HTMLAttributes } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp } from "./format";

/** In pixels, and the same as --row in the styles. */
export const rowHeight = 24;

/** Browsers cannot lay out much more. Past it, a pixel of the scroll bar stands for several of the rows. */
const maxHeight = 4_000_000;

/** Which rows are in view. Top counts rows, and may be a fraction. */
export interface Viewport {
	top: Signal<number>;
	/** How many rows fit. The scroller sets it. */
	page: Signal<number>;
}

export const useViewport = (): Viewport => ({ top: useSignal(0), page: useSignal(0) });

/** Returns the top that is nearest to the present one and shows a row. */
export const topToShow = (row: number, top: number, page: number) => clamp(top, row + 1 - page, row);

interface ScrollerProps {
	/** The rows are numbered from first, up to but without end. */
	first?: number;
	end: number;
	viewport: Viewport;
	/** Is told where the user has scrolled to. Without it, that becomes the viewport's top. */
	onMove?: (top: number, atEnd: boolean) => void;
	row: (index: number) => ComponentChildren;
	attributes: HTMLAttributes<HTMLDivElement>;
}

/** Any number of rows of one height, of which only those in view exist. */
export function Scroller({ first = 0, end, viewport, onMove, row, attributes }: ScrollerProps) {
	const ref = useRef<HTMLDivElement>(null);
	const placed = useRef(0); // the scrollTop that stands for top
	const page = viewport.page.value;
	const slack = Math.max(0, end - first - page);
	const top = clamp(viewport.top.value, first, first + slack);
	const range = Math.min(slack * rowHeight, maxHeight);

	useLayoutEffect(() => {
		const box = ref.current as HTMLDivElement;
		const observer = new ResizeObserver(() => (viewport.page.value = box.clientHeight / rowHeight));
		observer.observe(box);
		return () => observer.disconnect();
	}, []);

	useLayoutEffect(() => {
		const box = ref.current as HTMLDivElement;
		const wanted = slack && ((top - first) / slack) * range;
		if (Math.abs(wanted - placed.current) >= 1) {
			box.scrollTop = wanted;
			placed.current = box.scrollTop;
		}
	});

	const move = (to: number) => {
		const next = clamp(to, first, first + slack);
		if (onMove) onMove(next, next > first + slack - 0.25);
		else viewport.top.value = next;
	};
	const onScroll = () => {
		const { scrollTop } = ref.current as HTMLDivElement;
		if (scrollTop === placed.current) return;
		placed.current = scrollTop;
		move(scrollTop >= range - 1 ? first + slack : first + (scrollTop / range) * slack);
	};
	const onWheel = (event: WheelEvent) => {
		if (range < maxHeight || event.ctrlKey) return;
		event.preventDefault();
		const rowsPerUnit = [1 / rowHeight, 1, page][event.deltaMode] ?? 1;
		move(viewport.top.peek() + event.deltaY * rowsPerUnit);
	};

	const from = Math.floor(top);
	const rows = Array.from({ length: Math.min(end, Math.ceil(top + page)) - from }, (_, i) => row(from + i));
	return (
		<div {...attributes} ref={ref} class={`scroller ${attributes.class}`} onScroll={onScroll} onWheel={onWheel}>
			<div class="pane" style={{ height: `${page * rowHeight}px` }}>
				<div style={{ marginTop: `${Math.round((from - top) * rowHeight)}px` }}>{rows}</div>
			</div>
			<div style={{ height: `${range}px` }} />
		</div>
	);
}
