import { Dialog } from "../shared/dialog";
import { closeDialog, openDialog } from "./dialogs";
import { count } from "./format";
import { GameHeading, usePlayers } from "./game";
import { useLive } from "./live";
import { Action } from "./parts";
import { Characters, Players } from "./players";
import { type Projection, Scenes } from "./scene";
import type { Game, Player } from "./types";
import { type Creature, Scenery, Shard, Surface, useRadar } from "./uo-map";

const projection: Projection = {
	flatten: ({ x, y }) => [x, y],
	least: 32,
	measure: (n) => count(n, "tile"),
	Scenery,
};

export function UltimaOnline({ game }: { game: Game }) {
	const players = usePlayers(game);
	const creatures = useLive<Creature[]>("api/uo/creatures", 1000) ?? [];
	const radar = useRadar();
	return (
		<>
			<GameHeading game={game} players={players} />
			<div class="scenes">
				<Shard.Provider value={{ creatures, radar }}>
					<Surface players={players ?? []} />
					{players && <Scenes players={players} projection={projection} />}
				</Shard.Provider>
			</div>
			<div class="pair">
				<Players game={game.name} players={players} />
				<Characters
					game={game.name}
					consequence="The character is moved to the inn of Britain, whether or not it is online."
					actions={(character) => (
						<Action on={character.name} onClick={() => openDialog(<Inventory character={character} />)}>
							Items
						</Action>
					)}
				/>
			</div>
		</>
	);
}

interface Belonging {
	serial: number;
	name: string;
	amount: number;
	layer?: string;
	contents?: Belonging[];
}

const boxes: Belonging["layer"][] = ["backpack", "bank"];

function Inventory({ character }: { character: Player }) {
	const worn = useLive<Belonging[]>(`api/uo/characters/${character.id}/items`, 2000);
	// What is worn comes first, and the backpack and the bank box after it.
	const sorted = worn && [...worn].sort((a, b) => boxes.indexOf(a.layer) - boxes.indexOf(b.layer));
	return (
		<Dialog title={`What ${character.name} carries`} onClose={closeDialog}>
			{sorted ? <Belongings items={sorted} /> : <p class="muted">Loading…</p>}
		</Dialog>
	);
}

function Belongings({ items }: { items: Belonging[] }) {
	return (
		<ul class="belongings">
			{items.map(({ serial, name, amount, layer, contents }) => (
				<li key={serial}>
					{name}
					{amount > 1 && ` × ${amount.toLocaleString()}`}
					{layer && !name.startsWith(layer) && <small class="muted"> {layer.replaceAll("_", " ")}</small>}
					{contents && <Belongings items={contents} />}
				</li>
			))}
		</ul>
	);
}
