import type { ComponentChildren } from "preact";
import { Dialog } from "../shared/dialog";
import { Glyph } from "../shared/glyph";
import { cells, holdingOf, markerOn, mySlot, slots, startAt } from "./board";
import { picking } from "./dialogs";
import { drawings } from "./drawings";
import { choose, set } from "./edits";
import { elementOf } from "./focus";
import { commands, keyOf, shortKey } from "./hotkeys";
import { Icon } from "./icon";
import { holdingGlyphs } from "./items";
import { actions } from "./keyboard";
import { mapName, mapOf, showMap } from "./levels";
import { groupsOf, levelShownBy, paletteOf } from "./palettes";
import { Badge } from "./people";
import { describePlace, nameOf } from "./places";
import { type Cell, kindOf } from "./protocol";

const close = () => (picking.value = undefined);

/** Everything that can be done to a cell, each one click away. */
export function Picker({ cell }: { cell: Cell }) {
	const palette = paletteOf(cell);
	if (!palette) return null;
	return (
		<Dialog title={describePlace(cell)} class="picker" onClose={close} onOpen={(dialog) => placeBeside(dialog, cell)}>
			<div class="stack" data-zone>
				<Commands cell={cell} />
				{groupsOf(palette).map(([title, choices]) => (
					<section key={title}>
						{title && <h3 class="caption">{title}</h3>}
						<div class="options">
							{choices.map((choice) => (
								<Option
									key={choice.id}
									label={choice.label}
									hotkey={keyOf(choice)}
									on={cells.get(cell) === choice.value}
									act={() => choose(cell, choice.value)}
								>
									{choice.art && <Icon art={choice.art} vertical={kindOf(cell) === "vertical_door"} />}
								</Option>
							))}
						</div>
					</section>
				))}
			</div>
		</Dialog>
	);
}

function Commands({ cell }: { cell: Cell }) {
	const marker = markerOn(cell, mySlot.value);
	const start = startAt(cell);
	const holding = (state: string) =>
		kindOf(cell) === "item" && {
			on: cells.get(holdingOf(cell, mySlot.value)) === state,
			picture: <Glyph name={holdingGlyphs[state] ?? "check"} />,
		};
	const offered: Record<string, { on?: boolean; picture: ComponentChildren } | false | undefined> = {
		erase: { picture: <Glyph name="M9 20h11M4 15 14 5l6 6-9 9H9zM9 10l6 6" /> },
		marker: marker !== undefined && { on: cells.get(marker) !== 0, picture: <Badge slot={mySlot.value} /> },
		start: start && { on: cells.get(start[0]) === start[1], picture: <Icon art={drawings.flag} /> },
		have: holding("have"),
		seen: holding("seen"),
		skipped: holding("skipped"),
	};
	const level = kindOf(cell) === "screen" && levelShownBy(cells.get(cell));
	const map = level ? mapOf(level) : undefined;
	return (
		<div class="options commands">
			{commands.map((command) => {
				const offer = offered[command.id];
				return (
					offer && (
						<Option
							key={command.id}
							label={command.label}
							hotkey={keyOf(command)}
							on={offer.on}
							act={() => actions[command.id](cell)}
						>
							{offer.picture}
						</Option>
					)
				);
			})}
			{map !== undefined && (
				<Option label={`Open ${mapName(map)}`} act={() => showMap(map)}>
					<Icon art={drawings.map} />
				</Option>
			)}
			{slots.map((slot) => {
				const theirs = slot !== mySlot.value && markerOn(cell, slot);
				return (
					theirs &&
					cells.get(theirs) !== 0 && (
						<Option key={slot} label={`Remove ${nameOf(slot)}'s marker`} act={() => set(theirs, 0)}>
							<Badge slot={slot} />
						</Option>
					)
				);
			})}
		</div>
	);
}

interface OptionProps {
	label: string;
	hotkey?: string;
	on?: boolean;
	act: () => void;
	children: ComponentChildren;
}

function Option({ label, hotkey, on, act, children }: OptionProps) {
	const press = () => {
		close();
		act();
	};
	return (
		<button type="button" class="option" aria-label={label} aria-pressed={on} onClick={press}>
			{children}
			<span class="label">{label}</span>
			{hotkey && <kbd>{shortKey(hotkey)}</kbd>}
		</button>
	);
}

/** Puts the picker where it leaves its cell in sight. On a phone, the style sheet overrules this. */
function placeBeside(dialog: HTMLDialogElement, cell: Cell) {
	const at = elementOf(cell)?.getBoundingClientRect();
	if (!at) return;
	const margin = 8;
	const { offsetWidth: width, offsetHeight: height } = dialog;
	const within = (wanted: number, size: number, room: number) =>
		Math.max(Math.min(wanted, room - size - margin), margin);
	const side = [at.right + margin, at.left - margin - width].find((x) => x === within(x, width, innerWidth));
	const above = at.top - margin - height;
	const y = side !== undefined ? at.top - height / 3 : above >= margin ? above : at.bottom + margin;
	dialog.style.setProperty("--x", `${side ?? within(at.left - width / 2, width, innerWidth)}px`);
	dialog.style.setProperty("--y", `${within(y, height, innerHeight)}px`);
	dialog.querySelector<HTMLElement>("section [aria-pressed=true]")?.focus();
}
