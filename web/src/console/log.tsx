import { moment } from "./format";
import { useLive } from "./live";
import { Heading } from "./parts";
import { Table } from "./table";

interface Deed {
	time: string;
	admin: string;
	action: string;
	target?: string;
	detail?: string;
}

const fetched = 1000;

export function AdminLog() {
	const deeds = useLive<Deed[]>(`api/admin-log?last=${fetched}`)?.map((deed, i) => ({ ...deed, key: String(i) }));
	const more = deeds?.length === fetched && `the last ${fetched}; 'retrowire account log --last N' shows more`;
	return (
		<>
			<Heading title="Admins' log" facts={["What you did, and what admins did within the games", more]} />
			<Table
				title="Entries"
				rows={deeds?.reverse()}
				empty="Nothing has been done yet."
				keyOf={(deed) => deed.key}
				words={(deed) => [deed.admin, deed.action, deed.target, deed.detail]}
				columns={{
					When: (deed) => <time class="muted">{moment(deed.time)}</time>,
					Who: (deed) => deed.admin,
					Action: (deed) => deed.action,
					Target: (deed) => deed.target,
					Detail: (deed) => <span class="typed muted">{deed.detail}</span>,
				}}
			/>
		</>
	);
}
