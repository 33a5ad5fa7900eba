import { Button } from "../shared/controls";
import { toast } from "../shared/toast";
import { Field, Form, openDialog } from "./dialogs";
import { count } from "./format";
import { change } from "./live";
import { glyphs } from "./parts";

export function BroadcastButton({ route, audience }: { route: string; audience: string }) {
	const send = async (field: (name: string) => string) => {
		const { players } = await change<{ players: number }>("POST", route, { text: field("text") });
		toast(`Sent to ${count(players, "player")}.`);
	};
	const form = (
		<Form title="Broadcast" action="Send" onSubmit={send}>
			<Field label="Message" name="text" required maxLength={200} help={`Everyone in ${audience} sees it.`} />
		</Form>
	);
	return (
		<Button glyph={glyphs.broadcast} onClick={() => openDialog(form)}>
			Broadcast
		</Button>
	);
}
