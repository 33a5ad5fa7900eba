import { useEffect } from "preact/hooks";
import { classes } from "../shared/controls";
import type { Span } from "./api";
import type { FieldMap } from "./field-map";
import { clamp, plural } from "./format";
import { Scroller, topToShow, useViewport } from "./scroller";

interface HexProps {
	fieldMap: FieldMap;
	/** Whether each bit has a digit. */
	binary: boolean;
	/** Bytes in a row. */
	width: number;
}

/** A message's bytes in the colours of their fields, and below them those of each part that is inflated. */
export function Hex({ fieldMap, binary, width }: HexProps) {
	const viewport = useViewport();
	const { buffers, failure } = fieldMap.detail;

	// Each buffer but the first is under a row of heading. A message that is cut short has a place for the missing byte.
	const cutShort = failure?.bit === fieldMap.size(0) * 8;
	const firstRows: number[] = [];
	let end = -1;
	buffers.forEach((_, buffer) => {
		firstRows.push(++end);
		end += Math.ceil((fieldMap.size(buffer) + Number(buffer === 0 && cutShort)) / width);
	});

	const lit = fieldMap.lit.value;
	useEffect(() => {
		if (!lit || lit.start < 0 || fieldMap.spot.value?.place) return;
		const row = (firstRows[lit.buffer] ?? 0) + Math.floor(lit.start / 8 / width);
		viewport.top.value = topToShow(row, viewport.top.value, viewport.page.value);
	}, [lit]);

	const drawRow = (row: number) => {
		const next = firstRows.indexOf(row + 1);
		if (next > 0) {
			return (
				<div key={row} class="inflated truncate">
					<span class="caption">Inflated</span> {fieldMap.fields[buffers[next]?.field ?? -1]?.path},{" "}
					{plural(fieldMap.size(next), "byte")}
				</div>
			);
		}
		const buffer = firstRows.findLastIndex((first) => first <= row);
		const start = (row - (firstRows[buffer] ?? 0)) * width;
		const indexes = Array.from({ length: Math.min(width, fieldMap.size(buffer) - start) }, (_, i) => start + i);
		const cells = (Cell: typeof HexByte) =>
			indexes.map((index) => <Cell key={index} fieldMap={fieldMap} buffer={buffer} index={index} lit={lit} />);
		return (
			<div key={row} class="line">
				<span class="offset">{`${buffer ? "+" : ""}${start}`}</span>
				<span class="bytes">
					{cells(binary ? BinaryByte : HexByte)}
					{cutShort && buffer === 0 && indexes.length < width && <span class="missing" title="It ends too soon" />}
				</span>
				{!binary && <span class="letters">{cells(Letter)}</span>}
			</div>
		);
	};

	return (
		<div class={classes("hex", binary && "binary")} style={{ "--width": width }}>
			<Scroller
				end={end}
				viewport={viewport}
				row={drawRow}
				attributes={{ class: "lines", "aria-label": "Bytes", role: "group", ...pointing(fieldMap) }}
			/>
			{fieldMap.size(0) === 0 && <p class="vacant">The source does not have its bytes.</p>}
		</div>
	);
}

/** Handlers for what holds bytes or bits. Across a byte, each eighth is one of its bits. */
export function pointing(fieldMap: FieldMap) {
	const spotOf = (event: MouseEvent) => {
		const cell = (event.target as Element).closest<HTMLElement>("[data-bit]");
		if (!cell) return undefined;
		const { left, width } = cell.getBoundingClientRect();
		const within = cell.classList.contains("bit") ? 0 : clamp(Math.floor(((event.clientX - left) / width) * 8), 0, 7);
		return fieldMap.spotAt(Number(cell.dataset.buffer), Number(cell.dataset.bit) + within);
	};
	return {
		onMouseMove: (event: MouseEvent) => (fieldMap.hovered.value = spotOf(event)),
		onMouseLeave: () => (fieldMap.hovered.value = undefined),
		onClick: (event: MouseEvent) => fieldMap.pin(spotOf(event) ?? {}),
	};
}

interface CellProps {
	fieldMap: FieldMap;
	buffer: number;
	index: number;
	lit?: Span;
}

const overlaps = (span: Span | undefined, { buffer, start, end }: Span) =>
	span?.buffer === buffer && Math.max(span.start, start) < Math.min(span.end, end);

function colourOfBit({ fieldMap, buffer, lit }: CellProps, bit: number): string {
	const span = { buffer, start: bit, end: bit + 1 };
	const leaf = fieldMap.leavesIn(span)[0];
	const colour = leaf ? fieldMap.hues[leaf.field] : fieldMap.isUnread(buffer, bit) ? "var(--red)" : undefined;
	if (overlaps(lit, span)) return colour ?? "var(--muted)";
	return colour ? `color-mix(in srgb, ${colour} 21%, transparent)` : "transparent";
}

/** Paints each eighth of a cell as its bit. */
function paint(props: CellProps) {
	const { fieldMap, buffer, index, lit } = props;
	const [start, end] = [index * 8, index * 8 + 8];
	const colours = Array.from({ length: 8 }, (_, i) => colourOfBit(props, start + i));
	const stops = colours.map((colour, i) => `${colour} ${i * 12.5}% ${(i + 1) * 12.5}%`);
	const wholly = lit?.buffer === buffer && lit.start <= start && end <= lit.end;
	return {
		"data-buffer": buffer,
		"data-bit": start,
		class: classes(
			wholly ? "lit" : overlaps(lit, { buffer, start, end }) && "partly-lit",
			fieldMap.isUnread(buffer, end - 1) && "unread",
			!fieldMap.byte(buffer, index) && "zero",
		),
		style: { background: colours.every((c) => c === colours[0]) ? colours[0] : `linear-gradient(90deg, ${stops})` },
	};
}

function HexByte(props: CellProps) {
	const { fieldMap, buffer, index } = props;
	return <span {...paint(props)}>{fieldMap.detail.buffers[buffer]?.hex.slice(index * 2, index * 2 + 2)}</span>;
}

function Letter(props: CellProps) {
	const byte = props.fieldMap.byte(props.buffer, props.index);
	return (
		<span {...paint(props)}>
			{Number.isNaN(byte) ? "*" : byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "·"}
		</span>
	);
}

export function BinaryByte(props: CellProps) {
	const { fieldMap, buffer, index, lit } = props;
	const byte = fieldMap.byte(buffer, index);
	const digits = Number.isNaN(byte) ? "*".repeat(8) : byte.toString(2).padStart(8, "0");
	return (
		<span class="octet">
			{[...digits].map((digit, i) => {
				const bit = index * 8 + i;
				return (
					<span
						key={bit}
						class={classes(
							"bit",
							overlaps(lit, { buffer, start: bit, end: bit + 1 }) && "lit",
							digit !== "1" && "zero",
						)}
						data-buffer={buffer}
						data-bit={bit}
						style={{ background: colourOfBit(props, bit) }}
					>
						{digit}
					</span>
				);
			})}
		</span>
	);
}
