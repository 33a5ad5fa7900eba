import { numberAt, range, slotsThatVisited } from "./board";
import { Shapes } from "./icon";
import { dungeonWidth } from "./levels";
import { choiceIn, doorPalette, roomPalette } from "./palettes";
import { Door, DungeonIcon, doors, rooms } from "./schema.gen";

// Each room has a square of this side, and its icon is 24.
const pitch = 32;
const side = pitch * dungeonWidth;

const x = (room: number) => (room % dungeonWidth) * pitch;
const y = (room: number) => Math.floor(room / dungeonWidth) * pitch;

const solid: number[] = [Door.unknown, Door.wall, Door.no_walkthrough];

/** A dungeon at a glance: its shape and its ways through, and in detail its icons too. */
export function Minimap({ map, detailed }: { map: number; detailed?: boolean }) {
	const start = numberAt("start", map + 1);
	const square = (room: number) => `M${x(room) + 3} ${y(room) + 3}h26v26h-26z`;
	const iconOf = (room: number) => numberAt("room", map, room);
	const known = range(rooms).filter(
		(room) => iconOf(room) !== DungeonIcon.blank || room === start || slotsThatVisited(map, room).length > 0,
	);
	const ways = range(doors).flatMap((door) => {
		const left = door + Math.floor(door / (dungeonWidth - 1));
		return [
			{ icon: numberAt("horizontal_door", map, door), d: `M${x(left) + 28} ${y(left) + 12}h8v8h-8z` },
			{ icon: numberAt("vertical_door", map, door), d: `M${x(door) + 12} ${y(door) + 28}h8v8h-8z` },
		].filter(({ icon }) => !solid.includes(icon));
	});
	// Dungeons grow from the bottom, so leaving out the empty rows above makes the icons larger.
	const top = detailed ? Math.min(side / 2, ...known.map(y)) : 0;
	return (
		<svg class="minimap" preserveAspectRatio="xMidYMax" viewBox={`0 ${top} ${side} ${side - top}`} aria-hidden="true">
			<path
				class="unknown"
				d={range(rooms)
					.filter((room) => y(room) >= top)
					.map(square)
					.join("")}
			/>
			<path class="known" d={known.map(square).join("")} />
			{ways.map(({ icon, d }) => (
				<path key={d} class={`way ${detailed ? choiceIn(doorPalette, icon)?.art?.hue : ""}`} d={d} />
			))}
			{detailed && start < rooms && <path class="entrance" d={square(start)} />}
			{detailed &&
				known.map((room) => {
					const choice = choiceIn(roomPalette, iconOf(room));
					return (
						choice?.art &&
						choice.value !== roomPalette.crossed && (
							<g
								key={room}
								class={`icon ${choice.art.hue}`}
								transform={`translate(${x(room) + 5.2} ${y(room) + 5.2}) scale(.9)`}
							>
								<title>{choice.label}</title>
								<Shapes art={choice.art} />
							</g>
						)
					);
				})}
		</svg>
	);
}
