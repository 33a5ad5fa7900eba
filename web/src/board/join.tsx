import { useSignal } from "@preact/signals";
import { Button } from "../shared/controls";
import { Dialog } from "../shared/dialog";
import { stored } from "../shared/stored";
import { mySlot, playerNamed, players, playing } from "./board";
import { closeDialog } from "./dialogs";
import { cssColor, wireColor } from "./people";
import type { Person } from "./protocol";
import { max_name } from "./schema.gen";
import { join } from "./session";

const swatches = Object.entries({
	Green: "#4cd07d",
	Blue: "#55a8ff",
	Pink: "#ff7ac2",
	Orange: "#ff9b45",
	Violet: "#b18cff",
	Teal: "#3fd4d0",
	Yellow: "#f2dc4e",
	Red: "#ff6161",
});

const lastProfile = stored<Person | null>("board.profile", null);

function freeColor(): string {
	const taken = players.value.map(({ color }) => cssColor(color));
	return swatches.map(([, css]) => css).find((css) => !taken.includes(css)) ?? "#ffffff";
}

export function JoinDialog() {
	const me = players.value[mySlot.value];
	const known = me ?? lastProfile.value;
	const name = useSignal(known?.name ?? "");
	const chosenColor = useSignal<string | undefined>(undefined);
	const namesake = playerNamed(name.value);
	const usualColor = (namesake ?? known)?.color;
	const color = chosenColor.value ?? (usualColor === undefined ? freeColor() : cssColor(usualColor));
	const tooLong = new TextEncoder().encode(name.value.trim()).length > max_name;
	const advice =
		namesake && namesake !== me
			? `${namesake.name} is on this board. You will play as ${namesake.name}, with their items, markers and notes.`
			: "Your items, markers and notes go with this name, on any device and in ZHelper.";
	const submit = (event: Event) => {
		event.preventDefault();
		lastProfile.value = { name: name.value.trim(), color: wireColor(color) };
		join(lastProfile.value);
		closeDialog();
	};
	return (
		<Dialog title={playing.value ? "Your name and colour" : "Join the board"} onClose={closeDialog}>
			<form class="stack" onSubmit={submit}>
				<label class="field">
					<span class="caption">Name</span>
					<input
						class="input"
						name="name"
						autocomplete="nickname"
						value={name.value}
						onInput={(event) => (name.value = event.currentTarget.value)}
					/>
					<small class={tooLong ? "red" : "muted"}>
						{tooLong ? `Too long: ZHelper has room for ${max_name} plain letters.` : advice}
					</small>
				</label>
				<fieldset class="swatches row wrap">
					<legend class="caption">Colour</legend>
					{swatches.map(([label, css]) => (
						<input
							key={css}
							type="radio"
							name="color"
							aria-label={label}
							title={label}
							style={{ background: css }}
							checked={color === css}
							onChange={() => (chosenColor.value = css)}
						/>
					))}
					<input
						type="color"
						aria-label="Another colour"
						title="Another colour"
						value={color}
						onInput={(event) => (chosenColor.value = event.currentTarget.value)}
					/>
				</fieldset>
				<footer>
					<Button onClick={closeDialog}>{playing.value ? "Cancel" : "Just watch"}</Button>
					<Button tone="primary" submit disabled={tooLong}>
						{playing.value ? "Save" : "Join"}
					</Button>
				</footer>
			</form>
		</Dialog>
	);
}
