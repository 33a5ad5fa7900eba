import { Panel } from "../shared/controls";
import { count, tint } from "./format";
import { GameHeading, usePlayers } from "./game";
import { useLive } from "./live";
import { Characters, Players } from "./players";
import { type Projection, Scenes } from "./scene";
import type { Game, Player } from "./types";

const projection: Projection = { flatten: ({ x, y }) => [x, y], least: 16, measure: (n) => count(n, "tile") };

export function UltimaOnline({ game }: { game: Game }) {
	const players = usePlayers(game);
	return (
		<>
			<GameHeading game={game} players={players} />
			<div class="scenes">
				<Surface players={players ?? []} />
				{players && <Scenes players={players} projection={projection} />}
			</div>
			<div class="pair">
				<Players game={game.name} players={players} />
				<Characters
					game={game.name}
					consequence="The character is moved to the inn of Britain, whether or not it is online."
				/>
			</div>
		</>
	);
}

/** The part of Felucca that has the cities, in tiles, with room for a name below. The dungeons lie east of it. */
const surface = { width: 5120, height: 4300 };

function Surface({ players }: { players: Player[] }) {
	const cities = useLive<{ name: string; x: number; y: number }[]>("api/uo/cities", 60_000);
	const at = ({ x, y }: { x: number; y: number }) => ({
		translate: `${(100 * x) / surface.width}cqw ${(100 * y) / surface.height}cqh`,
	});
	const above = players.flatMap(({ id, name, area, position }) =>
		area === "Felucca" && position && position.x < surface.width ? [{ id, name, position }] : [],
	);
	return (
		<Panel title="Britannia" class="scene" aside={<span class="muted">{count(above.length, "player")}</span>}>
			<div class="ground">
				<div class="grid surface">
					{cities?.map((city) => (
						<span key={city.name} class="city" style={at(city)}>
							<b>{city.name}</b>
						</span>
					))}
					{above.map(({ id, name, position }) => (
						<span key={id} class="dot" title={name} style={{ ...tint(id), ...at(position) }} />
					))}
				</div>
			</div>
		</Panel>
	);
}
