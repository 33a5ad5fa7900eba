import { moment } from "./format";
import { useLive } from "./live";
import { Heading } from "./parts";
import { Table } from "./table";

interface AuditEntry {
	time: string;
	admin: string;
	action: string;
	target?: string;
	detail?: string;
}

const fetched = 1000;

export function AdminLog() {
	const entries = useLive<AuditEntry[]>(`api/admin-log?last=${fetched}`)?.map((entry, i) => ({
		...entry,
		key: String(i),
	}));
	const more = entries?.length === fetched && `the last ${fetched}; 'retrowire account log --last N' shows more`;
	return (
		<>
			<Heading title="Admins' log" facts={["What you did, and what admins did within the games", more]} />
			<Table
				title="Entries"
				rows={entries?.reverse()}
				empty="Nothing has been done yet."
				minWidth={720}
				keyOf={(entry) => entry.key}
				words={(entry) => [entry.admin, entry.action, entry.target, entry.detail]}
				columns={{
					When: (entry) => <time class="muted">{moment(entry.time)}</time>,
					Who: (entry) => entry.admin,
					Action: (entry) => entry.action,
					Target: (entry) => entry.target,
					Detail: (entry) => <span class="typed muted">{entry.detail}</span>,
				}}
			/>
		</>
	);
}
