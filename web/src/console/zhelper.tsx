import { Button, Panel, Switch } from "../shared/controls";
import { request } from "../shared/operator";
import { toast } from "../shared/toast";
import { saveFile } from "../shared/transfer";
import { ask, Field, Form, openDialog, Tick } from "./dialogs";
import { tint } from "./format";
import { GameHeading, usePlayers } from "./game";
import { change, report, settled, useLive } from "./live";
import { Action, CopyButton, Empty, glyphs, Swatch, Tag } from "./parts";
import { Kick } from "./players";
import type { Game, Player } from "./types";

interface Board {
	name: string;
	address?: string;
	away?: string[];
	waiting?: Waiter[];
	locked: boolean;
	open?: boolean;
	edit_link: string;
	view_link: string;
}

interface Waiter {
	name?: string;
	address: string;
}

const boardsRoute = "api/zhelper/boards";
const routeOf = (board: Board, part = "") => `${boardsRoute}/${board.name}${part}`;
const keptInBackups = "The board as it is now is kept among the data folder's backups.";

export function ZHelper({ game }: { game: Game }) {
	const players = usePlayers(game);
	const boards = useLive<Board[]>(boardsRoute);
	return (
		<>
			<GameHeading game={game} players={players}>
				<Button glyph={glyphs.add} onClick={() => openDialog(<AddBoard />)}>
					Add a board
				</Button>
			</GameHeading>
			{boards?.map((board) => (
				<BoardPanel key={board.name} board={board} players={players?.filter((p) => p.area === board.name) ?? []} />
			))}
		</>
	);
}

function BoardPanel({ board, players }: { board: Board; players: Player[] }) {
	const { name } = board;
	const turn = (part: string, whenOn: string, whenOff: string) => (on: boolean) =>
		report(change(on ? "PUT" : "DELETE", routeOf(board, part)), `${on ? whenOn : whenOff} ${name}.`);
	const reset = () =>
		ask(`Reset ${name}?`, `It is emptied for a new game, and its players stay. ${keptInBackups}`, "Reset", () =>
			report(change("POST", routeOf(board, "/reset")), `Reset ${name}.`),
		);
	const remove = () =>
		ask(`Remove ${name}?`, `Its players are disconnected, and its links stop working. ${keptInBackups}`, "Remove", () =>
			report(change("DELETE", routeOf(board)), `Removed ${name}.`),
		);
	const save = async () => saveFile(`${name}.json`, await (await request("GET", routeOf(board, "/export"))).blob());
	const actions = (
		<span class="actions">
			<Action on={name} onClick={() => report(save(), `Exported ${name}.`)}>
				Export
			</Action>
			<Action on={name} onClick={() => openDialog(<ImportBoard board={board} />)}>
				Import
			</Action>
			<Action on={name} onClick={() => openDialog(<ReplaceLinks board={board} />)}>
				New links
			</Action>
			<Action on={name} danger onClick={reset}>
				Reset
			</Action>
			{name !== "default" && (
				<Action on={name} danger onClick={remove}>
					Remove
				</Action>
			)}
		</span>
	);
	return (
		<Panel title={`Board ${name}`} class="board" aside={actions}>
			<div class="sides">
				<div class="maps">
					<Screens title="Overworld" columns={16} players={players.filter((player) => !player.detail)} />
					<Screens title="Dungeons" columns={8} players={players.filter((player) => player.detail)} />
				</div>
				<Roster board={board} players={players} />
				<div class="column">
					<Link url={board.edit_link} purpose="play" board={name} />
					<Link url={board.view_link} purpose="watch" board={name} />
					{board.address && (
						<div class="paste link">
							<span>
								<span class="muted">In ZHelper 4:</span> <code>{board.address}</code>
							</span>
							<CopyButton text={board.address} what={`address of ${name}`} />
						</div>
					)}
					<Switch
						label="Locked"
						help="Only its own players can join, and none who was kicked."
						on={board.locked}
						onChange={turn("/lock", "Locked", "Unlocked")}
					/>
					{board.address && (
						<Switch
							label="Open to all"
							help="Anyone who reaches its port can read and edit it with ZHelper, without asking."
							on={board.open ?? false}
							onChange={turn("/open", "Opened", "Closed")}
						/>
					)}
				</div>
			</div>
		</Panel>
	);
}

/** Those who ask to join, those who are on the board, and those who are away. */
function Roster({ board, players }: { board: Board; players: Player[] }) {
	const { waiting = [], away = [] } = board;
	const decide = (waiter: Waiter, action: string, done: string) => () =>
		report(change("POST", routeOf(board, action), waiter), `${done} ${waiter.name || waiter.address}.`);
	const remove = (name: string) => (
		<Action
			on={name}
			danger
			onClick={() =>
				ask(`Remove ${name}?`, `Their items, markers and notes go too. ${keptInBackups}`, "Remove", () =>
					report(change("POST", routeOf(board, "/remove-player"), { name }), `Removed ${name}.`),
				)
			}
		>
			Remove player
		</Action>
	);
	return (
		<ul class="seats">
			{waiting.map((waiter, i) => (
				<li key={`${i} ${waiter.address}`} class="row wrap">
					<Tag hue="orange">waiting</Tag>
					{waiter.name}
					<span class="muted truncate">{waiter.address}</span>
					<span class="decision row">
						<Action on={waiter.name || waiter.address} onClick={decide(waiter, "/admit", "Admitted")}>
							Admit
						</Action>
						<Action on={waiter.name || waiter.address} danger onClick={decide(waiter, "/refuse", "Refused")}>
							Refuse
						</Action>
					</span>
				</li>
			))}
			{players.map((player) => (
				<li key={player.id} class="row">
					<Swatch of={player.id} />
					{player.name}
					<span class="muted truncate">{player.detail}</span>
					<Kick game="zhelper" player={player} />
				</li>
			))}
			{players.length === 0 && <Empty>Nobody is on this board.</Empty>}
			{away.map((name) => (
				<li key={name} class="row">
					{name}
					<span class="muted truncate">away</span>
					{remove(name)}
				</li>
			))}
		</ul>
	);
}

/** Opens by the way that this page came, since the public address may not be reachable from here. */
function Link({ url, purpose, board }: { url: string; purpose: string; board: string }) {
	return (
		<div class="paste link">
			<a href={`board${new URL(url).hash}`} target="_blank" rel="noreferrer">
				The link to {purpose}
			</a>
			<CopyButton text={url} what={`link to ${purpose} ${board}`} />
		</div>
	);
}

const rows = 8;

/** The screens of the overworld, or the rooms of all dungeons in one. */
function Screens({ title, columns, players }: { title: string; columns: number; players: Player[] }) {
	const middle = (cell: number, of: number) => (100 * (cell + 0.5)) / of;
	return (
		<div class="ground" style={{ flex: columns, aspectRatio: String(columns / rows) }}>
			<div class="grid">
				<small class="caption corner">{title}</small>
				{players.map(
					({ id, name, position: at }) =>
						at && (
							<span
								key={id}
								class="dot"
								title={name}
								style={{ ...tint(id), translate: `${middle(at.x, columns)}cqw ${middle(at.y, rows)}cqh` }}
							>
								<b>{name}</b>
							</span>
						),
				)}
			</div>
		</div>
	);
}

function AddBoard() {
	const add = async (field: (name: string) => string) => {
		const port = field("port").trim();
		if (!/^\d*$/.test(port)) throw new Error("The port must be a number.");
		await change("POST", boardsRoute, { name: field("name").trim(), port: Number(port), no_port: !!field("no_port") });
		toast("Added the board.");
	};
	return (
		<Form title="Add a board" action="Add" onSubmit={add}>
			<Field label="Name" name="name" required maxLength={32} />
			<Field label="Port" name="port" maxLength={5} help="Without one, it gets the next that is free." />
			<Tick name="no_port" label="No port: only its links open it" />
		</Form>
	);
}

function ImportBoard({ board }: { board: Board }) {
	let file: File | undefined;
	const send = async () => {
		await settled(request("POST", routeOf(board, "/import"), file));
		toast(`Imported ${board.name}.`);
	};
	return (
		<Form title={`Replace ${board.name} with a file?`} action="Import" tone="danger" onSubmit={send}>
			<p>{keptInBackups}</p>
			<input
				type="file"
				accept=".json"
				required
				aria-label="An exported board"
				onChange={(event) => (file = event.currentTarget.files?.[0])}
			/>
		</Form>
	);
}

function ReplaceLinks({ board }: { board: Board }) {
	const replace = async (field: (name: string) => string) => {
		await change("POST", routeOf(board, "/links"), { edit: !!field("edit"), view: !!field("view") });
		toast("Made new links.");
	};
	return (
		<Form title={`Replace the links of ${board.name}?`} action="Replace" tone="danger" onSubmit={replace}>
			<p>
				The old ones stop working, and the pages that came by them close. With a new link to play, ZHelper on other
				machines has to be admitted again.
			</p>
			<Tick name="edit" label="The link to play" checked />
			<Tick name="view" label="The link to watch, which overlays use too" checked />
		</Form>
	);
}
