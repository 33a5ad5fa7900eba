import { useLive } from "./live";
import type { SceneryProps } from "./scene";
import type { Player, Position } from "./types";

/** How often a zone's objects are fetched, in milliseconds. */
const objectsPeriod = 1000;
/** More marks than this would hide the players, and slow the page. */
const mostMarks = 600;

/** What each kind of object is called, with the most important first. */
const kinds = {
	enemy: "Enemy",
	giver: "Mission giver",
	vendor: "Vendor",
	launchpad: "Launchpad",
	quickbuild: "Quickbuild",
	collectible: "Collectible",
	smashable: "Smashable",
	other: "Other",
};
const ranks = Object.keys(kinds);

interface Instance {
	map: number;
	instance: number;
	name: string;
}

interface ZoneObject extends Position {
	id: string;
	lot: number;
	kind: keyof typeof kinds;
	health?: number;
}

const isIn = (player: Player, { name, instance }: Instance) =>
	player.area === name && (player.detail ?? "instance 1") === `instance ${instance}`;

/** The objects and enemies of the instance that a scene's players are in. */
export function ZoneObjects({ players, locate }: SceneryProps) {
	const zone = useLive<Instance[]>("api/lu/zones")?.find((zone) => players.some((player) => isIn(player, zone)));
	const route = zone && `api/lu/zones/${zone.map}/${zone.instance}/objects`;
	return route ? <Marks key={route} route={route} locate={locate} /> : null;
}

function Marks({ route, locate }: { route: string; locate: SceneryProps["locate"] }) {
	const shown = (useLive<ZoneObject[]>(route, objectsPeriod) ?? [])
		.filter((object) => locate(object).every((percent) => percent >= 0 && percent <= 100))
		.sort((a, b) => ranks.indexOf(a.kind) - ranks.indexOf(b.kind))
		.slice(0, mostMarks)
		.reverse(); // What comes last is drawn on top.
	return (
		<>
			{shown.map((object) => {
				const [x, y] = locate(object);
				const health = object.health ? `, health ${object.health}` : "";
				return (
					<span
						key={object.id}
						class={`zone-mark ${object.kind}`}
						title={`${kinds[object.kind]}, LOT ${object.lot}${health}`}
						style={{ translate: `${x}cqw ${y}cqh` }}
					/>
				);
			})}
		</>
	);
}

export function Legend() {
	return (
		<ul class="zone-legend muted" aria-label="Marks on the map">
			{Object.entries(kinds).map(([kind, name]) => (
				<li key={kind}>
					<span class={`zone-mark ${kind}`} />
					{name}
				</li>
			))}
		</ul>
	);
}
