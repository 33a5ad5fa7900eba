// How levels, dungeon maps, item boxes and overworld screens belong together.
import { computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import { stored } from "../shared/stored";
import { showError } from "../shared/toast";
import { latestMap, locations, maps, mySlot, numberAt, range } from "./board";
import { allScreens } from "./geography";
import { linkLevels } from "./linking";
import { type Cell, partsOf } from "./protocol";
import { Area, dungeons, none, OverworldIcon, rooms } from "./schema.gen";

export const dungeonWidth = 8;
export const levels = maps.map((map) => map + 1);

/** The level that a map shows, by a player's word or else as it was read from the game; 0 if unknown. */
export const levelOf = (map: number) => Math.max(numberAt("number", map), 0) || numberAt("auto_level", map);

const links = computed(() => linkLevels(maps.map(levelOf)));

/** The map of a level. It has none only if all nine maps have other numbers. */
export const mapOf = (level: number) => links.value[level - 1];

export const levelLinkedTo = (map: number) => levelOf(map) || links.value.indexOf(map) + 1;

/** Says which maps have the number of this one, if it is not alone with it. */
export function namesakeWarning(map: number): string {
	const namesakes = maps.filter((other) => levelOf(map) !== 0 && levelOf(other) === levelOf(map));
	if (namesakes.length < 2) return "";
	return `Maps ${namesakes.map((other) => other + 1).join(" and ")} are each numbered Level ${levelOf(map)}.`;
}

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

export function showLevel(level: number) {
	if (mapOf(level) === undefined) showError(`Every map has another number. Give one of them to Level ${level}.`);
	showMap(mapOf(level));
}

/** The map that a player is on, while they are in a dungeon. */
export function mapOfPlayer(slot: number): number | undefined {
	const at = locations.value[slot];
	return at?.area === Area.dungeon && at.map !== none ? at.map : undefined;
}

/** Has a player's page turn to each dungeon that they enter. */
export function followMe() {
	const myMap = computed(() => mapOfPlayer(mySlot.value));
	effect(() => showMap(myMap.value));
}

/** Has a page that only watches show the dungeon that was last entered by one player, or else marked by anyone. */
export function followOthers(mayPlay: ReadonlySignal<boolean>, slot: ReadonlySignal<number | undefined>) {
	const isMarked = (map: number) => range(rooms).some((room) => numberAt("room", map, room));
	const marked = computed(() => (latestMap.value === none ? maps.find(isMarked) : latestMap.value));
	const entered = computed(() => (slot.value === undefined ? undefined : mapOfPlayer(slot.value)));
	effect(() => {
		if (mayPlay.value || !following.value) return;
		shownMap.value = entered.value ?? marked.value ?? shownMap.peek();
	});
}
