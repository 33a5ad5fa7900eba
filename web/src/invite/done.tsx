import { IconButton } from "../shared/controls";
import { Glyph } from "../shared/glyph";
import { showError, toast } from "../shared/toast";
import { copyText } from "../shared/transfer";
import { Incompatible } from "./choice";
import type { Accepted, Game, Incompatibility, Invitation } from "./server";

/** The last step: which games there are, and what to type into each. */
export function Done({ invitation, accepted }: { invitation: Invitation; accepted: Accepted }) {
	const { name, games, misfits = [], local_only } = accepted;
	return (
		<>
			<h1>{invitation.account ? "Your password is changed" : "Your account is ready"}</h1>
			<p>
				Set up a game as shown below. Then log in as <b>{name}</b>, with the password that you chose.
			</p>
			{local_only && (
				<p class="warning row">
					<Glyph name="alert" />
					These addresses work only on the server's own machine. Ask your host for the one to use in their place.
				</p>
			)}
			{games.map((game) => (
				<Setup key={game.name} game={game} problems={misfits.filter((found) => found.game === game.name)} />
			))}
		</>
	);
}

function Setup({ game: { title, paste }, problems }: { game: Game; problems: Incompatibility[] }) {
	const copy = (lines: string) => copyText(lines).then(() => toast(`Copied the lines for ${title}.`), showError);
	return (
		<section class="setup" aria-label={title}>
			<h2>{title}</h2>
			<p class="muted">{paste ? `${paste.where}:` : "It needs no account. Ask your host for the link to a board."}</p>
			{paste && (
				<div class="paste">
					<pre>{paste.lines}</pre>
					<IconButton glyph="copy" label={`Copy the lines for ${title}`} onClick={() => copy(paste.lines)} />
				</div>
			)}
			{problems.map((found) => (
				<Incompatible key={found.field} found={found} />
			))}
		</section>
	);
}
