import { showError } from "./toast";

/** Puts text on the clipboard, without showing it. */
export async function copyText(text: string): Promise<void> {
	if (navigator.clipboard) return navigator.clipboard.writeText(text);
	// Plain HTTP on a home network has no navigator.clipboard.
	const fill = (event: ClipboardEvent) => {
		event.clipboardData?.setData("text/plain", text);
		event.preventDefault();
	};
	document.addEventListener("copy", fill);
	const copied = document.execCommand("copy");
	document.removeEventListener("copy", fill);
	if (!copied) throw new Error("The browser does not let this page copy.");
}

/** Has the browser save a file. */
export function saveFile(name: string, contents: Blob) {
	const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(contents) });
	link.click();
	setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Calls a route of the server, and throws a refusal as an Error with the server's words, and the status as its cause. */
export async function call(
	method: string,
	route: string,
	token: string,
	body?: BodyInit,
	signal?: AbortSignal,
): Promise<Response> {
	const headers = { Authorization: `Bearer ${token}` };
	const response = await fetch(route, { method, body, headers, signal }).catch(() => {
		// The connection may have broken after the server had the request.
		throw new Error(`The server cannot be reached${method === "GET" ? "" : ", and has not confirmed this"}.`);
	});
	if (response.ok) return response;
	const refusal: { error?: string } = await response.json().catch(() => ({}));
	throw new Error(sentence(refusal.error ?? `the server answered ${response.status}`), { cause: response.status });
}

/** How long the server may take, in milliseconds, before the user is told. It waits five seconds for a locked database. */
export const answerTimeout = 8000;

/** Shows a warning if a change takes long. It goes on waiting, since giving up would not undo the change. */
export function warnIfSlow<T>(request: Promise<T>, warning: string): Promise<T> {
	const timer = setTimeout(() => showError(warning), answerTimeout);
	return request.finally(() => clearTimeout(timer));
}

/** Turns one of the server's errors into a sentence. */
export const sentence = (text: string) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
