import { stored } from "./stored";

/**
 * Returns the secret after the link's "#", and takes it out of the address bar, which people stream.
 * The tab remembers it, so that a reload works; with localStorage, every tab does.
 */
export function takeSecret(page: string, where: "localStorage" | "sessionStorage" = "sessionStorage"): string {
	const secret = stored(`${page}.secret`, "", where);
	const take = () => {
		secret.value = location.hash.slice(1) || secret.value;
		history.replaceState(null, "", location.pathname + location.search);
	};
	take();
	// Opening another link in this tab changes only the part after "#", which loads nothing.
	addEventListener("hashchange", () => {
		take();
		location.reload();
	});
	return secret.value;
}
