import { Button, classes, IconButton } from "../shared/controls";
import { ThemeButton } from "../shared/theme";
import { cells, locked, playing, welcome } from "./board";
import { openDialog } from "./dialogs";
import { drawings } from "./drawings";
import { history } from "./edits";
import { showHelp } from "./help";
import { Icon } from "./icon";
import { JoinDialog } from "./join";
import { Players } from "./people";
import { quests } from "./places";
import { online } from "./session";
import { SettingsDialog } from "./settings";
import { ShareDialog } from "./share";
import { Timer } from "./timer";

const questionMark = "M3 12a9 9 0 1 0 18 0 9 9 0 0 0-18 0M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 16.8v.1";

export function Header() {
	const { done, undone, undo, redo } = history;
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
					<Button tone="primary" onClick={() => openDialog(<JoinDialog />)}>
						Join
					</Button>
				)}
				<IconButton glyph={questionMark} label="Help" onClick={showHelp} />
				<ThemeButton />
				<IconButton glyph="settings" label="Settings" onClick={() => openDialog(<SettingsDialog />)} />
				<IconButton glyph="link" label="Share" onClick={() => openDialog(<ShareDialog />)} />
			</div>
		</header>
	);
}
