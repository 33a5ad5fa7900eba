import { stored } from "./stored";

/**
 * Returns the secret after the link's "#", and takes it out of the address bar, which people stream.
 * The tab remembers it, so that a reload works.
 */
export function takeSecret(page: string): string {
	const secret = stored(`${page}.secret`, "", "sessionStorage");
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
