import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { classes } from "../shared/controls";
import { Glyph } from "../shared/glyph";
import type { Field } from "./api";
import type { FieldMap } from "./field-map";
import { clamp, glyphs, offset, plural } from "./format";
import { Scroller, topToShow, useViewport } from "./scroller";

/** A field with more children starts folded. */
const manyChildren = 40;

/** A path alone is not enough, since a tag may have the name of a field. */
const keyOf = ({ path, type }: Field) => `${path} ${type}`;

interface TreeProps {
	fieldMap: FieldMap;
	drawValue?: (field: Field) => ComponentChildren;
}

export function Tree({ fieldMap, drawValue = (field) => <Value field={field} /> }: TreeProps) {
	const { fields, childCounts, detail, hovered, pinned, spot } = fieldMap;
	const viewport = useViewport();
	// By path, so that it holds from one message to the next.
	const folds = useSignal(new Map<string, boolean>());
	const isFolded = (i: number) => folds.value.get(fields[i]?.path ?? "") ?? (childCounts[i] ?? 0) > manyChildren;
	const fold = (i: number, folded: boolean) => (folds.value = new Map(folds.value).set(fields[i]?.path ?? "", folded));

	/** The row of each field that has one. */
	const rowOf = useMemo(() => {
		const rows = new Map<number, number>();
		fields.forEach(({ parent }, i) => {
			if (parent < 0 || (rows.has(parent) && !isFolded(parent))) rows.set(i, rows.size);
		});
		return rows;
	}, [fieldMap, folds.value]);
	const shown = useMemo(() => [...rowOf.keys()], [rowOf]);
	const lit = fieldMap.ancestry(spot.value?.field).find((i) => rowOf.has(i));

	/** The values from before a proxy changed the message. */
	const before = useMemo(
		() => detail.before && new Map(detail.before.fields.map((field) => [keyOf(field), field.value])),
		[fieldMap],
	);

	const bringIntoView = (row: number) => (viewport.top.value = topToShow(row, viewport.top.value, viewport.page.value));
	useEffect(() => {
		if (lit !== undefined && (hovered.value?.place || !hovered.value)) bringIntoView(rowOf.get(lit) ?? 0);
	}, [lit]);
	useEffect(() => {
		if (pinned.value?.place) for (const i of fieldMap.ancestry(pinned.value.field).slice(1)) fold(i, false);
	}, [pinned.value]);
	useEffect(() => {
		if (detail.failure && viewport.page.value > 0) bringIntoView(shown.length);
	}, [fieldMap, viewport.page.value > 0]);

	const onKeyDown = (event: KeyboardEvent) => {
		const at = pinned.value?.field;
		const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
		if (by) pinned.value = { field: shown[clamp((rowOf.get(at ?? -1) ?? -1) + by, 0, shown.length - 1)] };
		else if (at !== undefined && (event.key === "ArrowLeft" || event.key === "ArrowRight"))
			fold(at, event.key === "ArrowLeft");
		else if (event.key === "Escape") pinned.value = undefined;
		else return;
		hovered.value = undefined;
		event.preventDefault();
	};

	/** Only the rows in view exist, so Tab needs those beyond its box brought there first. */
	const makeRoomForTab = (event: KeyboardEvent, row: number) => {
		if (event.key !== "Tab") return;
		const reach = Math.floor(viewport.page.value / 2);
		bringIntoView(clamp(row + (event.shiftKey ? -reach : reach), 0, shown.length - 1));
	};

	const drawField = (i: number, field: Field) => (
		<div
			key={i}
			id={`field-${i}`}
			class={classes("field", i === lit && "lit")}
			role="treeitem"
			tabIndex={-1}
			aria-level={(fieldMap.depths[i] ?? 0) + 1}
			aria-expanded={childCounts[i] ? !isFolded(i) : undefined}
			aria-selected={i === pinned.value?.field}
			data-path={field.path}
			style={{ "--depth": fieldMap.depths[i], "--hue": fieldMap.hues[i] ?? "var(--line-strong)" }}
			onKeyDownCapture={(event) => makeRoomForTab(event, rowOf.get(i) ?? 0)}
			onMouseEnter={() => (hovered.value = { field: i })}
			onMouseDown={(event) => {
				if ((event.target as Element).closest(".fold")) fold(i, !isFolded(i));
				else fieldMap.pin({ field: i });
			}}
		>
			<span class="offset">{field.start >= 0 && `${field.buffer ? "+" : ""}${offset(field.start)}`}</span>
			<span class="name">
				{childCounts[i] ? (
					<span class="fold">
						<Glyph name={glyphs.fold} />
					</span>
				) : (
					<span class={classes("swatch", !fieldMap.hues[i] && "hollow")} />
				)}
				<span class="truncate">{field.name}</span>
			</span>
			<span class="rest truncate">
				{drawValue(field)}
				{before && before.get(keyOf(field)) !== field.value && (
					<span class="was">{before.has(keyOf(field)) ? `was ${before.get(keyOf(field))}` : "new"}</span>
				)}
				{field.mark ? <span class="warning">{field.mark}</span> : <span class="doc">{field.doc}</span>}
			</span>
			<span class="type truncate">{field.type}</span>
		</div>
	);

	const endings = [
		detail.left_out && (
			<div key="left out" class="ending muted">
				{plural(detail.left_out, "more field")}: copy the message as JSON to see them
			</div>
		),
		detail.failure && (
			<div key="failure" class="field stopped" title={detail.failure.cause}>
				<span class="offset">{offset(detail.failure.bit)}</span>
				<span class="name">
					<Glyph name="alert" />
					<span class="truncate">{detail.failure.path || "message"}</span>
				</span>
				<span class="rest truncate">{detail.failure.cause}</span>
			</div>
		),
	].filter(Boolean);

	return (
		<Scroller
			end={shown.length + endings.length}
			viewport={viewport}
			row={(row) => {
				const i = shown[row];
				return i === undefined ? endings[row - shown.length] : drawField(i, fields[i] as Field);
			}}
			attributes={{
				class: "tree",
				role: "tree",
				tabIndex: 0,
				"aria-label": "Fields",
				"aria-activedescendant": `field-${pinned.value?.field}`,
				onKeyDown,
				onMouseLeave: () => (hovered.value = undefined),
			}}
		/>
	);
}

export function Value({ field }: { field: Field }) {
	return (
		<>
			{field.value && (
				<span class="value" data-style={field.style}>
					{field.value}
				</span>
			)}
			{field.label && (
				<span class="value" data-style="text">
					{field.label}
				</span>
			)}
			{field.default && <span class="muted">default</span>}
		</>
	);
}
