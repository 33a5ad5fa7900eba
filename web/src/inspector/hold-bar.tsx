import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Button, classes, IconButton } from "../shared/controls";
import { Glyph } from "../shared/glyph";
import { glyphs, number } from "./format";
import * as proxy from "./proxy";

/** The filter by which a proxy holds messages, those that wait, and the way to a new one. */
export function HoldBar() {
	useEffect(proxy.start, []);
	const { held = [], held_count = 0 } = proxy.state.value ?? {};
	const connection = proxy.openConnection();
	return (
		<div class="hold-bar">
			<HoldFilter />
			{held.length > 0 && (
				<>
					<div class="held">
						{held.map(({ id, message, from, connection }) => (
							<button
								key={id}
								type="button"
								class="chip"
								title={`From the ${from}, on connection ${connection}`}
								aria-pressed={id === proxy.draft.value?.held}
								onClick={() => proxy.openHeld(id)}
							>
								{message}
							</button>
						))}
					</div>
					<Button glyph="play" onClick={proxy.releaseAll}>
						Send all {number(held_count)}
					</Button>
				</>
			)}
			<Button
				glyph={glyphs.add}
				disabled={!connection}
				onClick={() => proxy.open({ connection, from: "client", edits: [] })}
			>
				Compose
			</Button>
		</div>
	);
}

/** It applies at Enter and not while it is typed, since half a filter would hold up the game. */
function HoldFilter() {
	const typed = useSignal<string | undefined>(undefined);
	const mistake = useSignal("");
	const applied = proxy.state.value?.hold ?? "";
	const text = typed.value ?? applied;
	const apply = async (filter: string) => {
		try {
			await proxy.setHold(filter);
			typed.value = undefined;
			mistake.value = "";
		} catch (error) {
			mistake.value = (error as Error).message;
		}
	};
	return (
		<form
			class={classes("filter hold", mistake.value && "wrong", applied && "holding")}
			onSubmit={(event) => {
				event.preventDefault();
				void apply(text);
			}}
		>
			<Glyph name="pause" />
			<input
				value={text}
				placeholder={'Hold messages for editing, such as  from == "client"'}
				aria-label="Hold"
				aria-invalid={Boolean(mistake.value)}
				spellcheck={false}
				autocomplete="off"
				autocapitalize="off"
				onInput={(event) => {
					typed.value = event.currentTarget.value;
					mistake.value = "";
				}}
			/>
			{text !== applied && <kbd>Enter</kbd>}
			{applied && <IconButton glyph="close" label="Stop holding" onClick={() => apply("")} />}
			{mistake.value && (
				<div class="popup mistake" role="alert">
					<code>{mistake.value}</code>
				</div>
			)}
		</form>
	);
}
