import type { ComponentChildren } from "preact";
import { classes } from "../shared/controls";
import { cells, flashes, markerOn, slots, startAt } from "./board";
import { type Art, drawings } from "./drawings";
import { lit, occupants, picked } from "./highlights";
import { Icon } from "./icon";
import { choiceOf, paletteOf } from "./palettes";
import { Badge, cssColor } from "./people";
import { describePlace, nameOf } from "./places";
import { type Cell, kindOf } from "./protocol";

interface CellProps {
	cell: Cell;
	class?: string;
	/** Whether Tab stops here. Arrow keys reach the other cells of its zone. */
	tabStop?: boolean;
	/** What its name should say besides its place and its mark. */
	remark?: string;
	/** What shows faintly while it is blank. */
	ghost?: Art;
	children?: ComponentChildren;
}

/** A cell of the board. It has no handlers: pointer.ts and keyboard.ts listen for all of them. */
export function CellButton({ cell, class: name, tabStop, remark, ghost, children }: CellProps) {
	const value = cells.get(cell);
	const choice = choiceOf(cell, value);
	const markers = slots.filter((slot) => isSet(markerOn(cell, slot)));
	const start = startAt(cell);
	const isStart = start !== undefined && cells.get(start[0]) === start[1];
	const label = [
		describePlace(cell),
		remark,
		choice?.label,
		isStart && "start",
		...markers.map((s) => `${nameOf(s)}'s marker`),
	]
		.filter(Boolean)
		.join(" · ");
	const art = choice?.art ?? ghost;
	const state = !choice ? "blank" : value === paletteOf(cell)?.crossed ? "crossed" : "marked";
	return (
		<button
			type="button"
			class={classes(
				"cell",
				name,
				state,
				isStart && "start",
				occupants.get(cell) && "occupied",
				lit.get(cell) && "lit",
				picked.get(cell) && "picked",
			)}
			data-cell={cell}
			data-value={value}
			tabIndex={tabStop ? 0 : -1}
			aria-label={label}
			title={label}
		>
			<span class="face">
				{art && <Icon art={art} vertical={kindOf(cell) === "vertical_door"} />}
				{children}
				{isStart && (
					<span class="flag">
						<Icon art={drawings.flag} />
					</span>
				)}
				<Badges slots={markers} says="'s marker" />
				<Pins place={cell} />
				<Flash place={cell} />
			</span>
		</button>
	);
}

const isSet = (cell: Cell | undefined) => cell !== undefined && cells.get(cell) !== 0;

export function Badges({ slots, says }: { slots: number[]; says: string }) {
	return slots.length === 0 ? null : (
		<span class="badges">
			{slots.map((slot) => (
				<Badge key={slot} slot={slot} says={says} />
			))}
		</span>
	);
}

export function Pins({ place }: { place: string }) {
	const here = [...occupants.get(place)].map(Number);
	return here.length === 0 ? null : (
		<span class="pins">
			{here.map((slot) => (
				<Badge key={slot} slot={slot} says=" is here" />
			))}
		</span>
	);
}

export function Flash({ place }: { place: string }) {
	const change = flashes.get(place);
	return change ? <i class="flash" style={{ color: cssColor(change.by.color) }} /> : null;
}
