// How the edited schema reads all of the inspector's messages.
import { computed, effect, signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { oneAtATime } from "../inspector/api";
import { number, plural } from "../inspector/format";
import { classes } from "../shared/controls";
import { api } from "../shared/operator";
import { showError } from "../shared/toast";
import { currentResult, openMessage, schemaEdit } from "./state";

const outcomes = { decoded: "decoded", marked: "with marks", failed: "failed", unknown: "unknown" };
type Outcome = keyof typeof outcomes;

interface Reading {
	message: string;
	outcome: Outcome;
}

interface Result {
	tried: number;
	unfinished?: boolean;
	before: Partial<Record<Outcome, number>>;
	after: Partial<Record<Outcome, number>>;
	changes: { before: Reading; after: Reading; count: number; first: number }[];
}

const answer = signal<{ edit: typeof schemaEdit.value; result: Result } | undefined>(undefined);
const isEdited = computed(() => schemaEdit.value.protocol !== "" && Object.keys(schemaEdit.value.files).length > 0);

const run = oneAtATime(async () => {
	const edit = schemaEdit.peek();
	if (!isEdited.peek() || !currentResult.peek()?.checked || edit === answer.peek()?.edit) return;
	// The editor's footer tells of trouble with the server.
	const result = await api<Result>("POST", "api/workbench/try", edit).catch(() => undefined);
	answer.value = result && { edit, result };
});

const describe = ({ message, outcome }: Reading) =>
	outcome === "decoded" || outcome === "unknown" ? message : `${message}, ${outcomes[outcome]}`;

export function Trial() {
	useEffect(
		() =>
			effect(() => {
				if (currentResult.value?.checked) void run();
			}),
		[],
	);
	const { edit, result } = answer.value ?? {};
	if (!isEdited.value || !result?.tried || edit?.protocol !== schemaEdit.value.protocol) return null;
	const { tried, unfinished, before, after, changes } = result;
	const totals = (Object.keys(outcomes) as Outcome[])
		.map((outcome) => ({ outcome, now: after[outcome] ?? 0, was: before[outcome] ?? 0 }))
		.filter(({ now, was }) => now > 0 || was > 0);
	return (
		<section class={classes("panel trial", edit !== schemaEdit.value && "stale")} aria-label="The whole list">
			<header>
				<h2 class="caption">{`On ${unfinished ? "the first" : "all"} ${plural(tried, "message")}`}</h2>
				{totals.map(({ outcome, now, was }) => (
					<span key={outcome} class={classes(outcome === "failed" && now > 0 && "failure")}>
						{number(now)} {outcomes[outcome]} {now !== was && <small class="muted">was {number(was)}</small>}
					</span>
				))}
			</header>
			{changes.length > 0 && (
				<div class="chips">
					{changes.map((change) => (
						<button
							key={change.first}
							type="button"
							class={classes("chip", change.after.outcome === "failed" && "failure")}
							title="Show the first of these"
							onClick={() => openMessage(String(change.first), false).catch(showError)}
						>
							{`${number(change.count)} × ${describe(change.before)} → ${describe(change.after)}`}
						</button>
					))}
				</div>
			)}
		</section>
	);
}
