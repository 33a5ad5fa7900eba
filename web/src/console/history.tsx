import { useEffect, useState } from "preact/hooks";
import { read } from "../shared/operator";
import { Chart, type Reading } from "./chart";
import { byteRate, duration } from "./format";
import { repeat } from "./live";
import type { Counts, Game, Sample } from "./types";

const samplePeriod = 2000;
const minute = 60_000;
/** The spans that the operator can choose. The server keeps no more than the longest. */
export const spans = { "5 min": 5 * minute, "1 hour": 60 * minute };
/** Past this many readings, each stands for several samples. */
const mostReadings = 150;

function useSamples(): Sample[] {
	const [samples, setSamples] = useState<Sample[]>([]);
	useEffect(() => {
		let known: Sample[] = [];
		return repeat(async (current) => {
			const fresh = await read<Sample[]>(`api/history?after=${known.at(-1)?.number ?? 0}`);
			if (!current()) return;
			known = [...known, ...fresh].slice(-1 - spans["1 hour"] / samplePeriod);
			setSamples(known);
		}, samplePeriod);
	}, []);
	return samples;
}

/** Players, traffic and errors over time. A young server's charts reach back only to its start. */
export function History({ games, longest }: { games: Game[]; longest: number }) {
	const all = useSamples().slice(-1 - longest / samplePeriod);
	const span = Math.max((all.length - 2) * samplePeriod, 10 * samplePeriod);
	// By number, so that the same samples are chosen as time passes.
	const stride = Math.ceil((all.length - 1) / mostReadings) || 1;
	const samples = all.filter((sample, i) => sample.number % stride === 0 || i === all.length - 1);

	const readings = (value: (now: Counts, before: Counts, seconds: number) => number): Reading[] =>
		samples.flatMap((sample, i) => {
			const previous = samples[i - 1];
			if (!previous) return [];
			const time = Date.parse(sample.time);
			const seconds = Math.max(time - Date.parse(previous.time), 1) / 1000;
			const values = games.map(({ name }) => {
				const [now, before] = [sample.games[name], previous.games[name]];
				return now && before ? value(now, before, seconds) : 0;
			});
			return [{ time, values }];
		});
	const bytes = (counts: Counts) => counts.bytes_received + counts.bytes_sent;
	const errors = readings((now, before) => now.errors - before.errors);
	const shared = { series: games, span: all.length > longest / samplePeriod ? longest : span };
	const whole = (n: number) => n.toLocaleString();
	return (
		<div class="charts">
			<Chart
				title="Players online"
				{...shared}
				readings={readings((now) => now.players)}
				format={whole}
				summary={{ values: games.map((game) => game.players), meaning: "now" }}
			/>
			<Chart
				title="Traffic"
				{...shared}
				readings={readings((now, before, seconds) => (bytes(now) - bytes(before)) / seconds)}
				format={byteRate}
			/>
			<Chart
				title="Errors"
				{...shared}
				readings={errors}
				format={whole}
				summary={{
					values: games.map((_, i) => errors.reduce((total, reading) => total + (reading.values[i] ?? 0), 0)),
					meaning: `in ${duration(shared.span)}`,
				}}
			/>
		</div>
	);
}
