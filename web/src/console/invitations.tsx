import { Button } from "../shared/controls";
import { Dialog } from "../shared/dialog";
import { ask, closeDialog, endOfTerm, Field, Form, openDialog, Term, Tick } from "./dialogs";
import { moment } from "./format";
import { change, report, useLive } from "./live";
import { Action, copy } from "./parts";
import { Table } from "./table";
import type { Invitation } from "./types";

const route = "api/invitations";
const terms = { "7 days": 168, "1 hour": 1, "1 day": 24, "30 days": 720 };

const purposeOf = ({ account, admin }: Invitation) =>
	account ? `A new password for ${account}` : admin ? "A new admin" : "A new account";

export function Invitations() {
	const withdraw = ({ id }: Invitation) =>
		ask("Withdraw the invitation?", "Its link stops working.", "Withdraw", () =>
			report(change("DELETE", `${route}/${id}`), "Withdrew the invitation."),
		);
	return (
		<Table
			title="Open invitations"
			rows={useLive<Invitation[]>(route)}
			empty="None. An invitation is a link on which a friend chooses their own name and password."
			keyOf={(invitation) => invitation.id}
			words={(invitation) => [purposeOf(invitation), invitation.note]}
			columns={{
				For: purposeOf,
				Number: (invitation) => invitation.id,
				Note: (invitation) => <span class="typed">{invitation.note}</span>,
				Until: (invitation) => <time class="muted">{moment(invitation.expires)}</time>,
			}}
			actions={(invitation) => (
				<Action on={`invitation ${invitation.id}`} danger onClick={() => withdraw(invitation)}>
					Withdraw
				</Action>
			)}
		/>
	);
}

async function make(wanted: Partial<Invitation>) {
	const made = await change<Invitation & { link: string }>("POST", route, wanted);
	openDialog(
		<Dialog title="The invitation is ready" onClose={closeDialog} persistent>
			<p>Pass this link on. It works once, until {moment(made.expires)}, and is not shown again.</p>
			<code class="secret-link">{made.link}</code>
			{/^(localhost|127\.[\d.]+|\[::1])$/.test(new URL(made.link).hostname) && (
				<p class="muted">
					That address is this machine's own. For a friend elsewhere, start the server with --host 0.0.0.0, and with
					--public-address or --public-url.
				</p>
			)}
			<footer>
				<Button tone="primary" glyph="copy" onClick={() => copy(made.link, "link")}>
					Copy the link
				</Button>
			</footer>
		</Dialog>,
	);
}

export function Invite() {
	return (
		<Form
			title="Invite a friend"
			action="Make a link"
			onSubmit={(field) => make({ note: field("note").trim(), admin: !!field("admin"), expires: endOfTerm(field) })}
		>
			<Field label="Note" name="note" maxLength={200} help="To remind you whom it is for. They do not see it." />
			<Term choices={terms} />
			<Tick name="admin" label="The new account is an admin" />
		</Form>
	);
}

export function InviteBack({ account }: { account: string }) {
	return (
		<Form
			title={`Let ${account} choose a new password`}
			action="Make a link"
			onSubmit={(field) => make({ account, expires: endOfTerm(field) })}
		>
			<p>The old password works until the link is used.</p>
			<Term choices={terms} />
		</Form>
	);
}
