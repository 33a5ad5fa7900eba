// What lights up because of where the player points, and where the players are.
import { effect, signal } from "@preact/signals";
import { aidsAllowed, cellOfLocation, cells, locations, numberAt, range, slots } from "./board";
import { picking } from "./dialogs";
import { allScreens, regionOf } from "./geography";
import { entranceOf, levelLinkedTo, mapOf } from "./levels";
import { isNumberedStair, levelShownBy } from "./palettes";
import { type Cell, cellAt, partsOf } from "./protocol";
import { OverworldIcon, rooms, screens } from "./schema.gen";
import { SignalMap } from "./signal-map";

/** The cell or the tab ("map/3") that was last hovered, touched or focused. */
export const pointed = signal("");
export const lit = new SignalMap(false);
export const picked = new SignalMap(false);
/** The slots of the players who are on each cell and on each map, as digits, so that equal lists compare equal. */
export const occupants = new SignalMap("");

const screenCells = (chosen: (screen: number) => boolean) => allScreens.filter(chosen).map((s) => cellAt("screen", s));

function relatives(cell: Cell): string[] {
	const [kind, first] = partsOf(cell);
	const value = cells.get(cell);
	switch (kind) {
		case "hint":
			return aidsAllowed() ? screenCells((screen) => regionOf(screen) === value) : [];
		case "map":
			return screenCells((screen) => screen === entranceOf(levelLinkedTo(first)));
		case "screen":
			if (levelShownBy(value)) return [`map/${mapOf(levelShownBy(value))}`];
			if (value === OverworldIcon.blank || value === OverworldIcon.cleared) return [];
			return screenCells((screen) => screen !== first && numberAt("screen", screen) === value);
		case "room":
		case "classic":
			return range(kind === "room" ? rooms : screens)
				.map((index) => cellAt(kind, first, index))
				.filter((other) => isNumberedStair(value) && cells.get(other) === value);
		default:
			return [];
	}
}

effect(() => lit.replace(new Map(relatives(pointed.value).map((place) => [place, true]))));
effect(() => picked.replace(new Map([[picking.value ?? "", true]])));

effect(() => {
	const found = new Map<string, string>();
	for (const slot of slots) {
		const location = locations.value[slot];
		const cell = location && cellOfLocation(location);
		if (!cell) continue;
		const places = cell.startsWith("room") ? [cell, cellAt("map", location.map)] : [cell];
		for (const place of places) found.set(place, (found.get(place) ?? "") + slot);
	}
	occupants.replace(found);
});
