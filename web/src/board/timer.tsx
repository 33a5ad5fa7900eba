import { computed, signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { classes, IconButton, Panel } from "../shared/controls";
import { cells, clockOffset, maps, numberAt, playing, range, slots } from "./board";
import { drawings } from "./drawings";
import { set } from "./edits";
import { Icon } from "./icon";
import { prizeOf } from "./items";
import { choiceIn, itemPalette } from "./palettes";
import { Badge } from "./people";
import { describePlace } from "./places";
import { cellAt } from "./protocol";
import { item_boxes } from "./schema.gen";

const tick = signal(0);
setInterval(() => tick.value++, 200);

const serverTime = () => Date.now() + clockOffset.value;

// The cell holds the time at which a running timer read zero, or minus what a stopped one reads.
const running = () => numberAt("timer") > 0;
const reading = () => (running() ? Math.max(serverTime() - numberAt("timer"), 0) : -numberAt("timer"));

export const toggleTimer = () => set("timer", running() ? -reading() : serverTime() - reading());

function clock(milliseconds: number): string {
	const seconds = Math.floor(milliseconds / 1000);
	const twoDigits = (n: number) => String(Math.floor(n) % 60).padStart(2, "0");
	return `${Math.floor(seconds / 3600)}:${twoDigits(seconds / 60)}:${twoDigits(seconds)}`;
}

const display = computed(() => {
	void tick.value;
	return clock(reading());
});

export function Timer() {
	return (
		<div class={classes("timer row", running() && "running")}>
			<span role="timer">{display}</span>
			{playing.value && (
				<>
					<IconButton
						glyph={running() ? "pause" : "play"}
						label={running() ? "Stop the timer" : "Start the timer"}
						onClick={toggleTimer}
					/>
					<IconButton
						glyph="restart"
						label="Reset the timer"
						disabled={numberAt("timer") >= 0}
						onClick={() => set("timer", 0)}
					/>
				</>
			)}
		</div>
	);
}

const pickups = computed(() => {
	const things = [
		...maps.map((index) => ({ kind: "triforce", index, art: prizeOf(index + 1), name: "" })),
		...range(item_boxes).map((index) => {
			const item = choiceIn(itemPalette, cells.get(cellAt("item", index)));
			return { kind: "box", index, art: item?.art ?? drawings.chest, name: item ? `: ${item.label}` : "" };
		}),
	];
	return things
		.flatMap(({ kind, index, art, name }) =>
			slots.map((slot) => ({
				cell: cellAt(kind, index, slot),
				time: numberAt(`${kind}_time`, index, slot),
				slot,
				art,
				name,
			})),
		)
		.filter(({ time }) => time > 0)
		.sort((a, b) => a.time - b.time);
});

export function Timeline() {
	const list = useRef<HTMLOListElement>(null);
	const count = pickups.value.length;
	useLayoutEffect(() => void list.current?.scrollTo({ left: list.current.scrollWidth }), [count]);
	return (
		<Panel title="Timeline" class="timeline">
			<ol ref={list}>
				{pickups.value.map(({ cell, time, slot, art, name }) => (
					<li key={cell}>
						<Icon art={art} label={describePlace(cell) + name} />
						<Badge slot={slot} />
						<time>{clock(time).replace(/^0:/, "")}</time>
					</li>
				))}
				{count === 0 && <li class="empty">Start the timer, and each item and triforce that you take lands here.</li>}
			</ol>
		</Panel>
	);
}
