// The overworld's terrain. The tables are facts of the game, as listed by Z-Tracker (brianmcn/Zelda1RandoTools).
import { cells } from "./board";
import { Region, screens } from "./schema.gen";

export const columns = 16;

// biome-ignore format: a row of the map on each line.
const terrain = [
	// region            never in quest 1    never in quest 2
	["MMMMMMMMMMLHHHCC", "X.X...X.XX......", ".....X..X..X...."],
	["MMMMMMMRRRRHHHCC", ".X...X.XXX.X....", ".......X........"],
	["GGGGGGLRDDDDDCCC", "X........XXX..X.", ".X.....X..X.X.X."],
	["GGGGLLLLLLDDFFCC", "XXX..XX.XXXX..XX", ".XX..XX.XX.X..XX"],
	["GGLLLLLLLDDDFFFC", "XX.X........X..X", "XXXX...X....X..X"],
	["GWWWLLLSSLLFFFFC", "X.XXXX.XXXX.XX.X", "X.X.XX.X.XX.XX.X"],
	["GWWWWRSSSLLFFFFC", "XX...X...X..X.X.", ".XX..X.X.X.X.X.."],
	["WWWWWRSSSSSCCCCC", "..XX......X...XX", ".X.X......XX..XX"],
];

const regions: Record<string, number> = {
	C: Region.coast,
	M: Region.death_mountain,
	D: Region.desert,
	F: Region.forest,
	G: Region.graveyard,
	H: Region.lost_hills,
	L: Region.lake,
	R: Region.river,
	S: Region.near_start,
	W: Region.dead_woods,
};

export const allScreens = Array.from({ length: screens }, (_, screen) => screen);

/** A mirrored game flips the terrain. Marks keep their places, which are those of the game's own minimap. */
function letter(table: number, screen: number): string {
	const column = cells.get("mirrored") ? columns - 1 - (screen % columns) : screen % columns;
	return terrain[Math.floor(screen / columns)]?.[table]?.[column] ?? "";
}

export const regionOf = (screen: number) => regions[letter(0, screen)] ?? Region.unknown;

/** Whether a screen never holds an entrance, in the board's quest. */
export function isBarren(screen: number): boolean {
	const quest = cells.get("quest");
	const tables = quest === "mixed" ? [1, 2] : quest === "second" ? [2] : [1];
	return tables.every((table) => letter(table, screen) === "X");
}

export const rowName = (row: number) => String.fromCharCode(65 + row);

/** Names a cell of a grid by its row's letter and its column's number. */
export const coordinate = (index: number, width = columns) =>
	rowName(Math.floor(index / width)) + ((index % width) + 1);
