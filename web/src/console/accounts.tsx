import { Button } from "../shared/controls";
import { Dialog } from "../shared/dialog";
import { toast } from "../shared/toast";
import { ask, closeDialog, endOfTerm, Field, Form, openDialog, Term, Tick } from "./dialogs";
import { count, day, moment } from "./format";
import { Invitations, Invite, InviteBack } from "./invitations";
import { change, report, useLive } from "./live";
import { Action, glyphs, Heading, Tag } from "./parts";
import { Table } from "./table";
import type { Account, Sanction, Status } from "./types";

const routeOf = (account: Account, part = "") => `api/accounts/${encodeURIComponent(account.name)}${part}`;

export function Accounts({ status }: { status: Status }) {
	const registration = status.registration_open
		? "the first login under a new name makes that account"
		: "players need an invitation, or an account from you";
	return (
		<>
			<Heading title="Accounts" facts={[count(status.accounts, "account"), registration]}>
				<Button glyph={glyphs.add} onClick={() => openDialog(<AddAccount />)}>
					Add an account
				</Button>
				<Button glyph="link" tone="primary" onClick={() => openDialog(<Invite />)}>
					Invite a friend
				</Button>
			</Heading>
			<Table
				title="Accounts"
				rows={useLive<Account[]>("api/accounts", 5000)}
				empty="There are none yet. One account serves Worlds, Ultima Online and LEGO Universe."
				keyOf={(account) => account.id}
				minWidth={1100}
				words={(a) => [a.name, a.admin && "admin", a.mute && "muted", a.ban && "banned"]}
				columns={{
					Name: (account) => account.name,
					Created: (account) => <time class="muted">{day(account.created)}</time>,
					Standing: (account) => <Standing account={account} />,
				}}
				actions={(account) => <Actions account={account} />}
			/>
			<Invitations />
		</>
	);
}

function Standing({ account: { admin, mute, ban } }: { account: Account }) {
	const sanction = (word: string, hue: "orange" | "red", { until, reason }: Sanction) => (
		<p>
			<Tag hue={hue}>{until ? `${word} until ${moment(until)}` : word}</Tag> <span class="typed muted">{reason}</span>
		</p>
	);
	return (
		<div class="standing">
			{admin ? <Tag hue="gold">admin</Tag> : <span class="muted">player</span>}
			{mute && sanction("muted", "orange", mute)}
			{ban && sanction("banned", "red", ban)}
		</div>
	);
}

function Actions({ account }: { account: Account }) {
	const { name, admin } = account;
	const setAdmin = () =>
		report(
			change(admin ? "DELETE" : "PUT", routeOf(account, "/admin")),
			`Made ${name} ${admin ? "a player" : "an admin"}.`,
		);
	const remove = () =>
		ask(
			`Remove ${name}?`,
			"The account is disconnected, and deleted with its characters and all that they own.",
			"Remove",
			() => report(change("DELETE", routeOf(account)), `Removed ${name}.`),
		);
	const sanction = (kind: "mute" | "ban") =>
		account[kind] ? (
			<Action
				on={name}
				onClick={() => report(change("DELETE", routeOf(account, `/${kind}`)), `Lifted the ${kind} of ${name}.`)}
			>
				{`Un${kind}`}
			</Action>
		) : (
			<Action on={name} onClick={() => openDialog(<Impose account={account} kind={kind} />)}>
				{sanctions[kind].verb}
			</Action>
		);
	return (
		<>
			<Action on={name} onClick={setAdmin}>
				{admin ? "Make player" : "Make admin"}
			</Action>
			<Action on={name} onClick={() => openDialog(<SetPassword account={account} />)}>
				Set password
			</Action>
			<Action on={name} onClick={() => openDialog(<InviteBack account={name} />)}>
				Password link
			</Action>
			{sanction("mute")}
			{sanction("ban")}
			<Action on={name} danger onClick={remove}>
				Remove
			</Action>
		</>
	);
}

const fitsEveryGame = "2 to 16 of A-Z, a-z, 0-9, _ and - can be typed into every game.";
const passwordHelp = "At least 6 characters. The games send it in clear, so it should be used nowhere else.";

/** Says that an account is changed, and stays on the screen if some game cannot be logged into with it. */
function announce(done: string, { misfits }: Account) {
	if (!misfits) return toast(`${done}.`);
	openDialog(
		<Dialog title={done} onClose={closeDialog}>
			{misfits.map(({ game, title, field, reason }) => (
				<p key={game + field} class="refusal">
					This {field} cannot be typed into {title}: {reason}.
				</p>
			))}
		</Dialog>,
	);
}

function AddAccount() {
	const add = async (field: (name: string) => string) => {
		const wanted = { name: field("name").trim(), password: field("password"), admin: !!field("admin") };
		announce(`Added ${wanted.name}`, await change<Account>("POST", "api/accounts", wanted));
	};
	return (
		<Form title="Add an account" action="Add" onSubmit={add}>
			<Field label="Name" name="name" required help={fitsEveryGame} />
			<Field label="Password" name="password" required secret help={passwordHelp} />
			<Tick name="admin" label="Can use the admins' commands in the games" />
		</Form>
	);
}

function SetPassword({ account }: { account: Account }) {
	const set = async (field: (name: string) => string) => {
		const changed = await change<Account>("PUT", routeOf(account, "/password"), { password: field("password") });
		announce(`Changed the password of ${account.name}`, changed);
	};
	return (
		<Form title={`A new password for ${account.name}`} action="Set" onSubmit={set}>
			<p>Whoever is logged in to the account is disconnected.</p>
			<Field label="Password" name="password" required secret help={passwordHelp} />
		</Form>
	);
}

const sanctions = {
	mute: { verb: "Mute", done: "Muted", effect: "The account cannot speak, in any game." },
	ban: { verb: "Ban", done: "Banned", effect: "The account is disconnected, and kept out of every game." },
};

function Impose({ account, kind }: { account: Account; kind: keyof typeof sanctions }) {
	const { verb, done, effect } = sanctions[kind];
	const impose = async (field: (name: string) => string) => {
		await change("PUT", routeOf(account, `/${kind}`), { until: endOfTerm(field), reason: field("reason").trim() });
		toast(`${done} ${account.name}.`);
	};
	return (
		<Form title={`${verb} ${account.name}?`} action={verb} tone="danger" onSubmit={impose}>
			<p>{effect}</p>
			<Field label="Reason" name="reason" maxLength={200} help="For the log. The player may be shown it too." />
			<Term
				choices={{ "Until it is lifted": 0, "1 hour": 1, "12 hours": 12, "1 day": 24, "7 days": 168, "30 days": 720 }}
			/>
		</Form>
	);
}
