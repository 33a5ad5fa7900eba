import type { Player } from "./types";

export const count = (n: number, noun: string) => `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;

export const day = (time: string) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });

export const moment = (time: string) =>
	new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Rounds down to the largest unit that fits twice, or exactly once. */
export function duration(milliseconds: number): string {
	const seconds = Math.max(milliseconds / 1000, 0);
	const units = { day: 86_400, hour: 3600, minute: 60 };
	const [unit, size] = Object.entries(units).find(([, size]) => seconds === size || seconds >= 2 * size) ?? [
		"second",
		1,
	];
	return count(Math.floor(seconds / size), unit);
}

export function byteRate(perSecond: number): string {
	const [size, unit] = perSecond >= 1e6 ? [1e6, "MB"] : perSecond >= 1e3 ? [1e3, "kB"] : [1, "B"];
	return `${(perSecond / size).toLocaleString(undefined, { maximumFractionDigits: size > 1 ? 1 : 0 })} ${unit}/s`;
}

/** Returns the least number that is n or more, and is one of the steps times a power of ten. */
export function roundUp(n: number, steps = [1, 2, 5]): number {
	const power = 10 ** Math.floor(Math.log10(Math.max(n, 1)));
	return power * (steps.find((step) => step * power >= n) ?? 10);
}

export const whereabouts = (p: Player) => [p.area, p.detail].filter(Boolean).join(", ");

export const coordinates = ({ position: at }: Player) => (at ? [at.x, at.y, at.z].map(Math.round).join(", ") : "");

const hues = ["gold", "blue", "green", "pink", "teal", "orange", "violet", "red"];
const hueOfKey = new Map<string, string>();

/** Returns the style that gives a game or a player their colour, which they keep for as long as the page is open. */
export function tint(key: string) {
	if (!hueOfKey.has(key)) hueOfKey.set(key, hues[hueOfKey.size % hues.length] ?? "");
	return { "--hue": `var(--${hueOfKey.get(key)})` };
}
