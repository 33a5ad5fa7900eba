import { Button, classes } from "../shared/controls";
import { Glyph, type GlyphName } from "../shared/glyph";
import type { Listing, Row } from "./api";
import { glyphs, hue, number, plural } from "./format";
import { Scroller } from "./scroller";
import * as traffic from "./traffic";

export function MessageList() {
	const listing = traffic.listing.value;
	const behind = listing?.growing && !traffic.tailing.value && traffic.until.value === undefined;
	return (
		<section class="messages" aria-label="Messages">
			<div class="entry heading caption">
				<span class="id">No.</span>
				<span class="time">Time, UTC</span>
				<span>Conn.</span>
				<span>From</span>
				<span>Message</span>
				<span class="size">Size</span>
				<span>Fields</span>
			</div>
			<Scroller
				first={listing?.first}
				end={listing?.end ?? 0}
				viewport={traffic.viewport}
				onMove={traffic.scrollTo}
				row={drawRow}
				attributes={{
					class: "rows",
					role: "listbox",
					tabIndex: 0,
					"aria-label": "Messages",
					"aria-multiselectable": true,
					"aria-activedescendant": `message-${traffic.cursor.value}`,
					onKeyDown,
				}}
			/>
			{listing && listing.first === listing.end && <p class="vacant">{whyEmpty(listing)}</p>}
			{behind && listing.end - traffic.viewport.top.value > traffic.viewport.page.value + 1 && (
				<span class="to-newest">
					<Button glyph={glyphs.bottom} onClick={() => (traffic.tailing.value = true)}>
						Newest
					</Button>
				</span>
			)}
		</section>
	);
}

function whyEmpty({ kept, unsearched, growing, newest }: Listing): string {
	if (unsearched > 0) return "Searching…";
	if (kept > 0 && newest !== traffic.after.value) return "No message matches.";
	return growing ? "Waiting for traffic. Messages appear here as they pass." : "There are no messages.";
}

function drawRow(position: number) {
	const row = traffic.rowAt(position);
	if (!row) return <div key={`at ${position}`} class="entry pending" />;
	const { from, to } = traffic.range.value;
	const selected = row.id >= from && row.id <= to;
	return <MessageRow key={row.id} row={row} selected={selected} current={row.id === traffic.cursor.value} />;
}

function MessageRow({ row, selected, current }: { row: Row; selected: boolean; current: boolean }) {
	return (
		<div
			id={`message-${row.id}`}
			class={classes("entry", current && "current", row.error && "failed", row.transport && "transport")}
			role="option"
			tabIndex={-1}
			aria-selected={selected}
			onMouseDown={(event) => {
				event.preventDefault(); // The list keeps the focus, because a row is removed when it scrolls away.
				event.currentTarget.closest<HTMLElement>(".rows")?.focus();
				if (!(event.target as Element).closest("button")) traffic.select(row, event.shiftKey);
			}}
		>
			<span class="id">{row.id}</span>
			<span class="time" title={row.time}>
				{row.time?.slice(-15, -3)}
			</span>
			<ConnectionName id={row.connection} protocol={row.protocol} />
			<From side={row.from} />
			<span class="name">
				<span class="truncate">{row.message}</span>
				{row.guessed && <abbr title={`Guessed: ${row.guessed}`}>?</abbr>}
				{row.marked && <abbr title="Something in it is odd">!</abbr>}
			</span>
			<span class="size">{number(row.size)}</span>
			<span class="preview truncate">
				{row.change && (
					<span class={`change ${row.change}`} title={`By ${row.changed_by}`}>
						{row.change}
					</span>
				)}
				{row.error ??
					row.preview.map(([name, value]) => (
						<>
							{name} <b>{value}</b>{" "}
						</>
					))}
			</span>
			<span class="actions">
				{row.connection !== 0 && (
					<RowAction glyph={glyphs.follow} label={`Follow connection ${row.connection}`} act={() => follow(row)} />
				)}
				<RowAction glyph={glyphs.hide} label={`Hide ${row.message}`} act={() => hide(row)} />
			</span>
		</div>
	);
}

// A live row may move from under the pointer before the button is let go.
function RowAction({ glyph, label, act }: { glyph: GlyphName; label: string; act: () => void }) {
	return (
		<button type="button" tabIndex={-1} title={label} aria-label={label} onMouseDown={(e) => e.button === 0 && act()}>
			<Glyph name={glyph} />
		</button>
	);
}

export function ConnectionName({ id, protocol }: { id: number; protocol: string }) {
	return (
		<span class="connection truncate" style={{ "--hue": hue(id) }}>
			{id !== 0 && <b>{id}</b>} {protocol}
		</span>
	);
}

export function From({ side }: { side: Row["from"] }) {
	return (
		<span class={`from ${side}`}>
			<Glyph name={glyphs[side]} />
			<span>{side}</span>
		</span>
	);
}

const hide = (row: Row) => traffic.setHidden(row.protocol, row.message, true);

function follow(row: Row) {
	traffic.connection.value = traffic.connection.value === row.connection ? 0 : row.connection;
}

function onKeyDown(event: KeyboardEvent) {
	if (event.ctrlKey || event.metaKey || event.altKey) return;
	const page = Math.max(1, Math.floor(traffic.viewport.page.value) - 1);
	const steps: Record<string, number> = {
		ArrowDown: 1,
		ArrowUp: -1,
		j: 1,
		k: -1,
		PageDown: page,
		PageUp: -page,
		End: Number.MAX_SAFE_INTEGER,
		Home: -Number.MAX_SAFE_INTEGER,
	};
	const [rows, current] = [steps[event.key], traffic.detail.value];
	if (rows) traffic.step(rows, event.shiftKey);
	else if (event.key === "h" && current) hide(current);
	else if (event.key === "f" && current) follow(current);
	else if (event.key === "Escape") traffic.deselect();
	else return;
	event.preventDefault();
}

/** How much of the traffic the list shows, and what is lost. */
export function Counts() {
	const listing = traffic.listing.value;
	if (!listing) return null;
	const { kept, dropped, unsearched, later } = listing;
	const shown = listing.end - listing.first;
	return (
		<>
			<span class="tally">
				{shown === kept ? plural(kept, "message") : `${number(shown)} of ${plural(kept, "message")}`}
			</span>
			{later > 0 && <span class="later">{number(later)} since the pause</span>}
			{dropped > 0 && <span class="warning">{plural(dropped, "older message")} dropped to make room</span>}
			{unsearched > 0 && <progress aria-label="Searching" max={kept} value={kept - unsearched} />}
		</>
	);
}
