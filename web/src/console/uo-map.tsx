import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { Panel } from "../shared/controls";
import { request } from "../shared/operator";
import { showError } from "../shared/toast";
import { count, tint } from "./format";
import { useLive } from "./live";
import type { SceneryProps } from "./scene";
import type { Player } from "./types";

const felucca = "Felucca";

/** The tiles that a map shows. */
interface Bounds {
	west: number;
	north: number;
	width: number;
	height: number;
}

/** The part of Felucca that has the cities, in tiles, with room for a name below. The dungeons lie east of it. */
const surface: Bounds = { west: 0, north: 0, width: 5120, height: 4300 };

/** How many tiles, each way, a pixel of the radar's picture stands for. */
const radarScale = 4;

/** The most creatures that one map draws. */
const mostCreatures = 400;

const roleColours = { hostile: "red", wild: "brown", tame: "green", townsperson: "blue" };

interface Spot {
	x: number;
	y: number;
}

export interface Creature extends Spot {
	serial: number;
	name: string;
	role: keyof typeof roleColours;
	area: string;
}

/** What the maps draw besides the players. */
export const Shard = createContext<{ creatures: Creature[]; radar?: ImageBitmap }>({ creatures: [] });

const colourOf = (role: Creature["role"]) => ({ "--role": `var(--${roleColours[role]})` });

const placed = ({ x, y }: Spot, { west, north, width, height }: Bounds) => ({
	translate: `${(100 * (x - west)) / width}cqw ${(100 * (y - north)) / height}cqh`,
});

const inside = ({ x, y }: Spot, { west, north, width, height }: Bounds) =>
	west <= x && x < west + width && north <= y && y < north + height;

/** Returns the picture of Felucca, or nothing if the shard has no map files. */
export function useRadar(): ImageBitmap | undefined {
	const [radar, setRadar] = useState<ImageBitmap>();
	useEffect(() => {
		request("GET", "api/uo/radar")
			.then(async (answer) => answer.status === 200 && setRadar(await createImageBitmap(await answer.blob())))
			.catch(showError);
	}, []);
	return radar;
}

function Land({ radar, bounds }: { radar: ImageBitmap; bounds: Bounds }) {
	const [across, down] = [800, 600];
	const canvas = useRef<HTMLCanvasElement>(null);
	const { west, north, width, height } = bounds;
	useEffect(() => {
		const context = canvas.current?.getContext("2d");
		if (!context) return;
		context.reset();
		context.imageSmoothingEnabled = width / radarScale > across; // Close up, the pixels stay square.
		context.scale(across / width, down / height);
		context.drawImage(radar, -west, -north, radar.width * radarScale, radar.height * radarScale);
	}, [radar, west, north, width, height]);
	return <canvas ref={canvas} class="land" width={across} height={down} />;
}

/** Draws the creatures within bounds. Of those that would cover each other, it draws one. */
function Creatures({ creatures, bounds }: { creatures: Creature[]; bounds: Bounds }) {
	const cell = Math.max(1, bounds.width / 100);
	const byCell = new Map(
		creatures
			.filter((creature) => inside(creature, bounds))
			.sort((a, b) => a.serial - b.serial)
			.map((creature) => [`${Math.floor(creature.x / cell)} ${Math.floor(creature.y / cell)}`, creature]),
	);
	const shown = [...byCell.values()].sort((a, b) => a.serial - b.serial).slice(0, mostCreatures);
	return (
		<>
			{shown.map((creature) => (
				<span
					key={creature.serial}
					class="creature"
					title={creature.name}
					style={{ ...colourOf(creature.role), ...placed(creature, bounds) }}
				/>
			))}
		</>
	);
}

export function Scenery({ players, locate }: SceneryProps) {
	const { creatures, radar } = useContext(Shard);
	// Where two tiles fall in the scene tells which tiles it shows.
	const [[left, top], [right, bottom]] = [locate({ x: 0, y: 0, z: 0 }), locate({ x: 100, y: 100, z: 0 })];
	const [across, down] = [100 / (right - left), 100 / (bottom - top)];
	const bounds = { west: -left * across, north: -top * down, width: 100 * across, height: 100 * down };
	const area = players[0]?.area;
	return (
		<>
			{radar && area === felucca && <Land radar={radar} bounds={bounds} />}
			<Creatures creatures={creatures.filter((creature) => creature.area === area)} bounds={bounds} />
		</>
	);
}

export function Surface({ players }: { players: Player[] }) {
	const { creatures, radar } = useContext(Shard);
	const cities = useLive<(Spot & { name: string })[]>("api/uo/cities", 60_000);
	const above = players.flatMap(({ id, name, area, position }) =>
		area === felucca && position && inside(position, surface) ? [{ id, name, position }] : [],
	);
	const about = creatures.filter((creature) => creature.area === felucca && inside(creature, surface));
	const counts = `${count(above.length, "player")}, ${count(about.length, "creature")}`;
	return (
		<Panel title="Britannia" class="scene" aside={<span class="muted">{counts}</span>}>
			<div class="ground">
				<div class="grid surface">
					{radar && <Land radar={radar} bounds={surface} />}
					<Creatures creatures={about} bounds={surface} />
					{cities?.map((city) => (
						<span key={city.name} class="city" style={placed(city, surface)}>
							<b>{city.name}</b>
						</span>
					))}
					{above.map(({ id, name, position }) => (
						<span key={id} class="dot" title={name} style={{ ...tint(id), ...placed(position, surface) }} />
					))}
				</div>
			</div>
			<div class="roles row muted">
				{(Object.keys(roleColours) as Creature["role"][]).map((role) => (
					<span key={role} class="row">
						<i style={colourOf(role)} />
						{role}
					</span>
				))}
			</div>
		</Panel>
	);
}
