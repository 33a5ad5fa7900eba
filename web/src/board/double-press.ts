// The first half of a double tap or click can open or close a window. The second half would then land on
// something that the player has not seen yet, so it is ignored.

/** The longest pause between two taps, in milliseconds, and their greatest distance, in pixels. */
const maxPause = 350;
const maxDistance = 24;

interface Press {
	x: number;
	y: number;
	/** When it ended. */
	time: number;
	/** The window that was open as it began. */
	dialog: Element | null;
}

export function ignoreBlindPresses() {
	let previous: Press | undefined;
	let dialogChanged = false;
	let doubleTap = false;
	const capture = { capture: true };

	const begin = ({ clientX: x, clientY: y, timeStamp: time, pointerType }: PointerEvent) => {
		const dialog = document.querySelector("dialog[open]");
		const soon = previous && time - previous.time < maxPause;
		const near = previous && Math.hypot(x - previous.x, y - previous.y) < maxDistance;
		dialogChanged = previous?.dialog !== dialog;
		doubleTap = Boolean(pointerType === "touch" && soon && near);
		previous = { x, y, time, dialog };
	};
	const end = (event: PointerEvent) => {
		if (previous) previous.time = event.timeStamp;
	};
	// The system counts a mouse's clicks, by the player's own settings. A click from the keyboard has a count of 0.
	const filter = (event: MouseEvent) => {
		if (dialogChanged && event.detail > (doubleTap ? 0 : 1)) {
			event.preventDefault();
			event.stopImmediatePropagation();
		}
	};
	addEventListener("pointerdown", begin, capture);
	addEventListener("pointerup", end, capture);
	addEventListener("mousedown", filter, capture);
	addEventListener("click", filter, capture);
}
