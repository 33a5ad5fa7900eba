import "../shared/base.css";
import "../shared/form.css";
import "./invite.css";
import { signal } from "@preact/signals";
import { render } from "preact";
import { useState } from "preact/hooks";
import { Button, Switch } from "../shared/controls";
import { Glyph } from "../shared/glyph";
import { takeSecret } from "../shared/secret";
import { followTheme } from "../shared/theme";
import { call } from "../shared/transfer";

interface Invitation {
	/** Whose password it sets, if it makes no new account. */
	account?: string;
}

interface Accepted {
	name: string;
	misfits?: { game: string; field: string; reason: string }[];
}

const secret = takeSecret("invite");
const invitation = signal<Invitation | undefined>(undefined);
const accepted = signal<Accepted | undefined>(undefined);
const refusal = signal(
	secret ? "" : "This address needs the rest of its link. Open the whole link that your host gave you.",
);

async function post<T>(route: string, body?: unknown): Promise<T | undefined> {
	try {
		return await (await call("POST", route, secret, JSON.stringify(body))).json();
	} catch (error) {
		refusal.value = (error as Error).message;
	}
}

/** What every game's client can send. The link works once, so the warning must come before it is used. */
const fitsEveryGame = /^[\w-]{0,16}$/;

function Fit({ text, least }: { text: string; least: number }) {
	const rule = `${least} to 16 of A-Z, a-z, 0-9, _ and -`;
	return fitsEveryGame.test(text) ? (
		<small class="muted">{rule} work in every game.</small>
	) : (
		<small class="misfit">Not every game will take this. To be sure, use {rule}.</small>
	);
}

function Choice({ account }: Invitation) {
	const [name, setName] = useState(account ?? "");
	const [password, setPassword] = useState("");
	const [shown, setShown] = useState(false);
	const [busy, setBusy] = useState(false);
	const submit = async (event: Event) => {
		event.preventDefault();
		setBusy(true);
		accepted.value = await post<Accepted>("invite/accept", { name: name.trim(), password });
		setBusy(false);
	};
	return (
		<form class="stack" onSubmit={submit}>
			<h1>{account ? "Choose a new password" : "You are invited to play"}</h1>
			<p class="muted">One account serves all the games on this server.</p>
			<label class="field">
				Name
				<input
					class="input"
					name="name"
					autocomplete="username"
					autocapitalize="none"
					required
					readOnly={!!account}
					value={name}
					onInput={(event) => setName(event.currentTarget.value)}
				/>
				{!account && <Fit text={name.trim()} least={2} />}
			</label>
			<label class="field">
				Password
				<input
					class="input"
					name="password"
					type={(shown ? "text" : "password") as "password"}
					autocomplete="new-password"
					required
					value={password}
					onInput={(event) => setPassword(event.currentTarget.value)}
				/>
				<Fit text={password} least={6} />
			</label>
			<Switch label="Show the password" on={shown} onChange={setShown} />
			<p class="warning row">
				<Glyph name="alert" />
				<span>
					<b>These games send passwords in clear,</b> so others on the network can read them. Choose one that you use
					nowhere else.
				</span>
			</p>
			{refusal.value && (
				<p class="refusal" role="alert">
					{refusal.value}
				</p>
			)}
			<Button submit tone="primary" disabled={busy}>
				{account ? "Set the password" : "Make my account"}
			</Button>
		</form>
	);
}

function Done({ name, misfits }: Accepted) {
	return (
		<>
			<h1>{invitation.value?.account ? "Your password is changed" : "Your account is ready"}</h1>
			<p>
				Log in to the game as <b>{name}</b>, with the password that you chose.
			</p>
			{misfits?.map(({ game, field, reason }) => (
				<p key={game + field} class="misfit">
					Your {field} cannot be typed into {game}: {reason}.
				</p>
			))}
		</>
	);
}

function Page() {
	return (
		<main class="panel stack">
			<p class="brand row">
				<Glyph name="wire" />
				retrowire
			</p>
			{accepted.value ? (
				<Done {...accepted.value} />
			) : invitation.value ? (
				<Choice {...invitation.value} />
			) : (
				<p>{refusal.value || "Opening the invitation…"}</p>
			)}
		</main>
	);
}

followTheme();
render(<Page />, document.body);
if (secret) invitation.value = await post<Invitation>("invite/open");
