import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Button, classes, IconButton } from "../shared/controls";
import { Dialog } from "../shared/dialog";
import { Glyph } from "../shared/glyph";
import { stored } from "../shared/stored";
import { showError } from "../shared/toast";
import { saveFile } from "../shared/transfer";
import type { Detail } from "./api";
import { Editor } from "./editor";
import { FilterBox, setFilter } from "./filter-box";
import { glyphs, plural } from "./format";
import { GuessButton } from "./guess";
import { HoldBar } from "./hold-bar";
import { Counts, MessageList } from "./list";
import { MessageView, RevealButton } from "./message";
import * as proxy from "./proxy";
import { Sidebar } from "./sidebar";
import { Splitter } from "./splitter";
import * as traffic from "./traffic";

const withSidebar = stored("inspector.sidebar", innerWidth >= 1000);
const listShare = stored("inspector.split", 0.46);

export function Inspector() {
	useEffect(() => {
		void traffic.start();
		addEventListener("keydown", pauseOnSpace);
		return () => removeEventListener("keydown", pauseOnSpace);
	}, []);
	return (
		<main class="inspector">
			<Toolbar />
			{traffic.summary.value?.can_change && <HoldBar />}
			<SchemaMistakes />
			<div class="body">
				{withSidebar.value && <Sidebar />}
				<div class="split" style={{ "--share": listShare.value }}>
					<div class="panel">
						<Restrictions />
						<MessageList />
					</div>
					<Splitter share={listShare} label="Height of the list" />
					{proxy.draft.value ? <Editor draft={proxy.draft.value} /> : <Selected />}
				</div>
			</div>
			<footer class="status">
				<Source />
				<Counts />
				<Notices />
			</footer>
		</main>
	);
}

/** Space works wherever the focus is, but for the controls that have their own use for it. */
function pauseOnSpace(event: KeyboardEvent) {
	const taken = (event.target as Element).closest("input, select, button, dialog");
	if (event.key !== " " || taken || event.repeat || !traffic.pausable.value) return;
	event.preventDefault();
	traffic.togglePause();
}

function Toolbar() {
	const paused = traffic.until.value !== undefined;
	const empty = traffic.listing.value?.first === traffic.listing.value?.end;
	const several = traffic.range.value.from !== traffic.range.value.to;
	return (
		<div class="toolbar">
			<IconButton
				glyph={glyphs.sidebar}
				label={withSidebar.value ? "Hide the sidebar" : "Show the sidebar"}
				onClick={() => (withSidebar.value = !withSidebar.value)}
			/>
			<FilterBox />
			{traffic.pausable.value && (
				<>
					<Button glyph={paused ? "play" : "pause"} tone={paused ? "primary" : undefined} onClick={traffic.togglePause}>
						{paused ? "Resume" : "Pause"}
					</Button>
					<Button glyph={glyphs.clear} onClick={traffic.clear}>
						Clear
					</Button>
				</>
			)}
			<Button glyph="download" disabled={empty} onClick={() => traffic.save(several).catch(showError)}>
				{several ? "Save selection" : "Save list"}
			</Button>
			<RevealButton />
		</div>
	);
}

function SchemaMistakes() {
	const mistakes = traffic.summary.value?.schema_mistakes;
	if (!mistakes) return null;
	return (
		<div class="panel schema-mistakes" role="alert">
			<p class="warning">The schema was saved with a mistake, so the last good one is still in use.</p>
			<pre>{mistakes.join("\n\n")}</pre>
		</div>
	);
}

/** What keeps messages out of the list besides the filter, each with a way to undo it. */
function Restrictions() {
	const { connection, after, hidden } = traffic;
	const chips: { text: string; undo: () => void }[] = hidden.value.map((name) => ({
		text: `Without ${name.slice(name.indexOf(".") + 1)}`,
		undo: () => (hidden.value = hidden.value.filter((other) => other !== name)),
	}));
	if (after.value) chips.unshift({ text: `After no. ${after.value}`, undo: () => (after.value = undefined) });
	if (connection.value) chips.unshift({ text: `Connection ${connection.value}`, undo: () => (connection.value = 0) });
	if (chips.length === 0) return null;
	return (
		<div class="chips">
			{chips.map(({ text, undo }, i) => (
				<button key={i} type="button" class="chip" title="Undo" onClick={undo}>
					{text}
					<Glyph name="close" />
				</button>
			))}
		</div>
	);
}

const keys = [
	["↑ ↓", "Move; with Shift, select several"],
	["/", "Filter"],
	["f", "Follow its connection"],
	["h", "Hide its kind"],
	["Space", "Pause live traffic"],
];

function Selected() {
	const detail = traffic.detail.value;
	if (!detail) {
		return (
			<div class="panel unselected">
				<p>Choose a message to see its fields beside its bytes.</p>
				<dl>
					{keys.map(([key, effect]) => (
						<div key={key} class="row">
							<dt>
								<kbd>{key}</kbd>
							</dt>
							<dd>{effect}</dd>
						</div>
					))}
				</dl>
			</div>
		);
	}
	return (
		<MessageView detail={detail} onFilter={setFilter}>
			{detail.unknown_id && <GuessButton message={detail.id} />}
			{traffic.summary.value?.can_change && !detail.transport && <ResendButton detail={detail} />}
			<Button glyph="download" onClick={() => saveFile(`message-${detail.id}.jsonl`, new Blob([detail.json, "\n"]))}>
				Save
			</Button>
			<Button glyph={glyphs.bench} disabled={!detail.example} onClick={() => open(`workbench?message=${detail.id}`)}>
				Workbench
			</Button>
		</MessageView>
	);
}

function ResendButton({ detail }: { detail: Detail }) {
	const connection = proxy.openConnection(detail.connection);
	return (
		<Button
			glyph="redo"
			disabled={!connection}
			onClick={() => proxy.open({ copy: detail.id, connection, from: detail.from, edits: [] })}
		>
			Send a copy
		</Button>
	);
}

function Source() {
	const { summary, listing, offline, until } = traffic;
	if (offline.value) return <span class="source lost">Not connected</span>;
	if (!summary.value?.live) {
		return <span class="truncate">{`${listing.value?.growing ? "Reading " : ""}${summary.value?.capture ?? ""}`}</span>;
	}
	return until.value === undefined ? <span class="source live">Live</span> : <span class="source">Paused</span>;
}

function Notices() {
	const open = useSignal(false);
	const { notices = [], notice_count = 0 } = traffic.summary.value ?? {};
	const latest = notices.findLast((notice) => notice.lost) ?? notices.at(-1);
	if (!latest) return null;
	return (
		<>
			<button
				type="button"
				class={classes("notices row", latest.lost && "warning")}
				onClick={() => (open.value = true)}
			>
				<Glyph name="alert" />
				<b>{plural(notice_count, "notice")}</b>
				<span class="truncate">{latest.text}</span>
			</button>
			{open.value && (
				<Dialog
					title={notice_count > notices.length ? `The last ${notices.length} notices` : "Notices"}
					class="all-notices"
					onClose={() => (open.value = false)}
				>
					<ul>
						{notices.map(({ text, lost }, i) => (
							<li key={i} class={classes(lost && "warning")}>
								{text}
							</li>
						))}
					</ul>
				</Dialog>
			)}
		</>
	);
}
