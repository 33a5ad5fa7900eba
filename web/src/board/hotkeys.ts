// Which key does what. A player's own choices are kept in the browser.
import { stored } from "../shared/stored";
import { palettes } from "./palettes";

export interface Bindable {
	id: string;
	label: string;
	/** The key that it has until the player chooses another. */
	key: string;
}

export const commands = [
	{ id: "erase", label: "Erase", key: "Backspace" },
	{ id: "marker", label: "My marker", key: "M" },
	{ id: "start", label: "Start", key: "S" },
	{ id: "have", label: "Have", key: "=" },
	{ id: "seen", label: "Seen", key: "." },
	{ id: "skipped", label: "Skipped", key: "-" },
	{ id: "previous", label: "Previous map", key: "[" },
	{ id: "next", label: "Next map", key: "]" },
	{ id: "overview", label: "All nine maps", key: "\\" },
	{ id: "timer", label: "Start or stop the timer", key: "Shift+T" },
	{ id: "help", label: "This help", key: "?" },
] as const satisfies Bindable[];

export type CommandID = (typeof commands)[number]["id"];

export const chosenKeys = stored<Record<string, string>>("board.keys", {});

export const keyOf = ({ id, key }: Bindable) => chosenKeys.value[id] ?? key;

export const shortKey = (key: string) => key.replace("Shift+", "⇧").replace("Backspace", "⌫");

export const boundTo = <T extends Bindable>(key: string, among: readonly T[]) =>
	among.find((each) => keyOf(each) === key);

/** Names the key of an event, or returns "" for one that cannot be a hotkey. Caps Lock makes no difference. */
export function nameOfKey(event: KeyboardEvent): string {
	const { key, shiftKey } = event;
	// On Windows, AltGr comes with Ctrl and Alt.
	if ((event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph")) return "";
	if (/^(Backspace|Delete|Insert|F\d+)$/.test(key)) return key;
	if (key.length !== 1 || key === " ") return "";
	return key.toLowerCase() === key.toUpperCase() ? key : (shiftKey ? "Shift+" : "") + key.toUpperCase();
}

/** Gives an action a key, and returns those that it was taken from: any that could apply to the same cell. */
export function bind(action: Bindable, key: string): Bindable[] {
	const own = palettes.find(({ choices }) => choices.some(({ id }) => id === action.id));
	const rivals = [...commands, ...(own ? own.choices : palettes.flatMap(({ choices }) => choices))];
	const losers = rivals.filter((rival) => rival.id !== action.id && keyOf(rival) === key);
	chosenKeys.value = { ...chosenKeys.value, ...Object.fromEntries(losers.map(({ id }) => [id, ""])), [action.id]: key };
	return losers;
}
