import { useRef } from "preact/hooks";
import { Button, Switch } from "../shared/controls";
import { Confirm, Dialog } from "../shared/dialog";
import { showError, toast } from "../shared/toast";
import { saveFile } from "../shared/transfer";
import { cells, locked, players, playing, restorable, welcome } from "./board";
import { closeDialog, openDialog } from "./dialogs";
import { set } from "./edits";
import { JoinDialog } from "./join";
import { quests } from "./places";
import { wheelSteps } from "./pointer";
import { callRoute } from "./session";

const replaceBoard = (action: string, done: string, body?: BodyInit) =>
	callRoute("POST", action, body).then(() => {
		closeDialog();
		toast(done);
	}, showError);

const exportBoard = () =>
	callRoute("POST", "export")
		.then(async (response) => saveFile(`${welcome.value?.name}-board.json`, await response.blob()))
		.catch(showError);

export function SettingsDialog() {
	const chooser = useRef<HTMLInputElement>(null);
	const disabled = !playing.value;
	const cellSwitch = (cell: string) => ({
		disabled,
		on: cells.get(cell) !== 0,
		onChange: (on: boolean) => set(cell, Number(on)),
	});
	const importFile = (input: HTMLInputElement) => {
		const file = input.files?.[0];
		if (file) replaceBoard("import", "Imported the board.", file).then(() => (input.value = ""));
	};
	return (
		<Dialog title="Settings" class="settings" onClose={closeDialog}>
			<h3 class="caption">For everyone on the board</h3>
			<div class="row">
				<span class="segments">
					{Object.entries(quests).map(([name, label]) => {
						const value = name === "0" ? 0 : name;
						return (
							<Button
								key={name}
								disabled={disabled}
								pressed={cells.get("quest") === value}
								onClick={() => set("quest", value)}
							>
								{label}
							</Button>
						);
					})}
				</span>
				quest
			</div>
			<Switch
				label="Mirrored overworld"
				help="Flips the regions and the dimmed screens. Marks stay."
				{...cellSwitch("mirrored")}
			/>
			<Switch
				label="Race mode"
				help="Hints light nothing up, screens are not counted, and games are not followed."
				{...cellSwitch("race")}
			/>
			<Switch
				label="Locked"
				help="Only the board's own players can join, and none who was kicked."
				disabled={disabled}
				on={locked.value}
				onChange={(on) => callRoute(on ? "PUT" : "DELETE", "lock").catch(showError)}
			/>
			<div class="row wrap">
				<Button glyph="download" onClick={exportBoard}>
					Export
				</Button>
				<Button glyph="upload" disabled={disabled} onClick={() => chooser.current?.click()}>
					Import
				</Button>
				<Button glyph="restart" disabled={disabled} onClick={() => openDialog(<ResetDialog />)}>
					Reset
				</Button>
				{restorable.value && (
					<Button
						glyph="undo"
						disabled={disabled}
						onClick={() => replaceBoard("restore", "Brought back the old board.")}
					>
						Bring back the old board
					</Button>
				)}
				<input ref={chooser} type="file" accept=".json" hidden onChange={(event) => importFile(event.currentTarget)} />
			</div>
			<AwayPlayers />
			<h3 class="caption">For you</h3>
			<Switch
				label="The wheel steps through marks"
				help="In a window that has to be scrolled, it does so only with Shift."
				on={wheelSteps.value}
				onChange={(on) => (wheelSteps.value = on)}
			/>
			<div class="row wrap">
				<Button disabled={disabled} onClick={() => openDialog(<JoinDialog />)}>
					Change name or colour
				</Button>
			</div>
		</Dialog>
	);
}

function ResetDialog() {
	return (
		<Confirm
			title="Reset the board?"
			action="Reset for everyone"
			onClose={closeDialog}
			onConfirm={() => replaceBoard("reset", "Reset the board.")}
		>
			This empties it for every player. The old board is kept, and Settings can bring it back.
		</Confirm>
	);
}

function AwayPlayers() {
	const away = players.value.filter((player) => player.name && player.away);
	if (away.length === 0) return null;
	return (
		<>
			<h3 class="caption">Players who are away</h3>
			<div class="row wrap">
				{away.map(({ name }) => (
					<Button key={name} disabled={!playing.value} onClick={() => openDialog(<RemoveDialog name={name} />)}>
						Remove {name}
					</Button>
				))}
			</div>
		</>
	);
}

function RemoveDialog({ name }: { name: string }) {
	return (
		<Confirm
			title={`Remove ${name}?`}
			action="Remove"
			onClose={closeDialog}
			onConfirm={() => replaceBoard("remove-player", `Removed ${name}.`, JSON.stringify({ name }))}
		>
			Their items, triforces, markers and notes go too. The host keeps a copy of the board as it is now.
		</Confirm>
	);
}
