import { effect } from "@preact/signals";
import { IconButton } from "./controls";
import { stored } from "./stored";

const chosen = stored<"dark" | "light" | "">("theme", "");
const current = () => chosen.value || (matchMedia("(prefers-color-scheme: light)").matches ? "light" : "dark");

/** Keeps the page in the theme that the user chose, or else in the system's. */
export function followTheme() {
	effect(() => {
		document.documentElement.dataset.theme = current();
	});
}

export function ThemeButton() {
	const other = current() === "dark" ? "light" : "dark";
	return (
		<IconButton
			glyph={other === "light" ? "sun" : "moon"}
			label={`Use the ${other} theme`}
			onClick={() => (chosen.value = other)}
		/>
	);
}
