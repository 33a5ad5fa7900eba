import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { maps, welcome } from "./board";
import { ClassicMap, Dungeon, Tabs } from "./dungeons";
import { Feed } from "./feed";
import { Items } from "./items";
import { showMap, shownMap } from "./levels";
import { Notes } from "./notes";
import { Overworld } from "./overworld";
import { Players } from "./people";
import { classicNames } from "./places";
import { closure, online } from "./session";
import { Timeline } from "./timeline";
import { Timer } from "./timer";

const query = new URLSearchParams(location.search);
const chosen = (key: string, among: number[], from = 0) => among.find((n) => query.get(key) === String(n + from));

interface Panel {
	label: string;
	/** Whether it can be about one player. */
	personal?: boolean;
	draw: () => ComponentChildren;
}

export const overlays: Record<string, Panel> = {
	overworld: { label: "Overworld", draw: () => <Overworld /> },
	items: { label: "Items", personal: true, draw: () => <FittedItems /> },
	dungeon: { label: "Dungeon", personal: true, draw: () => <Dungeon map={shownMap.value} /> },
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
	addEventListener("resize", () => (windowSize.value = measureWindow()));
	showMap(chosen("map", maps, 1));
}

const measureWindow = () => ({ width: innerWidth, height: innerHeight });
const windowSize = signal(measureWindow());

/** In pixels before scaling, as overlay.css has them. A card's size includes the gap after it. */
const itemSizes = { cards: 10, cardWidth: 146, cardHeight: 104, header: 36, margin: 12 };

/** Lays the cards out in the number of columns that lets them be largest, and scales them to the window. */
function FittedItems() {
	const { cards, cardWidth, cardHeight, header, margin } = itemSizes;
	const { width, height } = windowSize.value;
	const layouts = [1, 2, 3, 4, 5, cards].map((columns) => {
		const rows = Math.ceil(cards / columns);
		const scale = Math.min((width - margin) / (columns * cardWidth), (height - margin) / (rows * cardHeight + header));
		return { columns, scale };
	});
	const { columns, scale } = layouts.reduce((best, next) => (next.scale > best.scale ? next : best));
	return (
		<div class="fitted" style={{ "--columns": columns, width: `${columns * cardWidth}px`, scale: String(scale) }}>
			<Items />
		</div>
	);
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
