import { computed, useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button, Panel } from "../shared/controls";
import { Dialog } from "../shared/dialog";
import { cells, maps, numberAt, playing, range, slots } from "./board";
import { formatTime, parseTime } from "./clock";
import { closeDialog, openDialog } from "./dialogs";
import { drawings } from "./drawings";
import { set } from "./edits";
import { Icon } from "./icon";
import { prizeOf } from "./items";
import { choiceIn, itemPalette } from "./palettes";
import { Badge } from "./people";
import { describePlace, nameOf } from "./places";
import { type Cell, cellAt } from "./protocol";
import { item_boxes } from "./schema.gen";

/** What players have taken, in order. Once the timer has run, that includes what was taken before, with no time. */
const pickups = computed(() => {
	const things = [
		...maps.map((index) => ({ kind: "triforce", index, taken: 1, art: prizeOf(index + 1), name: "" })),
		...range(item_boxes).map((index) => {
			const item = choiceIn(itemPalette, cells.get(cellAt("item", index)));
			return {
				kind: "box",
				index,
				taken: "have",
				art: item?.art ?? drawings.chest,
				name: item ? `: ${item.label}` : "",
			};
		}),
	];
	return things
		.flatMap(({ kind, index, taken, art, name }) =>
			slots
				.filter((slot) => cells.get(cellAt(kind, index, slot)) === taken)
				.map((slot) => ({
					timeCell: cellAt(`${kind}_time`, index, slot),
					time: numberAt(`${kind}_time`, index, slot),
					label: describePlace(cellAt(kind, index, slot)) + name,
					slot,
					art,
				})),
		)
		.filter(({ time }) => time > 0 || numberAt("timer") !== 0)
		.sort((a, b) => a.time - b.time);
});

export function Timeline() {
	const list = useRef<HTMLOListElement>(null);
	const count = pickups.value.length;
	useLayoutEffect(() => void list.current?.scrollTo({ left: list.current.scrollWidth }), [count]);
	return (
		<Panel title="Timeline" class="timeline">
			<ol ref={list} data-zone>
				{pickups.value.map(({ timeCell, time, slot, art, label }, i) => (
					<li key={timeCell}>
						<button
							type="button"
							title={playing.value ? "Correct the time" : undefined}
							disabled={!playing.value}
							tabIndex={i === count - 1 ? 0 : -1}
							onClick={() => openDialog(<TimeDialog cell={timeCell} title={`${nameOf(slot)} · ${label}`} />)}
						>
							<Icon art={art} label={label} />
							<Badge slot={slot} />
							<time>{time > 0 ? formatTime(time).replace(/^0:/, "") : "no time"}</time>
						</button>
					</li>
				))}
				{count === 0 && <li class="empty">Start the timer, and each item and triforce that you take lands here.</li>}
			</ol>
		</Panel>
	);
}

function TimeDialog({ cell, title }: { cell: Cell; title: string }) {
	const text = useSignal(formatTime(Number(cells.get(cell))));
	const time = parseTime(text.value);
	const save = (event: Event) => {
		event.preventDefault();
		if (time === undefined) return;
		set(cell, time);
		closeDialog();
	};
	return (
		<Dialog title={title} onClose={closeDialog} onOpen={(dialog) => dialog.querySelector("input")?.select()}>
			<form class="stack" onSubmit={save}>
				<label class="field">
					<span class="caption">Taken at</span>
					<input
						class="input"
						name="time"
						autocomplete="off"
						value={text.value}
						onInput={(event) => (text.value = event.currentTarget.value)}
					/>
					<small class={time === undefined ? "red" : "muted"}>What the timer read, such as 12:05 or 1:02:30.</small>
				</label>
				<footer>
					<Button onClick={closeDialog}>Cancel</Button>
					<Button tone="primary" submit disabled={time === undefined}>
						Save
					</Button>
				</footer>
			</form>
		</Dialog>
	);
}
