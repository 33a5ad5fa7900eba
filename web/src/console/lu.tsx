import { ask } from "./dialogs";
import { count, day, moment } from "./format";
import { GameHeading, usePlayers } from "./game";
import { change, report, useLive } from "./live";
import { Legend, ZoneObjects } from "./lu_objects";
import { Action } from "./parts";
import { Characters, Players } from "./players";
import { type Projection, Scenes } from "./scene";
import { Table } from "./table";
import type { Game } from "./types";

// The game's y is up.
const projection: Projection = {
	flatten: ({ x, z }) => [x, z],
	least: 140,
	measure: (n) => count(n, "unit"),
	Scenery: ZoneObjects,
};

export function LegoUniverse({ game }: { game: Game }) {
	const players = usePlayers(game);
	return (
		<>
			<GameHeading game={game} players={players} />
			<div class="pair">
				{players?.some((player) => player.position) && (
					<div class="scenes">
						<Scenes players={players} projection={projection} />
						<Legend />
					</div>
				)}
				<div class="column">
					<Players game={game.name} players={players} />
					<Guilds />
				</div>
			</div>
			<div class="pair">
				<Characters
					game={game.name}
					consequence="The character is moved to where new ones begin, on the Venture Explorer. If it is online in another zone, it is disconnected first."
				/>
				<BugReports />
			</div>
		</>
	);
}

interface Guild {
	id: string;
	name: string;
	founded: string;
	members: { id: string; name: string; rank: string }[];
}

function Guilds() {
	return (
		<Table
			title="Guilds"
			rows={useLive<Guild[]>("api/lu/guilds")}
			empty="Nobody has founded one yet."
			keyOf={(guild) => guild.id}
			words={(guild) => [guild.name, ...guild.members.map((member) => member.name)]}
			columns={{
				Name: (guild) => guild.name,
				Founded: (guild) => <time class="muted">{day(guild.founded)}</time>,
				Members: (guild) => (
					<ul class="members">
						{guild.members.map(({ id, name, rank }) => (
							<li key={id}>
								{name} <small class="muted">{rank}</small>
							</li>
						))}
					</ul>
				),
			}}
		/>
	);
}

interface BugReport {
	id: number;
	time: string;
	account: string;
	character: string;
	map: number;
	body: string;
	selection: string;
	other_player: string;
	client_version: string;
}

function BugReports() {
	const remove = ({ id, character }: BugReport) =>
		ask(`Delete the report of ${character}?`, "It cannot be brought back.", "Delete", () =>
			report(change("DELETE", `api/lu/bug-reports/${id}`), "Deleted the report."),
		);
	const circumstances = (bug: BugReport) => [
		bug.selection,
		`map ${bug.map}`,
		Number(bug.other_player) !== 0 && `about player ${bug.other_player}`,
		bug.client_version && `client ${bug.client_version}`,
	];
	return (
		<Table
			title="Bug reports"
			rows={useLive<BugReport[]>("api/lu/bug-reports")?.toReversed()}
			empty="None. What players send from the client's help window appears here."
			keyOf={(bug) => String(bug.id)}
			words={(bug) => [bug.character, bug.account, bug.body]}
			columns={{
				From: (bug) => (
					<>
						<p title={`Account ${bug.account}`}>{bug.character}</p>
						<time class="muted">{moment(bug.time)}</time>
					</>
				),
				Report: (bug) => (
					<>
						<p class="typed">{bug.body}</p>
						<small class="muted typed">{circumstances(bug).filter(Boolean).join(" · ")}</small>
					</>
				),
			}}
			actions={(bug) => (
				<Action on={`report ${bug.id}`} danger onClick={() => remove(bug)}>
					Delete
				</Action>
			)}
		/>
	);
}
