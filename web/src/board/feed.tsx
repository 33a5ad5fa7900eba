import { signal } from "@preact/signals";
import { Component } from "preact";
import { Panel } from "../shared/controls";
import { feed, players, slots } from "./board";
import { Icon } from "./icon";
import { choiceOf } from "./palettes";
import { Badge } from "./people";
import { describePlace, describeValue } from "./places";
import type { Change } from "./protocol";

const describeEvent = ({ event, value }: Change) =>
	event &&
	{
		reset: "Reset the board",
		import: "Imported a board",
		restore: "Brought back the old board",
		remove: `Removed ${value}`,
	}[event];

const timeOfDay = new Intl.DateTimeFormat([], { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

// Moving every line down costs more than drawing a mark. So the feed waits, and takes several changes at once.
const lag = 250;
const shown = signal<Change[]>([]);
let due = false;
feed.subscribe(() => {
	if (due) return;
	due = true;
	setTimeout(() => {
		due = false;
		shown.value = feed.value;
	}, lag);
});

export function Feed() {
	return (
		<Panel title="Activity" class="feed">
			<div class="window">
				<ol>
					{shown.value.toReversed().map((change) => (
						<Line key={change} change={change} />
					))}
					{shown.value.length === 0 && <li class="empty">Each mark shows here, with who made it.</li>}
				</ol>
			</div>
		</Panel>
	);
}

/** A line is drawn once, and not again for each that follows it. */
class Line extends Component<{ change: Change }> {
	shouldComponentUpdate = () => false;

	render({ change }: { change: Change }) {
		const { by, time, event, cell = "", value } = change;
		const art = choiceOf(cell, value)?.art;
		const [what, where] = event ? [describeEvent(change), ""] : [describeValue(change), describePlace(cell)];
		return (
			<li title={`${by.name}: ${what}${where && ` · ${where}`}`}>
				<Badge slot={slots.findIndex((slot) => players.value[slot]?.name === by.name)} who={by} />
				<span class="picture">{art && <Icon art={art} vertical={cell.startsWith("vertical")} />}</span>
				<span class="truncate">
					{what} <span class="muted">{where && `· ${where}`}</span>
				</span>
				<time class="muted">{timeOfDay.format(time)}</time>
			</li>
		);
	}
}
