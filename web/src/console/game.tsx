import type { ComponentChildren } from "preact";
import { BroadcastButton } from "./broadcast";
import { count } from "./format";
import { useLive } from "./live";
import { Heading } from "./parts";
import { Players } from "./players";
import { movePeriod } from "./scene";
import type { Game, Player } from "./types";

export const usePlayers = (game: Game) => useLive<Player[]>(`api/${game.name}/players`, movePeriod);

interface GameHeadingProps {
	game: Game;
	players?: Player[];
	/** Buttons in the place of the one that broadcasts. */
	children?: ComponentChildren;
}

export function GameHeading({ game, players, children }: GameHeadingProps) {
	return (
		<Heading
			title={game.title}
			facts={[`${count(players?.length ?? game.players, "player")} online`, game.endpoints[0]?.address]}
		>
			{children ?? <BroadcastButton route={`api/${game.name}/broadcast`} audience={game.title} />}
		</Heading>
	);
}

/** The page of a game that has none of its own. */
export function PlainGame({ game }: { game: Game }) {
	const players = usePlayers(game);
	return (
		<>
			<GameHeading game={game} players={players} />
			<Players game={game.name} players={players} />
		</>
	);
}
