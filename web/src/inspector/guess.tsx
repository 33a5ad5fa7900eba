import { useSignal } from "@preact/signals";
import { Button } from "../shared/controls";
import { Dialog } from "../shared/dialog";
import { api } from "../shared/operator";
import { showError, toast } from "../shared/toast";
import { copyText } from "../shared/transfer";
import type { Guess } from "./api";
import { glyphs, number, plural } from "./format";

/** How many of the commonest sizes are listed. */
const shownSizes = 12;

/** Shows what all the messages with the same unknown id as one have in common. */
export function GuessButton({ message }: { message: number }) {
	const guess = useSignal<Guess | undefined>(undefined);
	const ask = async () => (guess.value = await api<Guess>("GET", `api/inspector/messages/${message}/guess`));
	return (
		<>
			<Button tone="primary" onClick={() => ask().catch(showError)}>
				Guess
			</Button>
			{guess.value && <GuessDialog guess={guess.value} message={message} onClose={() => (guess.value = undefined)} />}
		</>
	);
}

function GuessDialog({ guess, message, onClose }: { guess: Guess; message: number; onClose: () => void }) {
	const { id, from, count, compared, sizes, fields, draft } = guess;
	const openDraft = () => {
		open(`workbench?message=${message}&draft=true`);
		onClose();
	};
	return (
		<Dialog title={`${id} from the ${from}`} class="guess" onClose={onClose}>
			<p>
				{plural(count, "message")}
				{compared < count && `, of which the first ${number(compared)} were compared`}. Sizes after the header:
			</p>
			<ul class="sizes">
				{sizes.slice(0, shownSizes).map(({ bytes, count }) => (
					<li key={bytes}>
						{plural(bytes, "byte")} <span class="muted">× {number(count)}</span>
					</li>
				))}
				{sizes.length > shownSizes && <li class="muted">and {number(sizes.length - shownSizes)} more</li>}
			</ul>
			{fields.length > 0 && (
				<table>
					<thead>
						<tr>
							<th>Offset</th>
							<th>Looks like</th>
							<th>Type</th>
							<th>Seen</th>
						</tr>
					</thead>
					<tbody>
						{fields.map(({ offset, kind, name, type, note }) => (
							<tr key={name} class={`looks-like-${kind}`}>
								<td>{offset < 0 ? "varies" : offset}</td>
								<td>{kind}</td>
								<td>
									<code>{type}</code>
								</td>
								<td>{note}</td>
							</tr>
						))}
					</tbody>
				</table>
			)}
			<footer>
				<Button glyph="copy" onClick={() => copyText(draft).then(() => toast("Copied the layout."), showError)}>
					Copy layout
				</Button>
				<Button glyph={glyphs.bench} tone="primary" onClick={openDraft}>
					Start a message in the workbench
				</Button>
			</footer>
		</Dialog>
	);
}
