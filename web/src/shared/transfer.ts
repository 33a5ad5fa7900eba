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
export async function call(method: string, route: string, token: string, body?: BodyInit): Promise<Response> {
	const response = await fetch(route, { method, body, headers: { Authorization: `Bearer ${token}` } }).catch(() => {
		throw new Error("The server cannot be reached.");
	});
	if (response.ok) return response;
	const refusal: { error?: string } = await response.json().catch(() => ({}));
	throw new Error(sentence(refusal.error ?? `the server answered ${response.status}`), { cause: response.status });
}

/** Turns one of the server's errors into a sentence. */
export const sentence = (text: string) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
