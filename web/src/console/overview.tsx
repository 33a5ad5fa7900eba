import { useState } from "preact/hooks";
import { Button } from "../shared/controls";
import { request } from "../shared/operator";
import { saveFile } from "../shared/transfer";
import { BroadcastButton } from "./broadcast";
import { count, duration, tint } from "./format";
import { History, spans } from "./history";
import { report } from "./live";
import { CopyButton, Heading, Swatch } from "./parts";
import type { Endpoint, Game, Status } from "./types";

async function downloadBackup() {
	const backup = await (await request("GET", "api/backup")).blob();
	saveFile(`retrowire-${new Date().toISOString().slice(0, 10)}.db`, backup);
}

export function Overview({ status }: { status: Status }) {
	const [longest, setLongest] = useState(spans["5 min"]);
	const running = status.games.filter((game) => game.running);
	const stopped = status.games.filter((game) => !game.running).map((game) => game.title);
	const facts = [
		`Up for ${duration(Date.now() - Date.parse(status.started))}`,
		count(status.accounts, "account"),
		`registration is ${status.registration_open ? "open" : "closed"}`,
	];
	return (
		<>
			<Heading title="Overview" facts={facts}>
				<div class="choices">
					{Object.entries(spans).map(([label, span]) => (
						<Button key={label} pressed={span === longest} onClick={() => setLongest(span)}>
							{label}
						</Button>
					))}
				</div>
				{running.some((game) => game.name !== "zhelper") && (
					<BroadcastButton route="api/broadcast" audience="every game that has chat" />
				)}
				<Button glyph="download" onClick={() => report(downloadBackup(), "Downloaded a backup of all that is saved.")}>
					Download a backup
				</Button>
			</Heading>
			<History games={running} longest={longest} />
			<div class="games">
				{running.map((game) => (
					<GameCard key={game.name} game={game} />
				))}
			</div>
			<footer class="muted">
				<p>{status.advice}</p>
				<p>
					{stopped.length > 0 && `Not running: ${stopped.join(", ")}. `}retrowire {status.version}
				</p>
			</footer>
		</>
	);
}

function GameCard({ game }: { game: Game }) {
	const errors = Object.entries(game.traffic.errors).filter(([, n]) => n > 0);
	return (
		<section class="panel game" aria-label={game.title} style={tint(game.name)}>
			<header>
				<Swatch of={game.name} />
				<h2>
					<a href={game.name}>{game.title}</a>
				</h2>
				<span class="muted">{game.players} online</span>
				{game.endpoints[0]?.address && <Address endpoint={game.endpoints[0]} />}
			</header>
			{game.endpoints[0] && <Instructions endpoint={game.endpoints[0]} />}
			{game.endpoints.slice(1).map((other) => (
				<p key={other.label} class="muted">
					<code>{other.address}</code> ({other.label}): {other.advice}
				</p>
			))}
			{errors.length > 0 && (
				<p class="muted">Errors so far: {errors.map(([cause, n]) => `${n} ${cause.replace("_", " ")}`).join(", ")}.</p>
			)}
		</section>
	);
}

function Address({ endpoint }: { endpoint: Endpoint }) {
	return (
		<span class="address row">
			<span class="caption">{endpoint.udp ? "UDP" : "TCP"}</span>
			<code>{endpoint.address}</code>
			<CopyButton text={endpoint.address} what={`address of ${endpoint.label}`} />
		</span>
	);
}

function Instructions({ endpoint: { label, advice, paste, note, links } }: { endpoint: Endpoint }) {
	return (
		<>
			<p class="muted">{paste ? `${paste.where}:` : advice}</p>
			{paste && (
				<div class="paste">
					<pre>{paste.lines}</pre>
					<CopyButton text={paste.lines} what={`lines for ${label}`} />
				</div>
			)}
			{links?.map((link) => (
				<div key={link.key} class="paste link">
					<a href={link.url} target="_blank" rel="noreferrer">
						{link.label}
					</a>
					<CopyButton text={link.url} what={`link ${link.label.toLowerCase()}`} />
				</div>
			))}
			{note && <p class="muted">{note}</p>}
		</>
	);
}
