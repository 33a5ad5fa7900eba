/**
 * Returns the map of each level, from the level of each map, which is 0 where nobody has said.
 * A level that no map claims gets the map of its own rank or, if that is taken, the first that is left over.
 */
export function linkLevels(levelOfMap: number[]): (number | undefined)[] {
	const linked = levelOfMap.map((own, rank) => {
		const claimed = levelOfMap.indexOf(rank + 1);
		if (claimed >= 0) return claimed;
		return own === 0 ? rank : undefined;
	});
	const leftOver = [...levelOfMap.keys()].filter((map) => levelOfMap[map] === 0 && !linked.includes(map));
	return linked.map((map) => map ?? leftOver.shift());
}
