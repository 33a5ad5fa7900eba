import { signal } from "@preact/signals";
import { takeSecret } from "./secret";
import { answerTimeout, call } from "./transfer";

/** The console's token. It lasts for one run of the server, so every tab of this origin may know it. */
const token = takeSecret("console", "localStorage");

/** True once the server has refused the token. */
export const lockedOut = signal(false);

/** Calls one of the operator's routes, with a body as it is. */
export async function request(method: string, route: string, body?: BodyInit, signal?: AbortSignal): Promise<Response> {
	try {
		return await call(method, route, token, body, signal);
	} catch (error) {
		if (error instanceof Error && error.cause === 401) lockedOut.value = true;
		throw error;
	}
}

/** Calls one of the operator's routes, with JSON both ways. */
export async function api<T>(method: string, route: string, body?: unknown): Promise<T> {
	return (await request(method, route, body === undefined ? undefined : JSON.stringify(body))).json();
}

/** Fetches what a route gives, and fails if the server takes long, so that a page that has gone stale can say so. */
export async function read<T>(route: string): Promise<T> {
	const timeout = AbortSignal.timeout(answerTimeout);
	try {
		return await (await request("GET", route, undefined, timeout)).json();
	} catch (error) {
		throw timeout.aborted ? new Error("The server is not answering.") : error;
	}
}
