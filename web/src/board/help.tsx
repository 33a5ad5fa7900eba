import { useSignal } from "@preact/signals";
import { Button } from "../shared/controls";
import { Dialog } from "../shared/dialog";
import { toast } from "../shared/toast";
import { mySlot, playing, welcome } from "./board";
import { followCommand } from "./command";
import { closeDialog, openDialog } from "./dialogs";
import type { Art } from "./drawings";
import { type Bindable, bind, chosenKeys, commands, keyOf, nameOfKey, shortKey } from "./hotkeys";
import { Icon } from "./icon";
import { palettes } from "./palettes";
import { nameOf } from "./places";
import { secret } from "./session";
import { copy, linkTo } from "./share";

const gestures = [
	["Click, tap or Enter", "Choose a mark"],
	["Right click or long press", "Cross out; on an item, take it"],
	["Drag", "Paint blank cells"],
	["Wheel", "Step through the marks; with Shift, if the page scrolls"],
	["Middle click", "My marker"],
	["Arrow keys", "Move; with Shift, onto doors"],
	["Ctrl+Z", "Undo; with Shift, redo"],
	["Tab", "Go to the next panel"],
];

export const showHelp = () => openDialog(<HelpDialog />);

function HelpDialog() {
	return (
		<Dialog title="Help" class="help" onClose={closeDialog}>
			<dl>
				{gestures.map(([gesture, effect]) => (
					<div key={gesture}>
						<dt>{gesture}</dt>
						<dd class="muted">{effect}</dd>
					</div>
				))}
			</dl>
			{welcome.value?.editable && <FollowHelp />}
			<p class="row wrap">
				A key acts on the cell that you point at. To change one, click it here and press another.
				<Button disabled={Object.keys(chosenKeys.value).length === 0} onClick={() => (chosenKeys.value = {})}>
					Restore the usual keys
				</Button>
			</p>
			{[{ title: "Anywhere", choices: commands }, ...palettes].map(({ title, choices }) => (
				<section key={title}>
					<h3 class="caption">{title}</h3>
					<div class="options">
						{choices.map((action) => (
							<Binding key={action.id} action={action} />
						))}
					</div>
				</section>
			))}
		</Dialog>
	);
}

/** The link is copied and never shown, since the page may be on a stream. */
function FollowHelp() {
	const name = playing.value ? nameOf(mySlot.value) : "NAME";
	return (
		<section class="follow stack">
			<h3 class="caption">Follow the game</h3>
			<p>
				Run this where your emulator runs. It moves your pin, and opens each dungeon's map as you enter. In RetroArch,
				turn on Settings, Network, Network Commands. In FCEUX, BizHawk or Mesen, load the script that{" "}
				<code>retrowire follow --lua</code> prints. It is off in race mode.
			</p>
			<p class="row wrap">
				<code>{followCommand("EDIT-LINK", name)}</code>
				<Button glyph="copy" onClick={() => copy(followCommand(linkTo(secret), name), "command")}>
					Copy it with the link
				</Button>
			</p>
		</section>
	);
}

function Binding({ action }: { action: Bindable & { art?: Art } }) {
	const listening = useSignal(false);
	const hear = (event: KeyboardEvent) => {
		const key = nameOfKey(event);
		if (!listening.value || !key) return;
		event.preventDefault();
		listening.value = false;
		for (const loser of bind(action, key)) toast(`${loser.label} no longer has a key.`);
	};
	return (
		<button
			type="button"
			class="option"
			data-binding={action.id}
			aria-pressed={listening.value}
			onClick={(event) => {
				event.currentTarget.focus(); // Safari does not.
				listening.value = true;
			}}
			onBlur={() => (listening.value = false)}
			onKeyDown={hear}
		>
			{action.art && <Icon art={action.art} />}
			<span class="label">{listening.value ? "Press a key…" : action.label}</span>
			<kbd>{shortKey(keyOf(action)) || "none"}</kbd>
		</button>
	);
}
