import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton, Panel } from "../shared/controls";
import { showError } from "../shared/toast";
import { cells, mySlot, playing, range, slots } from "./board";
import { set } from "./edits";
import { Badge } from "./people";
import { timeCellOf } from "./progress";
import { type Cell, cellAt, maxNoteLength, notesPerPlayer } from "./protocol";

// Each player has lines of their own, so that two who write at once cannot overwrite each other.
const linesOf = (slot: number) => range(notesPerPlayer).map((line) => cellAt("note", slot, line));

const writtenAt = (note: Cell) => Number(cells.get(timeCellOf(note) ?? ""));

/** The newest note comes first, so that it is in sight however many there are. */
export function Notes() {
	const notes = slots
		.flatMap((slot) => linesOf(slot).map((cell) => ({ slot, cell, text: cells.get(cell) })))
		.filter(({ text }) => text)
		.sort((a, b) => writtenAt(b.cell) - writtenAt(a.cell));
	const list = useRef<HTMLUListElement>(null);
	useLayoutEffect(() => void list.current?.scrollTo({ top: 0 }), [notes[0]?.cell]);
	return (
		<Panel title="Notes" class="notes">
			<ul ref={list}>
				{notes.map(({ slot, cell, text }) => (
					<li key={cell}>
						<Badge slot={slot} />
						<span>{text}</span>
						{playing.value && <IconButton glyph="close" label="Erase the note" onClick={() => set(cell, 0)} />}
					</li>
				))}
				{notes.length === 0 && <li class="empty">Prices, hints, plans: everyone sees what is noted here.</li>}
			</ul>
			{playing.value && <NewNote />}
		</Panel>
	);
}

function NewNote() {
	const draft = useSignal("");
	const add = (event: Event) => {
		event.preventDefault();
		const text = draft.value.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ").trim();
		const lines = linesOf(mySlot.value);
		const free = lines[lines.findLastIndex((cell) => cells.get(cell)) + 1] ?? lines.find((cell) => !cells.get(cell));
		if (!free) return showError(`You have ${notesPerPlayer} notes, which is the limit. Erase one first.`);
		if (text) set(free, text);
		draft.value = "";
	};
	return (
		<form onSubmit={add}>
			<input
				class="input"
				aria-label="New note"
				placeholder="Add a note"
				enterKeyHint="send"
				maxLength={maxNoteLength}
				value={draft.value}
				onInput={(event) => (draft.value = event.currentTarget.value)}
				onKeyDown={(event) => event.key === "Escape" && !event.isComposing && event.currentTarget.blur()}
			/>
		</form>
	);
}
