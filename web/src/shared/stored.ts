import { effect, type Signal, signal } from "@preact/signals";

/** A signal that outlives the page. Where the browser forbids storage, it is an ordinary one. */
export function stored<T>(
	key: string,
	initial: T,
	where: "localStorage" | "sessionStorage" = "localStorage",
): Signal<T> {
	const name = `retrowire.${key}`;
	const value = signal(initial);
	try {
		value.value = JSON.parse(window[where].getItem(name) ?? "null") ?? initial;
	} catch {}
	effect(() => {
		const text = JSON.stringify(value.value);
		try {
			window[where].setItem(name, text);
		} catch {}
	});
	return value;
}
