import { computed } from "@preact/signals";
import { classes, Panel } from "../shared/controls";
import { aidsAllowed, numberAt } from "./board";
import { CellButton } from "./cell";
import { allScreens, columns, isBarren, regionOf } from "./geography";
import { Grid, ZoomButton } from "./grid";
import { dungeonView, entranceOf, levelLinkedTo, levels, shownMap } from "./levels";
import { choiceIn, hintPalette } from "./palettes";
import { cellAt } from "./protocol";
import { OverworldIcon, screens } from "./schema.gen";

const isOpen = (screen: number) => numberAt("screen", screen) === OverworldIcon.blank && !isBarren(screen);

const screensLeft = computed(() => allScreens.filter(isOpen).length);
const shownEntrance = computed(() => dungeonView.value === "one" && entranceOf(levelLinkedTo(shownMap.value)));

/** For each screen, the levels that a hint places in its region and that nobody has found. */
const hintedLevels = allScreens.map((screen) =>
	computed(() =>
		levels
			.filter((level) => numberAt("hint", level - 1) === regionOf(screen) && entranceOf(level) === undefined)
			.filter(() => aidsAllowed() && isOpen(screen))
			.join(" "),
	),
);

export function Overworld() {
	return (
		<Panel title="Overworld" class="overworld" aside={<Aside />}>
			<Grid class="wide" columns={columns}>
				{allScreens.map((screen) => (
					<Screen key={screen} screen={screen} />
				))}
			</Grid>
		</Panel>
	);
}

function Aside() {
	return (
		<>
			{aidsAllowed() && (
				<p class="screens-left muted">
					<b>{screensLeft.value}</b> screens left
				</p>
			)}
			<ZoomButton />
		</>
	);
}

function Screen({ screen }: { screen: number }) {
	const region = choiceIn(hintPalette, regionOf(screen));
	const borders = (other: number) => other < screens && regionOf(other) !== region?.value;
	const hinted = hintedLevels[screen]?.value;
	const barren = isBarren(screen);
	return (
		<CellButton
			cell={cellAt("screen", screen)}
			tabStop={screen === 0}
			remark={[region?.label, barren && "never an entrance", hinted && `may hold level ${hinted}`]
				.filter(Boolean)
				.join(", ")}
			class={classes(
				"screen",
				region?.id.replace("hint.", ""),
				barren && "barren",
				(screen + 1) % columns !== 0 && borders(screen + 1) && "edge-right",
				borders(screen + columns) && "edge-below",
				shownEntrance.value === screen && "shown",
			)}
		>
			{hinted && <span class="suspects">{hinted}?</span>}
		</CellButton>
	);
}
