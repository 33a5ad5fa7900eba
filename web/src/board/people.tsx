import { classes } from "../shared/controls";
import { mySlot, players, slots } from "./board";
import { nameOf } from "./places";
import type { Person } from "./protocol";

const channels = (color: number) => [color & 0xff, (color >> 8) & 0xff, (color >> 16) & 0xff];

/** Turns the wire's 0xBBGGRR into CSS. The top byte is no opacity. */
export const cssColor = (color: number) =>
	`#${channels(color)
		.map((channel) => channel.toString(16).padStart(2, "0"))
		.join("")}`;

export const wireColor = (css: string) => Number.parseInt(css.slice(5, 7) + css.slice(3, 5) + css.slice(1, 3), 16);

/** Black or white: the better of the two has a contrast of over 4.5:1 on any colour. */
function inkOn(color: number): string {
	const [r = 0, g = 0, b = 0] = channels(color)
		.map((channel) => channel / 255)
		.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
	return 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.179 ? "#000" : "#fff";
}

const initialOf = (name: string) => [...name.trim()][0]?.toUpperCase() ?? "";

/** A player's initial or, if someone shares that, the slot's number. */
function signOf({ name }: Person, slot: number): string {
	const shared = slots.some(
		(other) => other !== slot && initialOf(players.value[other]?.name ?? "") === initialOf(name),
	);
	return slot >= 0 && (shared || !name) ? String(slot + 1) : initialOf(name);
}

interface BadgeProps {
	slot: number;
	/** Who it was, if the slot may have changed hands. */
	who?: Person;
	/** What it says of the player. */
	says?: string;
	class?: string;
}

export function Badge({ slot, who = players.value[slot] ?? { name: "", color: 0 }, says, class: name }: BadgeProps) {
	const label = (who.name || nameOf(slot)) + (says ?? "");
	return (
		<span
			class={classes("badge", name)}
			style={{ background: cssColor(who.color), color: inkOn(who.color) }}
			role="img"
			aria-label={label}
			title={label}
		>
			{signOf(who, slot)}
		</span>
	);
}

export function Players() {
	const present = slots.filter((slot) => players.value[slot]?.name && !players.value[slot].away);
	return (
		<ul class="players" aria-label="Players">
			{present.map((slot) => (
				<li key={slot} class={classes("row", slot === mySlot.value && "me")}>
					<Badge slot={slot} />
					{nameOf(slot)}
				</li>
			))}
			{present.length === 0 && <li class="muted">Nobody is playing</li>}
		</ul>
	);
}
