import { useEffect } from "preact/hooks";
import type { Detail, Row } from "../inspector/api";
import { glyphs, number } from "../inspector/format";
import { MessageView, RevealButton } from "../inspector/message";
import { Scroller } from "../inspector/scroller";
import { Splitter } from "../inspector/splitter";
import { Button, classes } from "../shared/controls";
import { Glyph } from "../shared/glyph";
import { stored } from "../shared/stored";
import * as state from "./state";

const share = stored("comparison.share", 0.5);

/** Two recordings side by side, and below them the chosen pair of messages. */
export function Comparison() {
	useEffect(state.start, []);
	const summary = state.summary.value;
	if (!summary) return null;
	const same = summary.differing.length === 0;
	return (
		<main class="inspector comparison">
			<div class="toolbar">
				<p class="counts" role="status">
					{same && <b>No difference.</b>}
					{state.outcomes
						.filter((outcome) => summary.counts[outcome] > 0)
						.map((outcome) => (
							<span key={outcome} class={`outcome ${outcome}`}>
								{number(summary.counts[outcome])} {outcome}
							</span>
						))}
				</p>
				<fieldset class="joined" aria-label="Differences" disabled={same}>
					<Button onClick={() => state.goToDifference(-1)}>Previous</Button>
					<Button onClick={() => state.goToDifference(1)}>Next difference</Button>
				</fieldset>
				<Button
					disabled={same}
					pressed={state.onlyDifferences.value}
					onClick={() => state.showOnlyDifferences(!state.onlyDifferences.value)}
				>
					Only differences
				</Button>
				<RevealButton />
			</div>
			<div class="body">
				<div class="split" style={{ "--share": share.value }}>
					<section class="panel lines" aria-label="Messages">
						<div class="line names">
							<h2 class="truncate">A: {summary.a}</h2>
							<span />
							<h2 class="truncate">B: {summary.b}</h2>
						</div>
						<Scroller
							end={state.length.value}
							viewport={state.viewport}
							row={drawLine}
							attributes={{
								class: "rows",
								role: "listbox",
								tabIndex: 0,
								"aria-label": "Pairs of messages",
								"aria-activedescendant": `line-${state.cursor.value}`,
								onKeyDown,
							}}
						/>
					</section>
					<Splitter share={share} label="Height of the list" />
					<Pair />
				</div>
			</div>
		</main>
	);
}

function onKeyDown(event: KeyboardEvent) {
	const act = {
		ArrowDown: () => state.step(1),
		ArrowUp: () => state.step(-1),
		n: () => state.goToDifference(1),
		p: () => state.goToDifference(-1),
	}[event.key];
	if (!act || event.ctrlKey || event.metaKey) return;
	act();
	event.preventDefault();
}

function drawLine(position: number) {
	const line = state.lineAt(position);
	if (!line || line.heading) {
		return (
			<div key={`at ${position}`} class={classes("line", line && "title caption")}>
				{line?.heading}
			</div>
		);
	}
	return (
		<div
			key={line.index}
			id={`line-${line.index}`}
			class={`line ${line.outcome}`}
			role="option"
			tabIndex={-1}
			aria-selected={line.index === state.cursor.value}
			onMouseDown={(event) => {
				event.preventDefault(); // The list keeps the focus, because a row is removed when it scrolls away.
				event.currentTarget.closest<HTMLElement>(".rows")?.focus();
				state.cursor.value = line.index;
			}}
		>
			<Half row={line.a} />
			<span class="outcome">{line.outcome !== "same" && line.outcome}</span>
			<Half row={line.b} />
		</div>
	);
}

function Half({ row }: { row?: Row }) {
	if (!row) return <span class="half lacking" />;
	return (
		<span class="half">
			<span class="id">{row.id}</span>
			<span class={`from ${row.from}`} title={`From the ${row.from}`}>
				<Glyph name={glyphs[row.from]} />
			</span>
			<span class="name truncate">{row.message}</span>
			<span class="preview truncate">
				{row.preview.map(([name, value]) => (
					<>
						{name} <b>{value}</b>{" "}
					</>
				))}
			</span>
		</span>
	);
}

function Pair() {
	const pair = state.detail.value;
	if (!pair) return <p class="panel vacant">Choose a line to see its messages.</p>;
	return (
		<div class="pair">
			{pair.fields.length > 0 && (
				<section class="panel changes" aria-label="Fields that differ">
					{pair.fields.map((field, i) => (
						<div key={i} class="change">
							<code>
								{field.path} <b>{field.a ?? (field.moved_to ? "" : "is not there")}</b>
							</code>
							<code>
								{field.moved_to ?? field.path}{" "}
								<b>{field.b ?? (field.moved_to ? "is its place here" : "is not there")}</b>
							</code>
						</div>
					))}
				</section>
			)}
			<div class="both">
				<Side name="A" detail={pair.a} />
				<Side name="B" detail={pair.b} />
			</div>
		</div>
	);
}

function Side({ name, detail }: { name: string; detail?: Detail }) {
	return detail ? <MessageView detail={detail} /> : <p class="panel vacant">{name} has no such message.</p>;
}
