import { Button, classes, Panel } from "../shared/controls";
import { cells, maps, mySlot, numberAt, playing, range, slotsThatVisited } from "./board";
import { CellButton, Flash, Pins } from "./cell";
import { set } from "./edits";
import { columns, coordinate } from "./geography";
import { Grid, ZoomButton } from "./grid";
import { lit } from "./highlights";
import {
	type DungeonView,
	dungeonView,
	dungeonWidth,
	entranceOf,
	levelLinkedTo,
	levelOf,
	mapName,
	namesakeWarning,
	showMap,
	shownClassicMap,
	shownMap,
} from "./levels";
import { Minimap } from "./minimap";
import { isNumberedStair } from "./palettes";
import { cssColor, wireColor } from "./people";
import { classicNames, nameOf } from "./places";
import { cellAt } from "./protocol";
import { rooms, screens } from "./schema.gen";

const views: [DungeonView, string][] = [
	["one", "Map"],
	["all", "All nine"],
	["classic", "Classic"],
];

export function Dungeons() {
	const view = dungeonView.value;
	const aside = (
		<>
			<span class="segments">
				{views.map(([name, label]) => (
					<Button key={name} pressed={view === name} onClick={() => (dungeonView.value = name)}>
						{label}
					</Button>
				))}
			</span>
			<ZoomButton />
		</>
	);
	return (
		<Panel title="Dungeons" class="dungeons" aside={aside}>
			<div class="stage">
				{view === "one" && <Tabs />}
				{view === "one" && <Dungeon map={shownMap.value} />}
				{view === "all" && <Tabs detailed />}
				{view === "classic" && <ClassicMaps />}
			</div>
		</Panel>
	);
}

const tint = (map: number) => ({ "--tint": cssColor(numberAt("color", map)) });

export function Tabs({ detailed }: { detailed?: boolean }) {
	return (
		<div class={detailed ? "tabs detailed" : "tabs"} data-zone>
			{maps.map((map) => (
				<Tab key={map} map={map} detailed={detailed} />
			))}
		</div>
	);
}

function Tab({ map, detailed }: { map: number; detailed?: boolean }) {
	const place = cellAt("map", map);
	const [word, number] = mapName(map).split(" ");
	const current = shownMap.value === map;
	const warning = namesakeWarning(map);
	return (
		<button
			type="button"
			class={classes("tab", lit.get(place) && "lit")}
			style={tint(map)}
			data-place={place}
			aria-label={`Open ${mapName(map)}`}
			title={warning || undefined}
			aria-current={current && !detailed}
			tabIndex={current ? 0 : -1}
			onClick={() => showMap(map)}
		>
			<span class={classes("name", word === "Map" && "muted", warning && "red")}>
				<span>{word} </span>
				{number}
				{warning && "!"}
				{detailed && <Entrance map={map} />}
			</span>
			<Minimap map={map} detailed={detailed} />
			<Pins place={place} />
			<Flash place={place} />
		</button>
	);
}

function Entrance({ map }: { map: number }) {
	const screen = entranceOf(levelLinkedTo(map));
	return screen === undefined ? null : <small class="muted"> at {coordinate(screen)}</small>;
}

export function Dungeon({ map }: { map: number }) {
	const color = cellAt("color", map);
	const linked = levelLinkedTo(map);
	return (
		<div class="dungeon" style={tint(map)}>
			<div class="row heading">
				<CellButton cell={cellAt("number", map)} class="number" tabStop>
					{numberAt("number", map) < 1 && (levelOf(map) || "?")}
				</CellButton>
				<h3 data-place={cellAt("map", map)}>
					{mapName(map)}
					{levelOf(map) === 0 && linked !== map + 1 && linked > 0 && <small class="muted"> for Level {linked}</small>}
					<Entrance map={map} />
				</h3>
				{namesakeWarning(map) && <p class="warning red">{namesakeWarning(map)}</p>}
				<label class="row colour muted">
					Colour
					<input
						type="color"
						data-color={color}
						value={cssColor(Number(cells.get(color)))}
						disabled={!playing.value}
						onChange={(event) => set(color, wireColor(event.currentTarget.value))}
					/>
				</label>
			</div>
			<Grid class="rooms" columns={dungeonWidth}>
				<StairLinks map={map} />
				{range(span * span).map((i) => (
					<Part key={i} map={map} row={Math.floor(i / span)} column={i % span} />
				))}
			</Grid>
		</div>
	);
}

/** Rooms and the doors between them take turns, in both directions. */
const span = 2 * dungeonWidth - 1;

function Part({ map, row, column }: { map: number; row: number; column: number }) {
	const [y, x] = [row >> 1, column >> 1];
	if (row % 2 && column % 2) return <span />;
	if (column % 2) return <CellButton class="door" cell={cellAt("horizontal_door", map, y * (dungeonWidth - 1) + x)} />;
	if (row % 2) return <CellButton class="door" cell={cellAt("vertical_door", map, y * dungeonWidth + x)} />;
	return <Room map={map} room={y * dungeonWidth + x} />;
}

/** A room that someone has been in is outlined. It is filled too, unless that was only another player. */
function Room({ map, room }: { map: number; room: number }) {
	const visitors = slotsThatVisited(map, room);
	const explored = visitors.length > 0;
	const visited = playing.value ? visitors.includes(mySlot.value) : explored;
	return (
		<CellButton
			class={classes("room", explored && "explored", visited && "visited")}
			cell={cellAt("room", map, room)}
			remark={explored ? `visited by ${visitors.map(nameOf).join(", ")}` : undefined}
			tabStop={room === 0}
		/>
	);
}

/** Joins the two ends of each numbered stair with a line. */
function StairLinks({ map }: { map: number }) {
	const stairs = range(rooms).filter((room) => isNumberedStair(numberAt("room", map, room)));
	// As in the grid's style, a room is twice as long as a door.
	const percent = (index: number) => `${((index * 3 + 1) / (dungeonWidth * 3 - 1)) * 100}%`;
	const [x, y] = [
		(room: number) => percent(room % dungeonWidth),
		(room: number) => percent(Math.floor(room / dungeonWidth)),
	];
	return (
		<svg class="stair-links" aria-hidden="true">
			{stairs.map((from) => {
				const to = stairs.find((room) => room > from && numberAt("room", map, room) === numberAt("room", map, from));
				const name = classes(lit.get(cellAt("room", map, from)) && "lit");
				return to !== undefined && <line key={from} class={name} x1={x(from)} y1={y(from)} x2={x(to)} y2={y(to)} />;
			})}
		</svg>
	);
}

function ClassicMaps() {
	const shown = shownClassicMap.value;
	return (
		<div class="classic">
			<div class="segments">
				{classicNames.map((name, map) => (
					<Button key={name} pressed={map === shown} onClick={() => (shownClassicMap.value = map)}>
						{name}
					</Button>
				))}
			</div>
			<ClassicMap map={shown} />
		</div>
	);
}

export function ClassicMap({ map }: { map: number }) {
	return (
		<Grid class="wide" columns={columns}>
			{range(screens).map((room) => (
				<CellButton key={room} class="room" cell={cellAt("classic", map, room)} tabStop={room === 0} />
			))}
		</Grid>
	);
}
