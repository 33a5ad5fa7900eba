import { effect, signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { api, read } from "../shared/operator";
import { showError, toast } from "../shared/toast";
import { warnIfSlow } from "../shared/transfer";

/** Why each piece of repeated work failed, if it did when it last ran. */
export const failures = signal(new Map<unknown, string>());

function noteFailure(work: unknown, why?: string) {
	if (failures.peek().get(work) === why) return;
	const others = [...failures.peek()].filter(([other]) => other !== work);
	failures.value = new Map(why ? [...others, [work, why]] : others);
}

/** Counts the changes that this page has asked for. Each makes everything be fetched again. */
const changes = signal(0);

/** Runs work now, after each change, and with a pause between runs while the tab is seen, until it is stopped. */
export function repeat(work: (current: () => boolean) => Promise<void>, pause: number): () => void {
	const stop = effect(() => {
		void changes.value;
		let current = true;
		let timer = 0;
		const run = async () => {
			try {
				await work(() => current);
				noteFailure(work);
			} catch (error) {
				if (current) noteFailure(work, (error as Error).message);
			}
			wait();
		};
		const wait = () => {
			if (current) timer = setTimeout(() => (document.hidden ? wait() : run()), pause);
		};
		timer = setTimeout(run);
		return () => {
			current = false;
			clearTimeout(timer);
		};
	});
	return () => {
		stop();
		noteFailure(work);
	};
}

/** Returns what a route answers, kept up to date; undefined until the first answer. */
export function useLive<T>(route: string, pause = 3000): T | undefined {
	const [value, setValue] = useState<T>();
	useEffect(
		() =>
			repeat(async (current) => {
				const answer = await read<T>(route);
				if (current()) setValue(answer);
			}, pause),
		[route, pause],
	);
	return value;
}

/** Waits for a change on the server, and has the page show its effects. */
export function settled<T>(request: Promise<T>): Promise<T> {
	return warnIfSlow(request, "The server has not answered yet, so this may still happen.").finally(
		() => changes.value++,
	);
}

/** Asks the server for a change. */
export const change = <T>(method: string, route: string, body?: unknown) => settled(api<T>(method, route, body));

/** Says how some work ended. */
export const report = (work: Promise<unknown>, done: string) => work.then(() => toast(done), showError);
