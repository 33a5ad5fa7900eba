import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Panel } from "../shared/controls";
import { Empty } from "./parts";

const pageSize = 100;
/** A shorter table has no search. */
const worthSearching = 8;

interface TableProps<T> {
	title: string;
	/** Undefined while they are being fetched. */
	rows: T[] | undefined;
	/** What stands in the place of no rows. */
	empty: string;
	columns: Record<string, (row: T) => ComponentChildren>;
	actions?: (row: T) => ComponentChildren;
	keyOf: (row: T) => string;
	/** What a search looks in. */
	words: (row: T) => (string | false | undefined)[];
	/** The width, in pixels, that its columns need. In less, each row is stacked. */
	minWidth?: number;
}

/** Scrolls its table sideways as a last resort, and stacks the rows when it is narrower than minWidth. */
function Fitted({ minWidth, children }: { minWidth: number; children: ComponentChildren }) {
	const ref = useRef<HTMLDivElement>(null);
	useLayoutEffect(() => {
		const box = ref.current;
		if (!box) return;
		const observer = new ResizeObserver(() => box.classList.toggle("stacked", box.clientWidth < minWidth));
		observer.observe(box);
		return () => observer.disconnect();
	}, [minWidth]);
	return (
		<div ref={ref} class="scroller">
			{children}
		</div>
	);
}

/** A panel that lists things, a hundred at a time, with a search. */
export function Table<T>({ title, rows, empty, columns, actions, keyOf, words, minWidth = 480 }: TableProps<T>) {
	const [search, setSearch] = useState("");
	const [limit, setLimit] = useState(pageSize);
	const wanted = search.trim().toLowerCase();
	const found = rows?.filter(
		(row) => !wanted || words(row).some((word) => (word || "").toLowerCase().includes(wanted)),
	);
	const searchBox = (search || (rows?.length ?? 0) >= worthSearching) && (
		<input
			class="input search"
			type="search"
			placeholder="Search"
			aria-label={`Search the ${title.toLowerCase()}`}
			value={search}
			onInput={(event) => setSearch(event.currentTarget.value)}
		/>
	);
	return (
		<Panel title={title} aside={searchBox}>
			{found?.length === 0 && <Empty>{wanted ? "Nothing matches." : empty}</Empty>}
			{found && found.length > 0 && (
				<Fitted minWidth={minWidth}>
					<table>
						<thead>
							<tr>
								{Object.keys(columns).map((label) => (
									<th key={label}>{label}</th>
								))}
								{actions && <td />}
							</tr>
						</thead>
						<tbody>
							{found.slice(0, limit).map((row) => (
								<tr key={keyOf(row)}>
									{Object.entries(columns).map(([label, cell]) => (
										<td key={label} data-label={label}>
											{cell(row)}
										</td>
									))}
									{actions && <td class="actions">{actions(row)}</td>}
								</tr>
							))}
						</tbody>
					</table>
				</Fitted>
			)}
			{found && found.length > limit && (
				<footer class="row muted">
					<Button onClick={() => setLimit(limit + pageSize)}>Show more</Button>
					{limit.toLocaleString()} of {found.length.toLocaleString()}
				</footer>
			)}
		</Panel>
	);
}
