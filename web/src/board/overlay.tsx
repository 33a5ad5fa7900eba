import type { ComponentChildren } from "preact";
import { maps, slots, welcome } from "./board";
import { ClassicMap, Dungeon, Tabs } from "./dungeons";
import { Feed } from "./feed";
import { featured, Items } from "./items";
import { showMap, shownMap } from "./levels";
import { Notes } from "./notes";
import { Overworld } from "./overworld";
import { Players } from "./people";
import { classicNames } from "./places";
import { closure, online } from "./session";
import { Timeline, Timer } from "./timer";

const query = new URLSearchParams(location.search);
const chosen = (key: string, among: number[], from = 0) => among.find((n) => query.get(key) === String(n + from));

export const overlays: Record<string, { label: string; draw: () => ComponentChildren }> = {
	overworld: { label: "Overworld", draw: () => <Overworld /> },
	items: { label: "Items", draw: () => <Items /> },
	dungeon: { label: "Dungeon", draw: () => <Dungeon map={shownMap.value} /> },
	dungeons: { label: "All nine", draw: () => <Tabs detailed /> },
	classic: { label: "Classic map", draw: () => <ClassicMap map={chosen("map", [...classicNames.keys()], 1) ?? 0} /> },
	timer: { label: "Timer", draw: () => <Timer /> },
	timeline: { label: "Timeline", draw: () => <Timeline /> },
	players: { label: "Players", draw: () => <Players /> },
	notes: { label: "Notes", draw: () => <Notes /> },
	activity: { label: "Activity", draw: () => <Feed /> },
};

/** The panel that the address asks for, or null if this page is the whole tracker. */
export const overlayName = query.get("overlay");

export function prepareOverlay() {
	document.documentElement.classList.add("overlay");
	document.documentElement.dataset.theme = query.get("theme") ?? "dark";
	featured.value = chosen("player", slots) ?? featured.value;
	showMap(chosen("map", maps, 1));
}

export function Overlay() {
	const overlay = Object.entries(overlays).find(([name]) => name === overlayName)?.[1];
	if (!overlay) return <p class="trouble">The overlays are: {Object.keys(overlays).join(", ")}.</p>;
	if (closure.value?.final) return <p class="trouble">{closure.value.reason}</p>;
	return (
		welcome.value && (
			<main inert>
				{overlay.draw()}
				{!online.value && <p class="trouble">Offline</p>}
			</main>
		)
	);
}
