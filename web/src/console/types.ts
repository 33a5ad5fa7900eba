// What the operator API answers. docs/hosting/api.md describes it.

export interface Endpoint {
	label: string;
	address: string;
	udp: boolean;
	advice: string;
	paste?: { where: string; lines: string };
	note?: string;
	links?: { key: string; label: string; url: string }[];
}

export interface Game {
	name: string;
	title: string;
	running: boolean;
	players: number;
	endpoints: Endpoint[];
	traffic: { errors: Record<string, number> };
}

export interface Status {
	version: string;
	started: string;
	problems: { part: string; cause: string }[];
	accounts: number;
	registration_open: boolean;
	players: number;
	advice: string;
	games: Game[];
}

export interface Counts {
	players: number;
	bytes_received: number;
	bytes_sent: number;
	errors: number;
}

export interface Sample {
	number: number;
	time: string;
	games: Record<string, Counts>;
}

export interface Position {
	x: number;
	y: number;
	z: number;
}

export interface Player {
	id: string;
	name: string;
	account?: string;
	area?: string;
	detail?: string;
	position?: Position;
}

export interface Sanction {
	until?: string;
	reason?: string;
}

export interface Account {
	id: string;
	name: string;
	admin: boolean;
	created: string;
	mute?: Sanction;
	ban?: Sanction;
	misfits?: { game: string; title: string; field: string; reason: string }[];
}

export interface Invitation {
	id: string;
	account?: string;
	admin: boolean;
	note?: string;
	expires: string;
}
