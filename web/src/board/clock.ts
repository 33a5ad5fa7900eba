// The run's timer. Its cell holds the time at which a running timer read zero, or minus what a stopped one reads.

export const isRunning = (timer: number) => timer > 0;

export const readingOf = (timer: number, now: number) =>
	isRunning(timer) ? Math.max(now - timer, 0) : Math.abs(timer);

/** What the cell holds once the timer has been started or stopped. */
export const toggled = (timer: number, now: number) => (isRunning(timer) ? 0 : now) - readingOf(timer, now);

/** Writes milliseconds as H:MM:SS. */
export function formatTime(milliseconds: number): string {
	const seconds = Math.floor(milliseconds / 1000);
	const twoDigits = (n: number) => String(Math.floor(n) % 60).padStart(2, "0");
	return `${Math.floor(seconds / 3600)}:${twoDigits(seconds / 60)}:${twoDigits(seconds)}`;
}

/** Reads H:MM:SS or MM:SS as milliseconds. A bare number is refused, since it could be minutes or seconds. */
export function parseTime(text: string): number | undefined {
	const match = /^(?:(\d{1,3}):([0-5]?\d)|(\d{1,4})):([0-5]\d)$/.exec(text.trim());
	if (!match) return undefined;
	const [, hours = 0, minutesOfHour, minutes = minutesOfHour, seconds] = match;
	return ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
}
