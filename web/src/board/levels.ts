// How levels, dungeon maps, item boxes and overworld screens belong together.
import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import { stored } from "../shared/stored";
import { feed, maps, numberAt } from "./board";
import { allScreens } from "./geography";
import { type Cell, partsOf } from "./protocol";
import { dungeons, OverworldIcon } from "./schema.gen";

export const dungeonWidth = 8;
export const levels = maps.map((map) => map + 1);

/** The level that a map shows, by a player's word or else ZHelper's reading of the screen; 0 if unknown. */
export const levelOf = (map: number) => Math.max(numberAt("number", map), 0) || numberAt("auto_level", map);

/** The map of a level. Until one has its number, that is the map of the same rank, if it has no other. */
export function mapOf(level: number): number | undefined {
	return maps.find((map) => levelOf(map) === level) ?? (levelOf(level - 1) === 0 ? level - 1 : undefined);
}

export const levelLinkedTo = (map: number) => levelOf(map) || (mapOf(map + 1) === map ? map + 1 : 0);

export const mapName = (map: number) => (levelOf(map) ? `Level ${levelOf(map)}` : `Map ${map + 1}`);

const entrances = computed(() =>
	levels.map((level) => allScreens.find((screen) => numberAt("screen", screen) === OverworldIcon.level_1 + level - 1)),
);

export const entranceOf = (level: number) => entrances.value[level - 1];

// The order of the boxes is that of SetItemBox in the schema.
const levelsWithSecondBox = [1, 4, 8, 9];
export const overworldBoxes = ["Ladder spot", "Armos", "White sword cave"].map((name, i) => ({
	name,
	box: dungeons + levelsWithSecondBox.length + i,
}));
const firstHeartBox = dungeons + levelsWithSecondBox.length + overworldBoxes.length;

export function boxesOf(level: number) {
	const second = levelsWithSecondBox.indexOf(level);
	return {
		first: level - 1,
		second: second < 0 ? undefined : dungeons + second,
		heart: level < dungeons ? firstHeartBox + level - 1 : undefined,
	};
}

export function boxName(box: number): string {
	if (box < dungeons) return `Level ${box + 1} item`;
	if (box >= firstHeartBox) return `Level ${box - firstHeartBox + 1} heart spot`;
	return (
		overworldBoxes.find((spot) => spot.box === box)?.name ?? `Level ${levelsWithSecondBox[box - dungeons]} second item`
	);
}

/** The dungeon map that a cell is part of. */
export function mapHolding(cell: Cell): number | undefined {
	const [kind, first] = partsOf(cell);
	if (kind === "start") return first > 0 ? first - 1 : undefined;
	return /^(room|room_marker|\w+_door|number|color)$/.test(kind) ? first : undefined;
}

export type DungeonView = "one" | "all" | "classic";
export const dungeonView = stored<DungeonView>("board.view", "one", "sessionStorage");
export const shownMap = stored("board.map", 0, "sessionStorage");
export const shownClassicMap = stored("board.classic", 0, "sessionStorage");

/** Whether a page that only watches turns to the map that was marked last. */
const following = signal(true);

export function showMap(map: number | undefined) {
	if (map === undefined) return;
	following.value = false;
	shownMap.value = map;
	dungeonView.value = "one";
}

export function followPlayers(mayPlay: ReadonlySignal<boolean>) {
	effect(() => {
		if (mayPlay.value || !following.value) return;
		const last = feed.value.map(({ cell = "" }) => mapHolding(cell)).findLast((map) => map !== undefined);
		if (last !== undefined) shownMap.value = last;
	});
}
