import { signal } from "@preact/signals";

interface Handlers<In> {
	onOpen: () => void;
	onMessage: (message: In) => void;
	/** Returns whether to try again. */
	onClose: (code: number, reason: string) => boolean;
	/** The silence, in milliseconds, after which the connection counts as lost. */
	silenceTimeout: number;
}

/** A WebSocket of JSON messages to a route of this server, which reconnects by itself. */
export class Socket<In, Out> {
	/** True from a connection's first message until its end. */
	readonly online = signal(false);
	private current?: WebSocket;
	private failures = 0;
	private timer = 0;

	constructor(
		private readonly route: string,
		private readonly handlers: Handlers<In>,
	) {}

	start() {
		const hangUp = () => this.current && this.drop(0, "");
		addEventListener("offline", hangUp);
		// A browser may keep a page that has been left, with its socket open. It reconnects if it is shown again.
		addEventListener("pagehide", hangUp);
		this.connect();
	}

	send(message: Out) {
		if (this.current?.readyState === WebSocket.OPEN) this.current.send(JSON.stringify(message));
	}

	private connect() {
		const socket = new WebSocket(new URL(this.route, location.href).href.replace(/^http/, "ws"));
		this.current = socket;
		this.expectNews();
		socket.onopen = this.handlers.onOpen;
		socket.onclose = (event) => this.drop(event.code, event.reason);
		socket.onmessage = (event) => {
			this.failures = 0;
			this.expectNews();
			this.handlers.onMessage(JSON.parse(event.data));
			this.online.value = true;
		};
	}

	private expectNews() {
		this.after(this.handlers.silenceTimeout, () => this.drop(0, ""));
	}

	// A dead connection can take minutes to report its close, so it is abandoned rather than awaited.
	private drop(code: number, reason: string) {
		if (this.current) Object.assign(this.current, { onopen: null, onclose: null, onmessage: null }).close();
		this.current = undefined;
		this.online.value = false;
		clearTimeout(this.timer);
		if (this.handlers.onClose(code, reason)) {
			this.after(Math.min(200 * 2 ** this.failures++, 2000) * (1 + Math.random() / 2), () => this.connect());
		}
	}

	private after(delay: number, act: () => void) {
		clearTimeout(this.timer);
		this.timer = setTimeout(act, delay);
	}
}
