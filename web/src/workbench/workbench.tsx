import { batch, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { reveal, type Side } from "../inspector/api";
import { number } from "../inspector/format";
import { MessageView, RevealButton } from "../inspector/message";
import { Button, classes } from "../shared/controls";
import { Confirm } from "../shared/dialog";
import { Glyph } from "../shared/glyph";
import { showError } from "../shared/toast";
import { saveFile, sentence } from "../shared/transfer";
import { baseName, joinFiles } from "./drafts";
import { Editor } from "./editor";
import * as state from "./state";
import { Trial } from "./trial";

export function Workbench() {
	useEffect(() => void state.start().catch(showError), []);
	return (
		<main class="workbench">
			<Schema />
			<div class="results">
				<Bytes />
				<Trial />
				<Decoded />
			</div>
		</main>
	);
}

function Schema() {
	const { protocol, file, files, edits } = state;
	const resetting = useSignal(false);
	const names = Object.keys(files.value).sort();
	const save = ({ name, text }: { name: string; text: string }) => saveFile(name, new Blob([text]));
	return (
		<section class="panel schema" aria-label="Schema">
			<header>
				<h2 class="caption">Schema</h2>
				<select
					class="input"
					aria-label="Protocol"
					value={protocol.value}
					onChange={(e) => state.choose(e.currentTarget.value)}
				>
					{Object.keys(state.originals.value ?? {}).map((name) => (
						<option key={name} value={name}>
							{name || "Your own"}
						</option>
					))}
				</select>
				{names.length > 1 && (
					<select
						class="input"
						aria-label="File"
						value={file.value}
						onChange={(e) => (file.value = e.currentTarget.value)}
					>
						{names.map((name) => (
							<option key={name} value={name}>
								{name in edits.value ? `${baseName(name)} (edited)` : baseName(name)}
							</option>
						))}
					</select>
				)}
				<div class="tools">
					<Button glyph="restart" disabled={!(file.value in edits.value)} onClick={() => (resetting.value = true)}>
						Reset
					</Button>
					<fieldset class="joined" aria-label="Save">
						<Button glyph="download" onClick={() => save(joinFiles(files.value))}>
							Save
						</Button>
						{names.length > 1 && (
							<Button onClick={() => save({ name: baseName(file.value), text: files.value[file.value] ?? "" })}>
								Only this file
							</Button>
						)}
					</fieldset>
				</div>
			</header>
			{state.originals.value && (
				<Editor key={`${protocol.value} ${file.value}`} protocol={protocol.value} file={file.value} />
			)}
			<Diagnostics />
			{resetting.value && (
				<Confirm
					title={`Reset ${baseName(file.value)}?`}
					action="Reset"
					onConfirm={() => state.edit(protocol.value, file.value, undefined)}
					onClose={() => (resetting.value = false)}
				>
					Your changes to it will be lost.
				</Confirm>
			)}
		</section>
	);
}

function Diagnostics() {
	const diagnostics = state.result.value?.diagnostics ?? [];
	const show = ({ file, line, column }: state.Diagnostic) =>
		batch(() => {
			state.file.value = file;
			state.wantedPlace.value = { line, column };
		});
	return (
		<footer class="diagnostics" aria-live="polite">
			{state.drafts.unsaved.value && (
				<p class="warning">The browser does not store your edits. Press Save before you close this tab.</p>
			)}
			{diagnostics.map((d, i) => (
				<button key={i} type="button" onClick={() => show(d)}>
					<span class="where">{`${d.file === state.file.value ? "" : `${baseName(d.file)}:`}${d.line}:${d.column}`}</span>
					<span>
						{d.message}
						<small>{d.advice}</small>
					</span>
				</button>
			))}
			{diagnostics.length === 0 && <Verdict />}
		</footer>
	);
}

/** "No mistakes" is said only of the very text that is on the screen. */
function Verdict() {
	if (state.failure.value) return <p class="failure">Not checked. {state.failure.value}</p>;
	if (!state.currentResult.value) return <p class="muted">Checking…</p>;
	return (
		<p class="row fine">
			<Glyph name="check" /> No mistakes
		</p>
	);
}

function Bytes() {
	const { hex, from, version } = state;
	const mistake = state.result.value?.mistake;
	return (
		<section class="panel pasted" aria-label="Hex">
			<header>
				<h2 class="caption">Hex</h2>
				<select
					class="input"
					aria-label="Sender"
					value={from.value}
					onChange={(e) => (from.value = e.currentTarget.value as Side)}
				>
					<option value="client">From the client</option>
					<option value="server">From the server</option>
				</select>
				<StateChoice />
				<input
					class="input"
					aria-label="Client version"
					placeholder="Newest client"
					size={12}
					value={version.value}
					onInput={(e) => (version.value = e.currentTarget.value)}
				/>
				<div class="tools">{reveal.value && <RevealButton />}</div>
			</header>
			<textarea
				class="input"
				aria-label="Hex"
				aria-invalid={Boolean(mistake)}
				placeholder="Paste one or more messages: plain digits, an array from source code, or a dump from xxd, tcpdump or Wireshark."
				spellcheck={false}
				value={hex.value}
				onInput={(e) => state.editHex(e.currentTarget.value)}
			/>
			{mistake && (
				<p class="failure" role="alert">
					{sentence(mistake)}
				</p>
			)}
			<Messages />
		</section>
	);
}

function StateChoice() {
	const { startState, result, lastGood } = state;
	const states = (result.value?.checked ? result : lastGood).value?.states;
	if (!states) return null;
	return (
		<select
			class="input"
			aria-label="State"
			value={states.includes(startState.value) ? startState.value : states[0]}
			onChange={(e) => (startState.value = e.currentTarget.value)}
		>
			{states.map((name) => (
				<option key={name} value={name}>{`State: ${name}`}</option>
			))}
		</select>
	);
}

/** The choice among the messages, if the hex holds several. */
function Messages() {
	const { messages = [], count = 0, detail } = state.lastGood.value ?? {};
	if (count < 2) return null;
	return (
		<div class="chips">
			{messages.map(({ id, message, error }, i) => (
				<button
					key={id}
					type="button"
					class={classes("chip", error && "failure")}
					aria-pressed={id === detail?.id}
					onClick={() => (state.index.value = i)}
				>
					{message}
				</button>
			))}
			{count > messages.length && <span class="muted">and {number(count - messages.length)} more</span>}
		</div>
	);
}

function Decoded() {
	const detail = state.lastGood.value?.detail;
	const result = state.result.value;
	const stale = state.lastGood.value !== result;
	const broken = result && (!result.checked || result.mistake);
	return (
		<div class={classes("decoded", stale && "stale")}>
			{detail ? (
				<MessageView detail={detail} />
			) : (
				<div class="panel unselected">
					{result && (broken ? "Mend the mistake to see the fields." : "Paste some hex to see its fields.")}
				</div>
			)}
		</div>
	);
}
