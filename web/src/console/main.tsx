import "../shared/base.css";
import "../shared/form.css";
import "./styles/layout.css";
import "./styles/tables.css";
import "./styles/charts.css";
import "./styles/scenes.css";
import "./styles/uo.css";
import { type FunctionComponent, render } from "preact";
import { Glyph } from "../shared/glyph";
import { currentPage, Shell } from "../shared/shell";
import { followTheme } from "../shared/theme";
import { Accounts } from "./accounts";
import { Dialogs } from "./dialogs";
import { PlainGame } from "./game";
import { failures, useLive } from "./live";
import { AdminLog } from "./log";
import { LegoUniverse } from "./lu";
import { Overview } from "./overview";
import { Heading } from "./parts";
import type { Game, Status } from "./types";
import { UltimaOnline } from "./uo";
import { Worlds } from "./worlds";
import { ZHelper } from "./zhelper";

const gamePages: Record<string, FunctionComponent<{ game: Game }>> = {
	zhelper: ZHelper,
	worlds: Worlds,
	uo: UltimaOnline,
	lu: LegoUniverse,
};

function Page({ status }: { status: Status }) {
	const game = status.games.find(({ name }) => name === currentPage);
	if (game && !game.running) {
		const facts = [`This server was started without it. To host it, start the server as: retrowire serve ${game.name}`];
		return <Heading title={`${game.title} is not running`} facts={facts} />;
	}
	if (game) {
		const GamePage = gamePages[game.name] ?? PlainGame;
		return <GamePage game={game} />;
	}
	if (currentPage === "accounts") return <Accounts status={status} />;
	return currentPage === "log" ? <AdminLog /> : <Overview status={status} />;
}

function Console() {
	const status = useLive<Status>("api/status", 2000);
	const alarms = [
		...[...new Set(failures.value.values())].map((why) => `${why} What is shown may be out of date.`),
		...(status?.problems ?? []).map(({ part, cause }) => `A problem with the ${part}: ${cause}`),
	];
	return (
		<main>
			<div class="page">
				<div class="alarms">
					{alarms.map((text) => (
						<p key={text} class="alarm row" role="alert">
							<Glyph name="alert" />
							{text}
						</p>
					))}
				</div>
				{status && <Page status={status} />}
			</div>
			<Dialogs />
		</main>
	);
}

followTheme();
render(
	<Shell>
		<Console />
	</Shell>,
	document.body,
);
