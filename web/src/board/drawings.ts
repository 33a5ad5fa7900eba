// The icon family: flat shapes on a grid of 24 by 24, in one hue each. No two icons of a palette differ by hue alone.

export type Hue =
	"gold" | "orange" | "red" | "pink" | "violet" | "blue" | "teal" | "green" | "brown" | "steel" | "muted";

export interface Art {
	hue: Hue;
	/** A filled path. Where it overlaps itself, it has a hole. */
	fill?: string;
	/** A stroked path. */
	line?: string;
	/** A character cut out of the middle. */
	letter?: string;
	/** How far from the left that character is, if the shape is lopsided. */
	letterAt?: number;
	/** A few characters in the lower right corner. */
	tag?: string;
	/** Adds the sign for "no way on without this". */
	barred?: boolean;
	/** It is drawn for a horizontal door, and is turned for a vertical one. */
	turns?: boolean;
}

export const circle = (x: number, y: number, r: number) =>
	`M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;

const sparkle = (x: number, y: number) => `M${x} ${y - 4.5}l1.3 3.2 3.2 1.3-3.2 1.3-1.3 3.2-1.3-3.2-3.2-1.3 3.2-1.3z`;

const boomerang = "M4 3h12a5 5 0 0 1 5 5v12a2.2 2.2 0 0 1-4.2.6L15 11a2.5 2.5 0 0 0-2-2L3.4 7.2A2.2 2.2 0 0 1 4 3z";
const key = (x: number) =>
	`M${x} 1.5a5.5 5.5 0 0 0-1.6 10.8v10.2h6.8v-2.8h-3.6v-1.5h2.6v-2.7h-2.6v-3.2a5.5 5.5 0 0 0-1.6-10.8z${circle(x, 7, 2.2)}`;
const heart = "M12 21.5C5 16 2 12.5 2 8.5a5.3 5.3 0 0 1 10-2.4 5.3 5.3 0 0 1 10 2.4c0 4-3 7.5-10 13z";
const rupee = (x: number) => `M${x} 1.5l6.5 5.5v10l-6.5 5.5-6.5-5.5v-10zm0 4-3.3 2.9v7.2l1.6 1.4V9.2l1.7-1.5z`;
const waves = "M17 8.5a5 5 0 0 1 0 7M19.5 5a10 10 0 0 1 0 14";

export const drawings = {
	armos: { hue: "orange", fill: "M12 1.5c5 0 8 3.5 8 8V22H4V9.5c0-4.5 3-8 8-8zM7 9v3h3.7v7h2.6v-7H17V9z" },
	arrow: { hue: "steel", fill: "M22 2l-2.5 9.5-7-7z", line: "M17 7 4 20M3 16h5v5M6.5 12.5v5h5" },
	bomb: {
		hue: "blue",
		fill: `${circle(10.5, 14.5, 8)}${circle(7.5, 12, 1.7)}${sparkle(19, 4.8)}`,
		line: "m14.5 9.5 2.5-2.7",
	},
	book: {
		hue: "red",
		fill: "M6 2h14v16H7.5a1.2 1.2 0 0 0 0 2.4H20V22H7a3 3 0 0 1-3-3V4a2 2 0 0 1 2-2zM12 5.5 8.5 10l3.5 4.5 3.5-4.5z",
	},
	boomerang: { hue: "brown", fill: boomerang },
	bow: { hue: "brown", line: "M7 2.5c12 3 12 16 0 19zM2.5 12h19m-3-3 3 3-3 3" },
	bracelet: {
		hue: "orange",
		fill: `M1.5 10.5C1.5 3 22.5 3 22.5 10.5v3c0 8-21 8-21 0zM5 10.2c0 3.2 14 3.2 14 0s-14-3.2-14 0z${circle(12, 16.2, 1.5)}${circle(6.5, 15, 1.1)}${circle(17.5, 15, 1.1)}`,
	},
	candle: {
		hue: "red",
		fill: "M12 1c2.2 2.5 3.2 4 3.2 5.4a3.2 3.2 0 0 1-6.4 0C8.8 5 9.8 3.5 12 1zM8.5 11h7v8.5H20v3H4v-3h4.5z",
	},
	chest: {
		hue: "orange",
		fill: "M2.5 10V8.5A4.5 4.5 0 0 1 7 4h10a4.5 4.5 0 0 1 4.5 4.5V10zM2.5 12h6.5v4h6v-4h6.5v8.5h-19zM10.7 11h2.6v3.3h-2.6z",
	},
	compass: { hue: "teal", line: circle(12, 12, 9.3), fill: "M16.8 7.2 14.2 14.2 7.2 16.8 9.8 9.8z" },
	cross: { hue: "muted", line: "m8.5 8.5 7 7m0-7-7 7" },
	crown: { hue: "pink", fill: "M2 5.5 7.5 11 12 3l4.5 8L22 5.5 20 17H4zM4 18.7h16V21H4z" },
	dice: {
		hue: "pink",
		fill: `M7 3h10a4 4 0 0 1 4 4v10a4 4 0 0 1-4 4H7a4 4 0 0 1-4-4V7a4 4 0 0 1 4-4z${circle(7.8, 7.8, 1.8)}${circle(12, 12, 1.8)}${circle(16.2, 16.2, 1.8)}`,
	},
	door: {
		hue: "brown",
		fill: `M5 22V9a7 7 0 0 1 14 0v13z${circle(15.3, 14, 1.4)}M11 4.5 8.3 10l2.2 2-2 6 4.2-6.5L10.7 9.5z`,
	},
	flag: { hue: "green", line: "M5.5 3v18.5", fill: "M5.5 2.5 21 8.3 5.5 14z" },
	heart: { hue: "red", fill: heart },
	heartContainer: {
		hue: "red",
		line: "M12 20.7C5.5 15.6 2.7 12.3 2.7 8.6a4.9 4.9 0 0 1 9.3-2.2 4.9 4.9 0 0 1 9.3 2.2c0 3.7-2.8 7-9.3 12.1z",
		fill: "M12 16.5C8.5 13.6 6.7 11.7 6.7 9.8c0-2.5 3.3-3 5.3.7 2-3.7 5.3-3.2 5.3-.7 0 1.9-1.8 3.8-5.3 6.7z",
	},
	horns: {
		hue: "red",
		fill: "M2 2l5.5 4.5h9L22 2l-1.5 9v4.5L15.5 22h-7l-5-6.5V11zM6.5 10.5 7.5 14l3.5-.5zm11 0-4.5 3 3.5.5zM9.5 17v2h5v-2z",
	},
	key: { hue: "gold", fill: key(11.5) },
	ladder: { hue: "brown", line: "M6.5 2.5v19m11-19v19M6.5 7h11m-11 5h11m-11 5h11" },
	letter: { hue: "steel", fill: "M2.8 4.5h18.4L12 12.3zM2 6.5l10 8.5 10-8.5v13H2z" },
	magicBoomerang: { hue: "blue", fill: boomerang + sparkle(7.5, 16.5) },
	magicKey: { hue: "gold", fill: key(8) + sparkle(18.7, 9) },
	map: { hue: "blue", fill: "M2 5.5 7.7 3v15.5L2 21zM9.2 3l5.6 2.5V21l-5.6-2.5zM16.3 5.5 22 3v15.5L16.3 21z" },
	meat: {
		hue: "orange",
		fill: `M9 15C6 11 9 2 15.5 2A6.5 6.5 0 0 1 22 8.5C22 15 13 18 9 15z${circle(3.7, 17.7, 2)}${circle(6.3, 20.3, 2)}`,
		line: "m10 14-4.5 4.5",
	},
	potion: {
		hue: "pink",
		line: "M8.5 2.7h7M10 3v5.5l-5.3 10c-.7 1.4 0 2.7 1.6 2.7h11.4c1.6 0 2.3-1.3 1.6-2.7L14 8.5V3",
		fill: "M7.5 13.5h9L20 21H4z",
	},
	question: { hue: "steel", line: "M8 8.5a4 4 0 1 1 6 3.5c-1.3.8-2 1.5-2 3", fill: circle(12, 19.3, 1.6) },
	raft: {
		hue: "brown",
		fill: `M11 1.5V15h10zM9 6v9H3.5z${[4.2, 9.4, 14.6, 19.8].map((x) => circle(x, 19.5, 2.4)).join("")}`,
	},
	recorder: {
		hue: "gold",
		fill: `M5.5 1.5h4l1.2 4v13l1.8 4h-10l1.8-4v-13z${circle(7.5, 8, 1.2)}${circle(7.5, 12, 1.2)}${circle(7.5, 16, 1.2)}${circle(16.4, 14, 2.7)}`,
		line: "M18 14V4.5l3.5 2.5",
	},
	ring: { hue: "red", line: circle(12, 15.3, 6.2), fill: "M9 1.5h6l2.5 3L12 10 6.5 4.5z" },
	roar: { hue: "orange", fill: "M2 9h4.5L13 3.5v17L6.5 15H2z", line: waves },
	rupee: { hue: "green", fill: rupee(12) },
	rupees: { hue: "green", fill: rupee(8.5) },
	shield: {
		hue: "steel",
		fill: "M12 1.5 21 4v8c0 5-3.5 8.5-9 10.5C6.5 20.5 3 17 3 12V4zM10.7 6v3.5H7V12h3.7v6h2.6v-6H17V9.5h-3.7V6z",
	},
	skull: {
		hue: "steel",
		fill: `M12 2a9 9 0 0 1 5 16.5V22H7v-3.5A9 9 0 0 1 12 2z${circle(8.3, 11.5, 2.3)}${circle(15.7, 11.5, 2.3)}M12 14.5l-1.5 3h3z`,
	},
	speech: {
		hue: "steel",
		fill: `M5 3h14a3 3 0 0 1 3 3v9a3 3 0 0 1-3 3h-8l-5 4.5V18H5a3 3 0 0 1-3-3V6a3 3 0 0 1 3-3z${[7, 12, 17].map((x) => circle(x, 10.5, 1.6)).join("")}`,
	},
	stairs: { hue: "violet", fill: "M2 3h6.5v6H15v6h7v6H2z" },
	sword: { hue: "steel", fill: "M22 2l-.8 5.3-10 9.5-4-4 9.5-10z", line: "m4.5 11.5 8 8M8 16l-4.7 4.7" },
	triangle: { hue: "gold", fill: "M12 2.5 22.8 21H1.2z" },
	wand: { hue: "teal", line: "M3.5 20.5 13 11", fill: `${circle(16.7, 7.3, 5.2)}${circle(16.7, 7.3, 2)}` },

	// These carry a letter.
	tile: { hue: "gold", fill: "M5 1h14a4 4 0 0 1 4 4v14a4 4 0 0 1-4 4H5a4 4 0 0 1-4-4V5a4 4 0 0 1 4-4z" },
	diamond: {
		hue: "violet",
		fill: "M10.5.7a2.1 2.1 0 0 1 3 0l9.8 9.8a2.1 2.1 0 0 1 0 3l-9.8 9.8a2.1 2.1 0 0 1-3 0L.7 13.5a2.1 2.1 0 0 1 0-3z",
	},
	steps: { hue: "violet", letterAt: 10, fill: "M1.5 2H17v6.7h3v6.6h3V22H1.5z" },
} satisfies Record<string, Art>;
