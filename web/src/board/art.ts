// Which drawing stands for each name of the schema. A name without one is a type error.
import { type Art, circle, drawings as d } from "./drawings";
import type { Door, DungeonIcon, Item, OverworldIcon, Region } from "./schema.gen";

type ArtOf<Enum> = Record<keyof Enum, Art | undefined>;

export const levelArt = (level: number | string): Art => ({ ...d.tile, letter: String(level) });
const warp = (letter: string): Art => ({ ...d.diamond, letter });
const stair = (letter: string): Art => ({ ...d.steps, letter });
const barred = (art: Art): Art => ({ ...art, barred: true });

export const itemArt: ArtOf<typeof Item> = {
	blank: undefined,
	book: d.book,
	wood_boomerang: d.boomerang,
	bow: d.bow,
	power_bracelet: d.bracelet,
	ladder: d.ladder,
	magic_boomerang: d.magicBoomerang,
	magic_key: d.magicKey,
	raft: d.raft,
	recorder: d.recorder,
	red_candle: d.candle,
	red_ring: d.ring,
	shield: d.shield,
	silver_arrow: d.arrow,
	wand: d.wand,
	white_sword: d.sword,
	heart_container: d.heartContainer,
	disabled: d.cross,
};

export const overworldArt: ArtOf<typeof OverworldIcon> = {
	blank: undefined,
	unknown_level: levelArt("?"),
	level_1: levelArt(1),
	level_2: levelArt(2),
	level_3: levelArt(3),
	level_4: levelArt(4),
	level_5: levelArt(5),
	level_6: levelArt(6),
	level_7: levelArt(7),
	level_8: levelArt(8),
	level_9: { ...levelArt(9), hue: "red" },
	warp_1: warp("1"),
	warp_2: warp("2"),
	warp_3: warp("3"),
	warp_4: warp("4"),
	take_any: d.heartContainer,
	money_game: d.dice,
	letter_cave: d.letter,
	armos_item: d.armos,
	magic_sword_cave: { ...d.sword, hue: "pink", tag: "M" },
	white_sword_cave: { ...d.sword, tag: "W" },
	wood_sword_cave: { ...d.sword, hue: "brown" },
	pay_for_info: d.speech,
	shield_shop: d.shield,
	ring_shop: { ...d.ring, hue: "blue" },
	meat_shop: d.meat,
	key_shop: d.key,
	heart_shop: d.heart,
	candle_shop: { ...d.candle, hue: "blue" },
	book_shop: d.book,
	bomb_shop: d.bomb,
	arrow_shop: { ...d.arrow, hue: "brown" },
	potion_shop: d.potion,
	door_repair: d.door,
	unknown_secret: d.rupee,
	secret_100: { ...d.rupees, tag: "100" },
	secret_30: { ...d.rupees, tag: "30" },
	secret_10: { ...d.rupees, tag: "10" },
	cleared: d.cross,
};

export const roomArt: ArtOf<typeof DungeonIcon> = {
	blank: undefined,
	cleared: d.cross,
	unknown: d.question,
	key: d.key,
	triforce: d.triangle,
	heart_container: d.heartContainer,
	map: d.map,
	compass: d.compass,
	stair_item: { ...d.stairs, hue: "orange", fill: `${d.stairs.fill}M18.5 1.5l4.5 5-4.5 5-4.5-5z` },
	floor_item: d.chest,
	bombs: d.bomb,
	more_bombs: { ...d.bomb, tag: "+" },
	money_or_life: d.skull,
	five_rupees: { ...d.rupees, tag: "5" },
	ten_rupees: { ...d.rupees, tag: "10" },
	grumble: d.meat,
	gannon: d.horns,
	gannon_roar: { ...d.roar, hue: "red", tag: "G" },
	zelda: d.crown,
	boss_roar: d.roar,
	ladder_block: barred(d.ladder),
	recorder_block: barred(d.recorder),
	bow_block: barred(d.bow),
	sword_block: barred(d.sword),
	stair_1: stair("1"),
	stair_2: stair("2"),
	stair_3: stair("3"),
	stair_4: stair("4"),
	stair_5: stair("5"),
	stair_6: stair("6"),
	stair_7: stair("7"),
	stair_8: stair("8"),
	stair_9: stair("9"),
	unknown_stair: stair("?"),
};

export const doorArt: ArtOf<typeof Door> = {
	unknown: undefined,
	wall: { hue: "red", turns: true, line: "M12 2v20" },
	passage: { hue: "steel", turns: true, fill: "M-24 8.5h72v7h-72z" },
	shutter: { hue: "teal", turns: true, fill: "M-24 8.5H5.5v7H-24zM18.5 8.5H48v7H18.5z", line: "M9 4v16m6-16v16" },
	shutter_forward: { hue: "teal", turns: true, fill: "M1 8.5h9V3l13 9-13 9v-5.5H1z" },
	shutter_backward: { hue: "teal", turns: true, fill: "M23 8.5h-9V3L1 12l13 9v-5.5h9z" },
	walkthrough: { hue: "violet", turns: true, fill: [3.5, 12, 20.5].map((x) => circle(x, 12, 3)).join("") },
	no_walkthrough: { hue: "red", line: "m5.5 5.5 13 13m0-13-13 13" },
	walkthrough_forward: { hue: "violet", turns: true, line: "m4 5 7 7-7 7m9-14 7 7-7 7" },
	walkthrough_backward: { hue: "violet", turns: true, line: "m20 5-7 7 7 7M11 5l-7 7 7 7" },
	key: {
		hue: "gold",
		fill: `${circle(12, 12, 10.5)}M12 5.5a3.5 3.5 0 0 0-1.6 6.6L9 18h6l-1.4-5.9A3.5 3.5 0 0 0 12 5.5z`,
	},
	bombable: {
		hue: "blue",
		fill: `m12 .5 2.8 5.2 5.4-1.9-1.9 5.4 5.2 2.8-5.2 2.8 1.9 5.4-5.4-1.9L12 23.5l-2.8-5.2-5.4 1.9 1.9-5.4L.5 12l5.2-2.8-1.9-5.4 5.4 1.9z${circle(12, 12, 3)}`,
	},
};

export const regionArt: ArtOf<typeof Region> = {
	unknown: undefined,
	coast: { hue: "teal", line: "M2.5 8.5q3.2-4 6.3 0t6.4 0 6.3 0M2.5 16q3.2-4 6.3 0t6.4 0 6.3 0" },
	death_mountain: { hue: "red", fill: "M1 21 9.5 3l5.2 10.5L17.5 9 23 21zM9.5 7.5 7.2 12.3l2.3-1.3 2.3 1.3z" },
	desert: { hue: "gold", line: "M12 3v18M5.5 8v3a3 3 0 0 0 3 3H12m6.5-8v2.5a3 3 0 0 1-3 3H12M7 21h10" },
	forest: { hue: "green", fill: "M12 1.5 18.5 10H16l5 8h-7.5v4.5h-3V18H3l5-8H5.5z" },
	graveyard: { hue: "violet", fill: "M5 19V9a7 7 0 0 1 14 0v10h2.5v3h-19v-3zM8.5 9v1.8h7V9zm0 4v1.8h7V13z" },
	lost_hills: { hue: "pink", fill: "M1 20C3 6 10 4 13.5 13 17 7.5 21.5 11 23 20z" },
	lake: { hue: "blue", fill: "M12 1.5c5 6 7.5 9.5 7.5 13.3a7.5 7.5 0 0 1-15 0C4.5 11 7 7.5 12 1.5z" },
	river: { hue: "teal", line: "M9 2.5q-5 4.7 0 9.5t0 9.5M16 2.5q-5 4.7 0 9.5t0 9.5" },
	near_start: { ...d.flag, hue: "steel" },
	dead_woods: { hue: "orange", line: "M12 21.5V3M12 15 5 9V5M12 11l6.5-4V3.5M12 17.5l7-4M7.5 21.5h9" },
};

/** By the names that world/extras.go allows. */
export const blockerArt = {
	bow: d.bow,
	recorder: d.recorder,
	ladder: d.ladder,
	key: d.key,
	bombs: d.bomb,
	meat: d.meat,
	rupees: d.rupee,
	combat: d.sword,
};
