const grouped = new Intl.NumberFormat("en");

export const number = (n: number) => grouped.format(n);

export const plural = (n: number, noun: string) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

export const clamp = (n: number, least: number, most: number) => Math.max(least, Math.min(n, most));

/** As on the command line: "18.3" is bit 3 of byte 18. */
export const offset = (bit: number) => (bit % 8 === 0 ? `${bit / 8}` : `${bit >> 3}.${bit % 8}`);

export const length = (bits: number) => (bits % 8 === 0 ? plural(bits / 8, "byte") : plural(bits, "bit"));

/** Sixteen bytes to a line. */
export const spacedHex = (digits: string) =>
	(digits.match(/.{1,32}/g) ?? []).map((line) => line.replace(/..(?!$)/g, "$& ")).join("\n");

const hues = ["blue", "green", "violet", "orange", "teal", "pink", "gold", "brown"];

/** One of the theme's colours, of which neighbours differ. */
export const hue = (n: number) => `var(--${hues[n % hues.length]})`;

export const glyphs = {
	add: "M12 5v14M5 12h14",
	hide: "M2 12c5-9 15-9 20 0-5 9-15 9-20 0zM4 4l16 16",
	follow: "M4 8h14l-4-4M20 16H6l4 4",
	filter: "M3 5h18l-7 8v6l-4-2v-4z",
	bench: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
	clear: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
	bottom: "M12 4v12m-5-5 5 5 5-5M6 20h12",
	fold: "M9 6l6 6-6 6",
	client: "M4 12h15m-5-5 5 5-5 5",
	server: "M20 12H5m5-5-5 5 5 5",
	sidebar: "M3 5h18v14H3zM9 5v14",
} as const;
