// What the invitation's routes answer. docs/hosting/api.md describes it.
import { takeSecret } from "../shared/secret";
import { call, warnIfSlow } from "../shared/transfer";

export interface Invitation {
	/** Whose password it sets, if it makes no new account. */
	account?: string;
}

/** A name or a password that one game's client cannot send. */
export interface Incompatibility {
	game: string;
	title: string;
	field: string;
	reason: string;
}

export interface Game {
	name: string;
	title: string;
	paste?: { where: string; lines: string };
}

export interface Accepted {
	name: string;
	misfits?: Incompatibility[];
	games: Game[];
	local_only?: boolean;
}

export const secret = takeSecret("invite");

export async function post<T>(route: string, body?: unknown): Promise<T> {
	const request = call("POST", route, secret, JSON.stringify(body));
	return (await warnIfSlow(request, "The server has not answered yet. This page goes on waiting for it.")).json();
}
