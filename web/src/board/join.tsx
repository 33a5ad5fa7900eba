import { useSignal } from "@preact/signals";
import { Button } from "../shared/controls";
import { Dialog } from "../shared/dialog";
import { stored } from "../shared/stored";
import { players, playing } from "./board";
import { cssColor, wireColor } from "./people";
import type { Person } from "./protocol";
import { max_name } from "./schema.gen";
import { join, playingAs } from "./session";
import { closeDialog } from "./windows";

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
	const known = playingAs.value ?? lastProfile.value;
	const name = useSignal(known?.name ?? "");
	const color = useSignal(known ? cssColor(known.color) : freeColor());
	const tooLong = new TextEncoder().encode(name.value.trim()).length > max_name;
	const submit = (event: Event) => {
		event.preventDefault();
		lastProfile.value = { name: name.value.trim(), color: wireColor(color.value) };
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
						{tooLong
							? `Too long: ZHelper has room for ${max_name} plain letters.`
							: "Come back under the same name, and your markers are still yours."}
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
							checked={color.value === css}
							onChange={() => (color.value = css)}
						/>
					))}
					<input
						type="color"
						aria-label="Another colour"
						title="Another colour"
						value={color.value}
						onInput={(event) => (color.value = event.currentTarget.value)}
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
