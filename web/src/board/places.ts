// Cells and changes in words, and where on the page they are drawn.
import { players } from "./board";
import { formatTime } from "./clock";
import { coordinate } from "./geography";
import { boxName, dungeonWidth, mapHolding, mapName } from "./levels";
import { choiceOf } from "./palettes";
import { type Cell, cellAt, partsOf, type Value } from "./protocol";
import { dungeons, none } from "./schema.gen";

type Mark = { cell?: Cell; value: Value; was: Value };

export const classicNames = ["1st quest 1–6", "1st quest 7–9", "2nd quest 1–6", "2nd quest 7–9"];

const room = (index: number) => coordinate(index, dungeonWidth);

export const nameOf = (slot: number) => players.value[slot]?.name || `Player ${slot + 1}`;

export function describePlace(cell: Cell): string {
	const [kind, first, second] = partsOf(cell);
	switch (kind) {
		case "screen":
		case "screen_marker":
			return `Overworld ${coordinate(first)}`;
		case "room":
		case "room_marker":
			return `${mapName(first)}, room ${room(second)}`;
		case "classic":
		case "classic_marker":
			return `${classicNames[first]}, room ${coordinate(second)}`;
		case "horizontal_door": {
			const left = second + Math.floor(second / (dungeonWidth - 1));
			return `${mapName(first)}, door ${room(left)}–${room(left + 1)}`;
		}
		case "vertical_door":
			return `${mapName(first)}, door ${room(second)}–${room(second + dungeonWidth)}`;
		case "start":
			return first === 0 ? "Overworld start" : `${mapName(first - 1)} start`;
		case "item":
		case "box":
			return boxName(first);
		case "triforce":
			return first + 1 === dungeons ? "Zelda's rescue" : `Level ${first + 1} triforce`;
		case "box_time":
		case "triforce_time":
			return `${nameOf(second)}'s time of ${describePlace(cell.replace("_time", ""))}`;
		case "hint":
		case "blocker":
			return `Level ${first + 1} ${kind}`;
		case "number":
			return `Map ${first + 1}`;
		case "color":
			return `${mapName(first)} colour`;
		default:
			return { note: "Note", timer: "Timer", quest: "Quest", mirrored: "Mirror", race: "Race mode" }[kind] ?? cell;
	}
}

export function describeValue({ cell = "", value, was }: Mark): string {
	const [kind, first] = partsOf(cell);
	const choice = choiceOf(cell, value);
	if (choice) return choice.label;
	if (kind.endsWith("_marker"))
		return `${nameOf(Number(cell.split("/").at(-1)))}'s marker ${value ? "set" : "removed"}`;
	switch (kind) {
		case "start":
			return value === none ? "Erased" : first === 0 ? coordinate(Number(value)) : room(Number(value));
		case "box":
			return holdings[value] ?? "Not taken";
		case "box_time":
		case "triforce_time":
			return formatTime(Number(value));
		case "color":
			return "Changed";
		case "timer":
			return value === 0 ? "Reset" : Number(value) > 0 ? "Started" : "Stopped";
		case "quest":
			return quests[value] ?? "";
		case "mirrored":
		case "race":
			return value ? "On" : "Off";
		case "note":
			return value ? `“${value}”` : `Erased “${was}”`;
		default:
			return "Erased";
	}
}

export const holdings: Record<Value, string> = { have: "Have", seen: "Seen", skipped: "Skipped" };
export const quests: Record<Value, string> = { 0: "First", second: "Second", mixed: "Mixed" };

export const describeMark = (mark: Mark) => `${describePlace(mark.cell ?? "")}, ${describeValue(mark)}`;

/** The elements that show a mark: a marker is drawn on its screen, and a room on its map's tab too. */
export function drawnAt({ cell = "", value }: Mark): string[] {
	const [kind, first] = partsOf(cell);
	const map = mapHolding(cell);
	const tab = map === undefined ? [] : [cellAt("map", map)];
	if (kind === "start") return [map === undefined ? `screen/${value}` : `room/${map}/${value}`, ...tab];
	if (kind === "box") return [cellAt("item", first)];
	if (kind === "triforce") return [cellAt("triforce", first)];
	return [cell.replace(/_marker(.*)\/\d+$/, "$1"), ...tab];
}
