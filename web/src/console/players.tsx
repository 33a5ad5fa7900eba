import type { ComponentChildren } from "preact";
import { ask } from "./dialogs";
import { coordinates, whereabouts } from "./format";
import { change, report, useLive } from "./live";
import { Action, Swatch, Tag } from "./parts";
import { Table } from "./table";
import type { Player } from "./types";

export function Kick({ game, player }: { game: string; player: Player }) {
	const kick = () =>
		report(change("POST", `api/${game}/players/${encodeURIComponent(player.id)}/kick`), `Kicked ${player.name}.`);
	return (
		<Action
			on={player.name}
			danger
			onClick={() => ask(`Kick ${player.name}?`, "They are disconnected, and can come back.", "Kick", kick)}
		>
			Kick
		</Action>
	);
}

const where = (player: Player) => whereabouts(player) || <span class="muted">Nowhere</span>;
const wordsOf = (player: Player) => [player.name, player.account, whereabouts(player)];

export function Players({ game, players }: { game: string; players?: Player[] }) {
	return (
		<Table
			title="Players online"
			rows={players}
			empty="Nobody is online. The overview has the lines that players paste into their client."
			keyOf={(player) => player.id}
			words={wordsOf}
			columns={{
				Name: (player) => (
					<span class="row">
						<Swatch of={player.id} />
						{player.name}
					</span>
				),
				Account: (player) => player.account,
				Where: where,
				Position: (player) => <span class="position muted">{coordinates(player)}</span>,
			}}
			actions={(player) => <Kick game={game} player={player} />}
		/>
	);
}

interface CharactersProps {
	game: string;
	consequence: string;
	/** Gives a character's actions that only this game has. */
	actions?: (character: Player) => ComponentChildren;
}

export function Characters({ game, consequence, actions }: CharactersProps) {
	const characters = useLive<(Player & { online: boolean })[]>(`api/${game}/characters`, 5000);
	const sendBack = ({ id, name }: Player) =>
		ask(`Send ${name} back to the start?`, consequence, "Send back", () =>
			report(change("POST", `api/${game}/characters/${id}/send-to-start`), `Sent ${name} back to the start.`),
		);
	return (
		<Table
			title="Characters"
			rows={characters}
			empty="Nobody has made one yet."
			keyOf={(character) => character.id}
			words={wordsOf}
			columns={{
				Name: (character) => (
					<span class="row">
						{character.name}
						{character.online && <Tag hue="green">online</Tag>}
					</span>
				),
				Account: (character) => character.account,
				Where: where,
			}}
			actions={(character) => (
				<>
					{actions?.(character)}
					<Action on={character.name} onClick={() => sendBack(character)}>
						Send to the start
					</Action>
				</>
			)}
		/>
	);
}
