import { classes } from "../shared/controls";
import { Glyph } from "../shared/glyph";
import type { Summary } from "./api";
import { setFilter } from "./filter-box";
import { glyphs, number } from "./format";
import { ConnectionName } from "./list";
import { connection, hidden, setHidden, summary } from "./traffic";

/** What the traffic is made of: its connections, and its messages with the noisiest first. */
export function Sidebar() {
	if (!summary.value) return null;
	const { kinds, unknowns, connections, connection_count } = summary.value;
	const severalGames = kinds.some((kind) => kind.protocol !== kinds[0]?.protocol);
	return (
		<aside class="sidebar">
			<section class="kinds" aria-label="Kinds of message">
				<h2 class="caption">
					Messages <span>{number(kinds.length)}</span>
				</h2>
				<ul>
					{kinds.map((kind) => (
						<Kind
							key={`${kind.protocol}.${kind.message}`}
							{...kind}
							most={kinds[0]?.count ?? 1}
							withGame={severalGames}
						/>
					))}
				</ul>
			</section>
			{unknowns.length > 0 && <Unknowns unknowns={unknowns} withGame={severalGames} />}
			{connections.length > 0 && (
				<section class="connections" aria-label="Connections">
					<h2 class="caption">
						Connections
						<span>
							{connection_count > connections.length && `last ${connections.length} of `}
							{number(connection_count)}
						</span>
					</h2>
					<ul>
						{connections.map(({ id, protocol, client, server, count }) => (
							<li key={id}>
								<button
									type="button"
									title={`Follow connection ${id}${client && `, from ${client} to ${server}`}`}
									aria-pressed={connection.value === id}
									onClick={() => (connection.value = connection.value === id ? 0 : id)}
								>
									<ConnectionName id={id} protocol={protocol} />
									<span class="muted truncate">{client}</span>
									<span class="count">{number(count)}</span>
								</button>
							</li>
						))}
					</ul>
				</section>
			)}
		</aside>
	);
}

function Kind({ protocol, message, count, most, withGame }: Summary["kinds"][0] & { most: number; withGame: boolean }) {
	const isHidden = hidden.value.includes(`${protocol}.${message}`);
	const label = `${isHidden ? "Show" : "Hide"} ${message}`;
	return (
		<li class={classes(isHidden && "hidden")} style={{ "--share": `${(count / most) * 100}%` }}>
			<button
				type="button"
				class="eye"
				title={label}
				aria-label={label}
				onClick={() => setHidden(protocol, message, !isHidden)}
			>
				<Glyph name={isHidden ? glyphs.hide : "eye"} />
			</button>
			<button
				type="button"
				title={`Show only ${message}`}
				onClick={() => setFilter(withGame ? `${message} and protocol == "${protocol}"` : message)}
			>
				<span class="truncate">
					{message} {withGame && <small class="muted">{protocol}</small>}
				</span>
				<span class="count">{number(count)}</span>
			</button>
		</li>
	);
}

/** The ids that the schema lacks. */
function Unknowns({ unknowns, withGame }: { unknowns: Summary["unknowns"]; withGame: boolean }) {
	return (
		<section class="unknowns" aria-label="Unknown ids">
			<h2 class="caption">
				Unknown ids <span>{number(unknowns.length)}</span>
			</h2>
			<ul>
				{unknowns.map(({ protocol, from, id, count, filter }) => (
					<li key={`${protocol} ${filter}`}>
						<button
							type="button"
							title={`Show only ${id} from the ${from}`}
							onClick={() => setFilter(withGame ? `${filter} and protocol == "${protocol}"` : filter)}
						>
							<span class="truncate">
								{id} <small class="muted">{withGame ? `${from}, ${protocol}` : from}</small>
							</span>
							<span class="count">{number(count)}</span>
						</button>
					</li>
				))}
			</ul>
		</section>
	);
}
