// What each kind of cell can hold: its choices, their names, their groups in the picker and their first hotkeys.
import { blockerArt, doorArt, itemArt, levelArt, overworldArt, regionArt, roomArt } from "./art";
import { maps } from "./board";
import { type Art, drawings } from "./drawings";
import { type Cell, kindOf, type Value } from "./protocol";
import { Door, DungeonIcon, Item, OverworldIcon, Region } from "./schema.gen";

export interface Choice {
	/** Unique among all palettes, as the key of its hotkey. */
	id: string;
	value: Value;
	label: string;
	art?: Art;
	group: string;
	key: string;
}

export interface Palette {
	title: string;
	/** In the order of the picker and the wheel, without the blank. */
	choices: Choice[];
	blank: Value;
	/** What a right click sets. */
	crossed: Value;
}

const labels: Record<string, string> = {
	"screen.unknown_level": "Some level",
	"screen.unknown_secret": "Some rupees",
	"screen.secret_100": "100 rupees",
	"screen.secret_30": "30 rupees",
	"screen.secret_10": "10 rupees",
	"room.unknown_stair": "Some stair",
	"room.grumble": "Hungry Goriya",
	"item.disabled": "Nothing here",
	"door.wall": "Bombed, solid",
	"door.no_walkthrough": "Pushed, solid",
	"door.key": "Locked",
	"door.shutter_forward": "Shutter, right or down",
	"door.shutter_backward": "Shutter, left or up",
	"door.walkthrough": "False wall",
	"door.walkthrough_forward": "False wall, right or down",
	"door.walkthrough_backward": "False wall, left or up",
	"hint.death_mountain": "Death Mountain",
};

const labelOf = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

interface Source<Name extends string> {
	values: Record<Name, Value>;
	art: Record<Name, Art | undefined>;
	/** A name joins the first group whose pattern it fits. */
	groups?: Record<string, RegExp>;
	/** A name that ends in a digit has that for its key, unless it is here. */
	keys?: Partial<Record<Name, string>>;
}

function choicesOf<Name extends string>(
	id: string,
	{ values, art, groups = { "": /./ }, keys }: Source<Name>,
): Choice[] {
	const titles = Object.keys(groups);
	return (Object.keys(art) as Name[])
		.filter((name) => art[name])
		.map((name) => ({
			id: `${id}.${name}`,
			value: values[name],
			label: labels[`${id}.${name}`] ?? labelOf(name),
			art: art[name],
			group: titles.find((title) => groups[title]?.test(name)) ?? "",
			key: keys?.[name] ?? /_(\d)$/.exec(name)?.[1] ?? "",
		}))
		.sort((a, b) => titles.indexOf(a.group) - titles.indexOf(b.group));
}

export const screenPalette: Palette = {
	title: "Overworld",
	blank: OverworldIcon.blank,
	crossed: OverworldIcon.cleared,
	choices: choicesOf("screen", {
		values: OverworldIcon,
		art: overworldArt,
		groups: { Levels: /level/, Shops: /shop/, "Roads and rupees": /warp|secret|money|repair/, Caves: /./ },
		// biome-ignore format: a table.
		keys: {
			unknown_level: "0", warp_1: "Q", warp_2: "W", warp_3: "E", warp_4: "R", cleared: "X",
			arrow_shop: "A", bomb_shop: "B", candle_shop: "C", key_shop: "K", meat_shop: "F", ring_shop: "I",
			potion_shop: "P", shield_shop: "Shift+S", heart_shop: "Shift+H", book_shop: "Shift+B",
			take_any: "H", money_game: "G", letter_cave: "L", armos_item: "Shift+A", pay_for_info: "N", door_repair: "D",
			wood_sword_cave: "O", white_sword_cave: "Shift+W", magic_sword_cave: "Shift+M",
			unknown_secret: "U", secret_10: "Z", secret_30: "V", secret_100: "Y",
		},
	}),
};

export const roomPalette: Palette = {
	title: "Rooms",
	blank: DungeonIcon.blank,
	crossed: DungeonIcon.cleared,
	choices: choicesOf("room", {
		values: DungeonIcon,
		art: roomArt,
		groups: {
			Contents: /^(cleared|unknown|key|triforce|heart_container|map|compass|bombs)$|_item|rupees/,
			Stairs: /stair/,
			"Who is there": /^(?!.*_block)/,
			Blocks: /./,
		},
		// biome-ignore format: a table.
		keys: {
			cleared: "X", unknown: "U", key: "K", triforce: "T", heart_container: "H", map: "A", compass: "C",
			stair_item: "I", floor_item: "F", bombs: "B", five_rupees: "V", ten_rupees: "Shift+V", unknown_stair: "0",
			more_bombs: "Shift+B", money_or_life: "O", grumble: "N", gannon: "G", gannon_roar: "Shift+G", zelda: "Z",
			boss_roar: "Q", ladder_block: "L", recorder_block: "R", bow_block: "W", sword_block: "D",
		},
	}),
};

export const doorPalette: Palette = {
	title: "Doors",
	blank: Door.unknown,
	crossed: Door.wall,
	choices: choicesOf("door", {
		values: Door,
		art: doorArt,
		groups: { Doors: /passage|key|shutter/, Walls: /./ },
		// biome-ignore format: a table.
		keys: {
			passage: "O", key: "K", shutter: "T", shutter_forward: "R", shutter_backward: "L", wall: "X", bombable: "B",
			walkthrough: "W", walkthrough_forward: "Shift+R", walkthrough_backward: "Shift+L", no_walkthrough: "N",
		},
	}),
};

export const itemPalette: Palette = {
	title: "Items",
	blank: Item.blank,
	crossed: Item.disabled,
	choices: choicesOf("item", {
		values: Item,
		art: itemArt,
		// biome-ignore format: a table.
		keys: {
			book: "O", wood_boomerang: "G", magic_boomerang: "Shift+G", bow: "B", power_bracelet: "P", ladder: "L",
			magic_key: "K", raft: "R", recorder: "F", red_candle: "C", red_ring: "I", shield: "D", silver_arrow: "A",
			wand: "N", white_sword: "W", heart_container: "H", disabled: "X",
		},
	}),
};

export const hintPalette: Palette = {
	title: "Hints",
	blank: Region.unknown,
	crossed: Region.unknown,
	choices: choicesOf("hint", {
		values: Region,
		art: regionArt,
		// biome-ignore format: a table.
		keys: {
			coast: "C", death_mountain: "T", desert: "D", forest: "F", graveyard: "G", lost_hills: "H", lake: "L",
			river: "R", near_start: "N", dead_woods: "W",
		},
	}),
};

export const blockerPalette: Palette = {
	title: "Blockers",
	blank: 0,
	crossed: 0,
	choices: choicesOf<string>("blocker", {
		values: Object.fromEntries(Object.keys(blockerArt).map((name) => [name, name])),
		art: blockerArt,
		keys: { bow: "W", recorder: "R", ladder: "L", key: "K", bombs: "B", meat: "F", rupees: "U", combat: "C" },
	}),
};

const unknownNumber = -1;

const numberPalette: Palette = {
	title: "Level numbers",
	blank: unknownNumber,
	crossed: unknownNumber,
	choices: maps
		.map((map) => map + 1)
		.map((n) => ({ id: `number.${n}`, value: n, label: `Level ${n}`, art: levelArt(n), group: "", key: `${n}` })),
};

const triforcePalette: Palette = {
	title: "Triforce",
	blank: 0,
	crossed: 1,
	choices: [{ id: "triforce.taken", value: 1, label: "Taken", art: drawings.triangle, group: "", key: "T" }],
};

const byKind: Record<string, Palette> = {
	screen: screenPalette,
	room: roomPalette,
	classic: roomPalette,
	horizontal_door: doorPalette,
	vertical_door: doorPalette,
	item: itemPalette,
	hint: hintPalette,
	blocker: blockerPalette,
	number: numberPalette,
	triforce: triforcePalette,
};

export const palettes = [...new Set(Object.values(byKind))];

export const paletteOf = (cell: Cell): Palette | undefined => byKind[kindOf(cell)];

export const choiceIn = (palette: Palette | undefined, value: Value) =>
	palette?.choices.find((choice) => choice.value === value);

export const choiceOf = (cell: Cell, value: Value) => choiceIn(paletteOf(cell), value);

export function groupsOf({ choices }: Palette): [title: string, choices: Choice[]][] {
	const titles = new Set(choices.map((choice) => choice.group));
	return [...titles].map((title) => [title, choices.filter((choice) => choice.group === title)]);
}

/** The level whose entrance an overworld icon is, or 0. */
export function levelShownBy(icon: Value): number {
	const number = Number(icon);
	return number >= OverworldIcon.level_1 && number <= OverworldIcon.level_9 ? number - OverworldIcon.level_1 + 1 : 0;
}

export const isNumberedStair = (icon: Value) =>
	Number(icon) >= DungeonIcon.stair_9 && Number(icon) <= DungeonIcon.stair_1;
