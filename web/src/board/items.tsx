import { computed } from "@preact/signals";
import { classes, Panel } from "../shared/controls";
import { Glyph, type GlyphName } from "../shared/glyph";
import { cells, holdingOf, mySlot, numberAt, players, range, slots } from "./board";
import { Badges, CellButton, Flash } from "./cell";
import { type Art, drawings } from "./drawings";
import { toggle } from "./edits";
import { featuredSlot } from "./featured";
import { coordinate } from "./geography";
import { Icon } from "./icon";
import { boxesOf, entranceOf, levels, mapOf, overworldBoxes, showLevel } from "./levels";
import { choiceIn, hintPalette, itemPalette } from "./palettes";
import { describePlace, holdings, nameOf } from "./places";
import { blockersPerLevel, type Cell, cellAt, type Value } from "./protocol";
import { dungeons, Item, item_boxes, nobody } from "./schema.gen";

/** The slots whose progress fills the boxes: the player's own, that of an overlay's player, or else everyone's. */
const shownSlots = computed(() => {
	if (featuredSlot.value !== undefined) return [featuredSlot.value];
	return mySlot.value === nobody ? slots : [mySlot.value];
});
const hasSeveralPlayers = computed(() => players.value.filter((player) => player.name).length > 1);

export const holdingGlyphs: Record<Value, GlyphName> = { have: "check", seen: "eye", skipped: "M5 12h14" };

const notFindable: Value[] = [Item.shield, Item.heart_container, Item.disabled];
const unfound = computed(() => {
	const found = range(item_boxes).map((box) => cells.get(cellAt("item", box)));
	return itemPalette.choices.filter(({ value }) => !notFindable.includes(value) && !found.includes(value));
});

export function Items() {
	return (
		<Panel title="Items" class="items" aside={<Unfound />}>
			<div class="cards" data-zone>
				{levels.map((level) => (
					<LevelCard key={level} level={level} />
				))}
				<div class="card">
					<div class="title">
						<h3>Overworld</h3>
					</div>
					{overworldBoxes.map(({ box }, i) => (
						<Box key={box} box={box} ghost={[drawings.ladder, drawings.armos, drawings.sword][i]} />
					))}
					<span />
					{["Coast", "Armos", "Cave"].map((name) => (
						<small key={name} class="muted">
							{name}
						</small>
					))}
				</div>
			</div>
		</Panel>
	);
}

function Unfound() {
	return (
		<p class="unfound muted">
			<span>{unfound.value.length > 0 ? "Still to find" : "All found"}</span>
			{unfound.value.map(({ id, art, label }) => art && <Icon key={id} art={art} label={label} />)}
		</p>
	);
}

function LevelCard({ level }: { level: number }) {
	const { first, second, heart } = boxesOf(level);
	const entrance = entranceOf(level);
	const hint = choiceIn(hintPalette, numberAt("hint", level - 1));
	const blockers = range(blockersPerLevel).map((i) => cellAt("blocker", level - 1, i));
	const vacant = blockers.find((cell) => !cells.get(cell));
	return (
		<div class="card">
			<div class="title">
				<h3>
					<button type="button" tabIndex={-1} data-place={`map/${mapOf(level)}`} onClick={() => showLevel(level)}>
						Level {level} {entrance !== undefined && <span class="muted">{coordinate(entrance)}</span>}
					</button>
				</h3>
				{blockers
					.filter((cell) => cells.get(cell) || cell === vacant)
					.map((cell) => (
						<CellButton key={cell} cell={cell} class="blocker" ghost={stopSign} />
					))}
			</div>
			<Triforce level={level} />
			<Box box={first} />
			{second === undefined ? <span /> : <Box box={second} />}
			{heart === undefined ? <span /> : <Box box={heart} ghost={drawings.heartContainer} />}
			<CellButton cell={cellAt("hint", level - 1)} class="hint">
				<span class="truncate">{hint?.label ?? "Hint"}</span>
			</CellButton>
		</div>
	);
}

const stopSign: Art = { hue: "muted", line: "M4 12a8 8 0 1 0 16 0 8 8 0 0 0-16 0M6.5 17.5l11-11" };

function Box({ box, ghost }: { box: number; ghost?: Art }) {
	const cell = cellAt("item", box);
	const holding = (slot: number) => cells.get(holdingOf(cell, slot));
	const state = Object.keys(holdings).find((name) => shownSlots.value.some((slot) => holding(slot) === name));
	const glyph = state && holdingGlyphs[state];
	const remark = slots.filter(holding).map((slot) => `${nameOf(slot)}: ${holding(slot)}`);
	return (
		<CellButton cell={cell} class={classes("box", state)} ghost={ghost} remark={remark.join(", ")}>
			{glyph && (
				<span class="state">
					<Glyph name={glyph} />
				</span>
			)}
			<Owners has={(slot) => holding(slot) === "have"} />
		</CellButton>
	);
}

/** The other players who have something. */
function Owners({ has }: { has: (slot: number) => boolean }) {
	return hasSeveralPlayers.value ? (
		<Badges slots={slots.filter((slot) => slot !== mySlot.value && has(slot))} says=" has it" />
	) : null;
}

/** Level 9 has no triforce, so its place says that the game is won. */
export const prizeOf = (level: number): Art => (level === dungeons ? drawings.crown : drawings.triangle);

function Triforce({ level }: { level: number }) {
	const of = (slot: number): Cell => cellAt("triforce", level - 1, slot);
	const has = (slot: number) => cells.get(of(slot)) !== 0;
	const taken = shownSlots.value.some(has);
	const mine = of(Math.max(mySlot.value, 0));
	return (
		<button
			type="button"
			class={classes("cell triforce", taken && "taken")}
			data-cell={mine}
			data-value={Number(taken)}
			tabIndex={level === 1 ? 0 : -1}
			aria-pressed={taken}
			aria-label={describePlace(mine)}
			title={describePlace(mine)}
			onClick={() => toggle(mine)}
		>
			<span class="face">
				<Icon art={prizeOf(level)} />
				<Owners has={has} />
				<Flash place={cellAt("triforce", level - 1)} />
			</span>{" "}
		</button>
	);
}
