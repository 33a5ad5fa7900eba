import { Button, IconButton } from "../shared/controls";
import { Glyph } from "../shared/glyph";
import { playerNamed, playing, waiting } from "./board";
import type { Waiter } from "./protocol";
import { closure, countPending, decide, online, refused, turnedAway } from "./session";

/** More would cover the board. */
const maxShownWaiters = 3;

/** What the player must not miss. It stays until it is dismissed or over, and floats so as to move nothing. */
export function Notices() {
	const pending = countPending();
	const unshown = waiting.value.length - maxShownWaiters;
	return (
		<div class="notices" role="alert">
			{!online.value && (
				<div class="row">
					<Glyph name="alert" />
					<p>
						Offline, and trying to reconnect. {closure.value?.reason}{" "}
						{playing.value && (pending ? `Marks waiting to be sent: ${pending}.` : "You can go on marking.")}
					</p>
				</div>
			)}
			{turnedAway.value && (
				<div class="row">
					<Glyph name="eye" />
					<p>{turnedAway.value} You can watch.</p>
					<IconButton glyph="close" label="Dismiss" onClick={() => (turnedAway.value = "")} />
				</div>
			)}
			{waiting.value.slice(0, maxShownWaiters).map((waiter) => (
				<Request key={waiter.id} waiter={waiter} />
			))}
			{unshown > 0 && <div class="row">And {unshown} more. Lock the board in Settings to turn newcomers away.</div>}
			<Refusals />
		</div>
	);
}

function Request({ waiter: { id, name } }: { waiter: Waiter }) {
	return (
		<div class="row wrap waiter">
			<Glyph name="lock" />
			<p>
				<b>{name || "Someone"}</b> asks to join from ZHelper.{" "}
				{playerNamed(name) && "They would play as the player of that name."}
			</p>
			<Button onClick={() => decide(id, false)}>Refuse</Button>
			<Button tone="primary" onClick={() => decide(id, true)}>
				Admit
			</Button>
		</div>
	);
}

export function Refusals() {
	return refused.value.length === 0 ? null : (
		<div class="row refusals">
			<Glyph name="alert" />
			<div>
				<b>Not applied</b>
				<ul>
					{refused.value.map((line, i) => (
						<li key={i}>{line}</li>
					))}
				</ul>
			</div>
			<IconButton glyph="close" label="Dismiss" onClick={() => (refused.value = [])} />
		</div>
	);
}
