import { useState } from "preact/hooks";
import { Panel } from "../shared/controls";
import { duration, roundUp, tint } from "./format";
import { Swatch } from "./parts";

/** One moment of a chart: a value for each of its series. */
export interface Reading {
	time: number;
	values: number[];
}

interface ChartProps {
	title: string;
	series: { name: string; title: string }[];
	readings: Reading[];
	/** How far back it reaches, in milliseconds. */
	span: number;
	format: (value: number) => string;
	/** What the figures say while the pointer is elsewhere, if not the last reading. */
	summary?: { values: number[]; meaning: string };
}

const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

/** Series stacked on each other, over time. The figures follow the pointer. */
export function Chart({ title, series, readings, span, format, summary }: ChartProps) {
	const [pointer, setPointer] = useState<number>();
	const last = readings.at(-1);
	const across = (reading: Reading) => 100 - (100 * ((last?.time ?? 0) - reading.time)) / span;
	const highest = Math.max(0, ...readings.map((reading) => sum(reading.values)));
	const top = roundUp(1.1 * highest, [1, 2, 3, 4, 6, 8]);
	const edge = (layers: number) =>
		readings.map((r) => `${across(r).toFixed(2)},${(100 - (100 * sum(r.values.slice(0, layers))) / top).toFixed(2)}`);

	const pointed = pointer === undefined ? undefined : (readings.find((r) => across(r) >= pointer) ?? last);
	const values = (pointed ?? summary ?? last)?.values ?? [];
	return (
		<Panel title={title} class="chart">
			<p class="figure">
				<b>{format(sum(values))}</b>
				<span class="muted">
					{pointed ? `at ${new Date(pointed.time).toLocaleTimeString()}` : (summary?.meaning ?? "now")}
				</span>
			</p>
			<div
				class="plot"
				onPointerMove={(event) => setPointer((100 * event.offsetX) / event.currentTarget.clientWidth)}
				onPointerLeave={() => setPointer(undefined)}
			>
				<svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label={`${title} over time`}>
					{series.map(
						({ name }, i) =>
							readings.some((reading) => reading.values[i]) && (
								<g key={name} style={tint(name)}>
									<polygon points={[...edge(i + 1), ...edge(i).reverse()].join(" ")} />
									<polyline points={edge(i + 1).join(" ")} />
								</g>
							),
					)}
					{pointed && <line x1={across(pointed)} x2={across(pointed)} y1={0} y2={100} />}
				</svg>
				{highest > 0 ? <small>{format(top)}</small> : <p class="muted">None</p>}
			</div>
			<p class="axis muted">
				<span>{duration(span)} ago</span>
				<span>now</span>
			</p>
			<dl class="legend">
				{series.map(({ name, title }, i) => (
					<div key={name} class="row">
						<Swatch of={name} />
						<dt class="truncate muted">{title}</dt>
						<dd>{format(values[i] ?? 0)}</dd>
					</div>
				))}
			</dl>
		</Panel>
	);
}
