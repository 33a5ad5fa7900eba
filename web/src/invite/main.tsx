import "../shared/base.css";
import "../shared/form.css";
import "./invite.css";
import { signal } from "@preact/signals";
import { render } from "preact";
import { Glyph } from "../shared/glyph";
import { stored } from "../shared/stored";
import { followTheme } from "../shared/theme";
import { Toasts } from "../shared/toast";
import { Choice } from "./choice";
import { Done } from "./done";
import { type Accepted, type Invitation, post, secret } from "./server";

const invitation = signal<Invitation | undefined>(undefined);
const refusal = signal(
	secret ? "" : "This address needs the rest of its link. Open the whole link that your host gave you.",
);

/** The link is spent by then, so the tab keeps the last page for a reload. */
const finished = stored<{ secret: string; invitation: Invitation; accepted: Accepted } | null>(
	"invite.finished",
	null,
	"sessionStorage",
);

function Step() {
	if (finished.value?.secret === secret) return <Done {...finished.value} />;
	const open = invitation.value;
	if (!open) return <p>{refusal.value || "Opening the invitation…"}</p>;
	return <Choice {...open} onAccepted={(accepted) => (finished.value = { secret, invitation: open, accepted })} />;
}

function Page() {
	return (
		<main class="panel stack">
			<p class="brand row">
				<Glyph name="wire" />
				retrowire
			</p>
			<Step />
			<Toasts />
		</main>
	);
}

followTheme();
render(<Page />, document.body);
if (secret && finished.value?.secret !== secret) {
	post<Invitation>("invite/open").then(
		(open) => (invitation.value = open),
		(error: Error) => (refusal.value = error.message),
	);
}
