import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { classes, IconButton } from "../shared/controls";
import { range } from "./board";
import { rowName } from "./geography";

const rows = 8;
const zoomed = signal(false);

/** On a phone, makes the cells large enough for a thumb. The maps then scroll sideways. */
export function ZoomButton() {
	return (
		<span class="zoom">
			<IconButton
				glyph="zoom"
				label="Larger cells"
				pressed={zoomed.value}
				onClick={() => (zoomed.value = !zoomed.value)}
			/>
		</span>
	);
}

/** A map's cells, with their rows' letters and their columns' numbers. */
export function Grid({
	class: name,
	columns,
	children,
}: {
	class: string;
	columns: number;
	children: ComponentChildren;
}) {
	return (
		<div class={classes("scroller", zoomed.value && "zoomed")}>
			<div class={`grid ${name}`}>
				<div class="columns" aria-hidden="true">
					{range(columns).map((column) => (
						<span key={column}>{column + 1}</span>
					))}
				</div>
				<div class="rows" aria-hidden="true">
					{range(rows).map((row) => (
						<span key={row}>{rowName(row)}</span>
					))}
				</div>
				<div class="cells" data-zone>
					{children}
				</div>
			</div>
		</div>
	);
}
