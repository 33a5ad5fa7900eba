import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Button, classes } from "../shared/controls";
import { Confirm } from "../shared/dialog";
import { Glyph } from "../shared/glyph";
import { complain } from "../shared/toast";
import { saveFile, sentence } from "../shared/transfer";
import { reveal, type Side } from "./api";
import * as bench from "./bench";
import { Editor } from "./editor";
import { number } from "./format";
import { MessageView, RevealButton } from "./message";

export function Workbench() {
	useEffect(() => void bench.start().catch(complain), []);
	return (
		<main class="workbench">
			<Schema />
			<div class="results">
				<Bytes />
				<Decoded />
			</div>
		</main>
	);
}

function Schema() {
	const { protocol, file, files, edits } = bench;
	const resetting = useSignal(false);
	const names = Object.keys(files.value).sort();
	const text = files.value[file.value] ?? "";
	const diagnostics = bench.outcome.value?.diagnostics ?? [];
	const baseName = file.value.split(/[\\/]/).at(-1) ?? "";
	return (
		<section class="panel schema" aria-label="Schema">
			<header>
				<h2 class="caption">Schema</h2>
				<select
					class="input"
					aria-label="Protocol"
					value={protocol.value}
					onChange={(e) => bench.choose(e.currentTarget.value)}
				>
					{Object.keys(bench.originals.value).map((name) => (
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
								{name in edits.value ? `${name} (edited)` : name}
							</option>
						))}
					</select>
				)}
				<div class="tools">
					<Button glyph="restart" disabled={!(file.value in edits.value)} onClick={() => (resetting.value = true)}>
						Reset
					</Button>
					<Button glyph="download" onClick={() => saveFile(baseName, new Blob([text]))}>
						Save
					</Button>
				</div>
			</header>
			<Editor
				key={`${protocol.value} ${file.value}`}
				text={text}
				onInput={bench.edit}
				diagnostics={diagnostics.filter((d) => d.file === file.value)}
				wantedLine={bench.wantedLine}
			/>
			<Diagnostics diagnostics={diagnostics} />
			{resetting.value && (
				<Confirm
					title={`Reset ${baseName}?`}
					action="Reset"
					onConfirm={() => bench.edit(undefined)}
					onClose={() => (resetting.value = false)}
				>
					Your changes to it will be lost.
				</Confirm>
			)}
		</section>
	);
}

function Diagnostics({ diagnostics }: { diagnostics: bench.Diagnostic[] }) {
	const show = ({ file, line }: bench.Diagnostic) => {
		bench.file.value = file;
		bench.wantedLine.value = line;
	};
	return (
		<footer class="diagnostics" aria-live="polite">
			{diagnostics.map((d, i) => (
				<button key={i} type="button" onClick={() => show(d)}>
					<span class="where">{`${d.file === bench.file.value ? "" : `${d.file}:`}${d.line}:${d.column}`}</span>
					<span>
						{d.message}
						<small>{d.advice}</small>
					</span>
				</button>
			))}
			{bench.outcome.value && diagnostics.length === 0 && (
				<p class="row fine">
					<Glyph name="check" /> No mistakes
				</p>
			)}
		</footer>
	);
}

function Bytes() {
	const { hex, from, version } = bench;
	const mistake = bench.outcome.value?.mistake;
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
				onInput={(e) => (hex.value = e.currentTarget.value)}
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

/** The choice among the messages, if the hex holds several. */
function Messages() {
	const { messages = [], count = 0, detail } = bench.lastGood.value ?? {};
	if (count < 2) return null;
	return (
		<div class="chips">
			{messages.map(({ id, message, error }, i) => (
				<button
					key={id}
					type="button"
					class={classes("chip", error && "failure")}
					aria-pressed={id === detail?.id}
					onClick={() => (bench.index.value = i)}
				>
					{message}
				</button>
			))}
			{count > messages.length && <span class="muted">and {number(count - messages.length)} more</span>}
		</div>
	);
}

function Decoded() {
	const detail = bench.lastGood.value?.detail;
	const stale = bench.lastGood.value !== bench.outcome.value;
	return (
		<div class={classes("decoded", stale && "stale")}>
			{detail ? (
				<MessageView detail={detail} />
			) : (
				<div class="panel unselected">
					{stale ? "Mend the mistake to see the fields." : "Paste some hex to see its fields."}
				</div>
			)}
		</div>
	);
}
