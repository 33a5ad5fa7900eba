import { useState } from "preact/hooks";
import { Button, Switch } from "../shared/controls";
import { Glyph } from "../shared/glyph";
import { type Accepted, type Incompatibility, type Invitation, post } from "./server";

export function Incompatible({ found: { field, title, reason } }: { found: Incompatibility }) {
	return (
		<p class="incompatible">
			Your {field} cannot be typed into {title}: {reason}.
		</p>
	);
}

/** Says, as a name or a password is typed, whether every game is sure to take it. */
function Hint({ text, least }: { text: string; least: number }) {
	const rule = `${least} to 16 of A-Z, a-z, 0-9, _ and -`;
	return /^[\w-]{0,16}$/.test(text) ? (
		<small class="muted">{rule} work in every game.</small>
	) : (
		<small class="incompatible">Not every game will take this. To be sure, use {rule}.</small>
	);
}

export function Choice({ account, onAccepted }: Invitation & { onAccepted: (accepted: Accepted) => void }) {
	const [name, setName] = useState(account ?? "");
	const [password, setPassword] = useState("");
	const [shown, setShown] = useState(false);
	const [busy, setBusy] = useState(false);
	const [refusal, setRefusal] = useState("");
	const [checked, setChecked] = useState<{ name: string; password: string; found: Incompatibility[] }>();
	const warnings = checked?.name === name && checked.password === password ? checked.found : [];

	// The link works once, so the games' own rules are asked first. Whoever has been warned may go on.
	const accept = async () => {
		const chosen = { name: name.trim(), password };
		const found = warnings.length > 0 ? [] : await post<Incompatibility[]>("invite/check", chosen);
		if (found.length > 0) setChecked({ name, password, found });
		else onAccepted(await post<Accepted>("invite/accept", chosen));
	};
	const submit = async (event: Event) => {
		event.preventDefault();
		setBusy(true);
		setRefusal("");
		await accept().catch((error: Error) => setRefusal(error.message));
		setBusy(false);
	};
	const action = account ? "Set the password" : "Make my account";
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
				{!account && <Hint text={name.trim()} least={2} />}
			</label>
			<label class="field">
				Password
				<input
					class="input"
					name="password"
					type={(shown ? "text" : "password") as "password"}
					autocomplete="new-password"
					autocapitalize="none"
					required
					minLength={6}
					value={password}
					onInput={(event) => setPassword(event.currentTarget.value)}
				/>
				<Hint text={password} least={6} />
			</label>
			<Switch label="Show the password" on={shown} onChange={setShown} />
			<p class="warning row">
				<Glyph name="alert" />
				<span>
					<b>These games send passwords in clear,</b> so others on the network can read them. Choose one that you use
					nowhere else.
				</span>
			</p>
			{warnings.length > 0 && (
				<div class="stack" role="alert">
					{warnings.map((found) => (
						<Incompatible key={found.game + found.field} found={found} />
					))}
					<p>Change it above, or go on if you will not play there. This link works only once.</p>
				</div>
			)}
			{refusal && (
				<p class="refusal" role="alert">
					{refusal}
				</p>
			)}
			<Button submit tone={warnings.length > 0 ? undefined : "primary"} disabled={busy}>
				{warnings.length > 0 ? `${action} anyway` : action}
			</Button>
		</form>
	);
}
