import { Button, classes, IconButton } from "../shared/controls";
import { Glyph } from "../shared/glyph";
import { ThemeButton } from "../shared/theme";
import { cells, locked, playing, welcome } from "./board";
import { drawings } from "./drawings";
import { done, redo, undo, undone } from "./edits";
import { Icon } from "./icon";
import { Players } from "./people";
import { quests } from "./places";
import { closure, online, refused, turnedAway, unanswered } from "./session";
import { Timer } from "./timer";
import { dialog } from "./windows";

export function Header() {
	const open = (name: typeof dialog.value) => () => (dialog.value = name);
	const traits = [
		`${quests[cells.get("quest")]} quest`,
		cells.get("mirrored") && "mirrored",
		cells.get("race") && "race",
	];
	return (
		<header class="top">
			<div class="identity row">
				<Icon art={drawings.triangle} />
				<div class="truncate">
					<h1 class="truncate">{welcome.value?.name === "default" ? "Zelda 1 tracker" : welcome.value?.name}</h1>
					<p class="muted truncate">{[...traits, locked.value && "locked"].filter(Boolean).join(" · ")}</p>
				</div>
			</div>
			<Players />
			<Timer />
			<div class="tools row">
				<span class={classes("status", online.value ? "online" : "offline")} role="status">
					{!online.value ? "Offline" : playing.value ? "Live" : "Watching"}
				</span>
				{playing.value && (
					<>
						<IconButton glyph="undo" label="Undo" disabled={done.value.length === 0} onClick={undo} />
						<IconButton glyph="redo" label="Redo" disabled={undone.value.length === 0} onClick={redo} />
					</>
				)}
				{!playing.value && welcome.value?.editable && (
					<Button tone="primary" onClick={open("join")}>
						Join
					</Button>
				)}
				<IconButton glyph="keyboard" label="Mouse, touch and keys" onClick={open("keys")} />
				<ThemeButton />
				<IconButton glyph="settings" label="Settings" onClick={open("settings")} />
				<IconButton glyph="link" label="Share" onClick={open("share")} />
			</div>
		</header>
	);
}

/** What the player must not miss. It stays until it is dismissed or over, and floats so as to move nothing. */
export function Notices() {
	const waiting = unanswered.value.length;
	return (
		<div class="notices" role="alert">
			{!online.value && (
				<div class="row">
					<Glyph name="alert" />
					<p>
						Offline, and trying to reconnect. {closure.value?.reason}{" "}
						{playing.value && (waiting ? `Marks waiting to be sent: ${waiting}.` : "You can go on marking.")}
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
			<Refusals />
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
