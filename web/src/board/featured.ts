// The player whom an overlay's address asks for.
import { computed } from "@preact/signals";
import { playerNamed, players, slots } from "./board";
import { nobody } from "./schema.gen";

const query = new URLSearchParams(location.search);

/** Their slot, which is nobody while they have none. It is undefined if the page shows the whole team. */
export const featuredSlot = computed(() => {
	const name = query.get("name");
	if (!query.has("overlay")) return undefined;
	if (name === null) return slots.find((slot) => query.get("player") === String(slot));
	return slots.find((slot) => players.value[slot] === playerNamed(name)) ?? nobody;
});
