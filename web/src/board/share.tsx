import { Button } from "../shared/controls";
import { Dialog } from "../shared/dialog";
import { showError, toast } from "../shared/toast";
import { copyText } from "../shared/transfer";
import { mySlot, playing, welcome } from "./board";
import { closeDialog } from "./dialogs";
import { overlays } from "./overlay";
import { nameOf } from "./places";
import { secret } from "./session";

export const copy = (text: string, name: string) => copyText(text).then(() => toast(`Copied the ${name}.`), showError);

const here = location.origin + location.pathname;

/** A link by the way that this page came, for programs that run beside this browser. */
export const linkTo = (secret: string, query = "") => `${here}${query}#${secret}`;

/** No link is ever in the document, since the page may be on a stream. */
export function ShareDialog() {
	if (!welcome.value) return null;
	const { editable, viewSecret, linkBase } = welcome.value;
	const page = linkBase ? `${linkBase}/board` : here;
	const local = !linkBase && /^(localhost|127\.[\d.]+|\[::1])$/.test(location.hostname);
	const overlay = (panel: string) => {
		const query = new URLSearchParams({ overlay: panel });
		if (playing.value && overlays[panel]?.personal) query.set("name", nameOf(mySlot.value));
		return linkTo(viewSecret, `?${query}`);
	};
	return (
		<Dialog title="Share" class="share" onClose={closeDialog}>
			<p class="muted">Links are copied and never shown, so this is safe on a stream.</p>
			<div class="row wrap">
				{editable && (
					<Button tone="primary" glyph="copy" onClick={() => copy(`${page}#${secret}`, "link to play")}>
						Copy the link to play
					</Button>
				)}
				<Button glyph="eye" onClick={() => copy(`${page}#${viewSecret}`, "link to watch")}>
					Copy the link to watch
				</Button>
			</div>
			{local && (
				<p class="muted">
					These work on this machine alone. To invite others, start the server with <code>--host 0.0.0.0</code>, or with{" "}
					<code>--public-url</code> behind a tunnel.
				</p>
			)}
			<h3 class="caption">Overlays for OBS</h3>
			<p class="muted">Add a Browser source, and paste one as its URL. It is transparent, and fills any size.</p>
			<div class="row wrap">
				{Object.entries(overlays).map(([panel, { label }]) => (
					<Button key={panel} glyph="copy" onClick={() => copy(overlay(panel), "overlay's link")}>
						{label}
					</Button>
				))}
			</div>
		</Dialog>
	);
}
