import { computed, signal } from "@preact/signals";
import { classes, IconButton } from "../shared/controls";
import { numberAt, playing, serverTime } from "./board";
import { formatTime, isRunning, readingOf, toggled } from "./clock";
import { set } from "./edits";

const tick = signal(0);
setInterval(() => tick.value++, 200);

export const toggleTimer = () => set("timer", toggled(numberAt("timer"), serverTime()));

const display = computed(() => {
	void tick.value;
	return formatTime(readingOf(numberAt("timer"), serverTime()));
});

export function Timer() {
	const running = isRunning(numberAt("timer"));
	return (
		<div class={classes("timer row", running && "running")}>
			<span role="timer">{display}</span>
			{playing.value && (
				<>
					<IconButton
						glyph={running ? "pause" : "play"}
						label={running ? "Stop the timer" : "Start the timer"}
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
