import { GameHeading, usePlayers } from "./game";
import { Players } from "./players";
import { type Projection, Scenes } from "./scene";
import type { Game } from "./types";

// The game's units are centimetres, with z up.
const projection: Projection = { flatten: ({ x, y }) => [x / 100, -y / 100], least: 16, measure: (n) => `${n} m` };

export function Worlds({ game }: { game: Game }) {
	const players = usePlayers(game);
	return (
		<>
			<GameHeading game={game} players={players} />
			<div class="scenes">{players && <Scenes players={players} projection={projection} />}</div>
			<Players game={game.name} players={players} />
		</>
	);
}
