import type { ComponentType } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { Panel } from "../shared/controls";
import { count, roundUp, tint, whereabouts } from "./format";
import type { Player, Position } from "./types";

type Point = [east: number, south: number];

/** How a game's places are drawn from above. */
export interface Projection {
	flatten: (position: Position) => Point;
	/** The least height of a scene, in the units of flatten. */
	least: number;
	/** Names a distance. */
	measure: (distance: number) => string;
	/** Draws what stands on the ground besides the players. */
	Scenery?: ComponentType<SceneryProps>;
}

export interface SceneryProps {
	/** Those in the scene, who are all in one place. */
	players: Player[];
	/** Returns how far across and down the scene a position is, in percent. */
	locate: (position: Position) => Point;
}

/** How often the players' places are fetched, in milliseconds. A dot takes as long to glide there. */
export const movePeriod = 400;
const aspect = 4 / 3;
const trailLength = 20;
/** Leaves out the point to which the dot is still gliding. */
const behind = (trail: Point[]) => (matchMedia("(prefers-reduced-motion)").matches ? trail : trail.slice(0, -1));
const mostScenes = 12;
/** A larger crowd is dots alone. */
const mostNamed = 30;

/** One scene for each place that has players, so that a few steps show, however far apart the groups are. */
export function Scenes({ players, projection }: { players: Player[]; projection: Projection }) {
	const places = new Map<string, Player[]>();
	for (const player of players.filter((p) => p.position)) {
		const place = whereabouts(player);
		places.get(place)?.push(player) ?? places.set(place, [player]);
	}
	const busiest = [...places].sort(([, a], [, b]) => b.length - a.length).slice(0, mostScenes);
	return (
		<>
			{busiest
				.sort(([a], [b]) => a.localeCompare(b))
				.map(([place, there]) => (
					<Scene key={place} title={place} players={there} projection={projection} />
				))}
			{places.size > mostScenes && <p class="muted">And {count(places.size - mostScenes, "quieter place")}.</p>}
		</>
	);
}

interface View {
	middle: Point;
	height: number;
}

/** Keeps a view for as long as it suits the points, so that the ground stays still beneath the dots. */
function frame(points: Point[], least: number, old?: View): View {
	const range = (axis: 0 | 1): Point => [
		Math.min(...points.map((p) => p[axis])),
		Math.max(...points.map((p) => p[axis])),
	];
	const [[west, east], [north, south]] = [range(0), range(1)];
	const height = Math.max(least, 1.5 * (south - north), (1.5 * (east - west)) / aspect);
	const suits = old && old.height < 3 * height && points.flatMap((p) => locate(p, old)).every((n) => n > 7 && n < 93);
	return suits ? old : { middle: [(west + east) / 2, (north + south) / 2], height };
}

/** Returns how far across and down a view a point is, in percent. */
function locate([x, y]: Point, { middle, height }: View): Point {
	return [50 + (100 * (x - middle[0])) / (height * aspect), 50 + (100 * (y - middle[1])) / height];
}

/** Returns where each player has been, latest last. A jump starts a trail afresh. */
function useTrails(players: Player[], { flatten, least }: Projection): Map<string, Point[]> {
	const trails = useRef(new Map<string, Point[]>());
	return useMemo(() => {
		const extend = ({ id, position }: Player): [string, Point[]][] => {
			if (!position) return [];
			const [at, trail] = [flatten(position), trails.current.get(id) ?? []];
			const [x, y] = trail.at(-1) ?? at;
			return [[id, Math.hypot(at[0] - x, at[1] - y) > least / 2 ? [at] : [...trail.slice(-trailLength), at]]];
		};
		trails.current = new Map(players.flatMap(extend));
		return trails.current;
	}, [players]);
}

function Scene({ title, players, projection }: { title: string; players: Player[]; projection: Projection }) {
	const trails = useTrails(players, projection);
	const kept = useRef<View>(undefined);
	const view = frame([...trails.values()].flat(), projection.least, kept.current);
	kept.current = view;

	const cell = roundUp(view.height / 14);
	const [left, top] = locate(
		[Math.round(view.middle[0] / cell) * cell, Math.round(view.middle[1] / cell) * cell],
		view,
	);
	const side = (100 * cell) / view.height;
	const ground = {
		"--cell": `${side}cqh`,
		"--left": `${left}cqw`,
		"--top": `${top}cqh`,
		"--glide": `${movePeriod * 1.1}ms`,
	};
	const named = players.length <= mostNamed;
	return (
		<Panel title={title} class="scene" aside={<span class="muted">{count(players.length, "player")}</span>}>
			<div class="ground">
				<div class="grid" style={ground}>
					<svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
						{named &&
							[...trails].map(([id, trail]) => (
								<polyline
									key={id}
									style={tint(id)}
									points={behind(trail)
										.map((p) => locate(p, view))
										.join(" ")}
								/>
							))}
					</svg>
					{projection.Scenery && (
						<projection.Scenery players={players} locate={(at) => locate(projection.flatten(at), view)} />
					)}
					{players.map(({ id, name }) => {
						const [x, y] = locate(trails.get(id)?.at(-1) ?? view.middle, view);
						return (
							<span key={id} class="dot" title={name} style={{ ...tint(id), translate: `${x}cqw ${y}cqh` }}>
								{named && <b>{name}</b>}
							</span>
						);
					})}
					<small class="scale">{projection.measure(cell)}</small>
				</div>
			</div>
		</Panel>
	);
}
