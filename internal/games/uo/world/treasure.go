package world

// hideTreasure fills a new item with gold and fixes it in place, if it is a kind of treasure chest.
func (w *World) hideTreasure(chest *item) {
	if chest.kind.Treasure.Max == 0 {
		return
	}
	chest.fixed = true
	gold := w.newItem(w.kinds.gold, max(w.roll(chest.kind.Treasure), 1))
	w.putInto(gold, chest)
}

// isTreasureChest is false for one that was bought or given, which is a container like any other.
func (it *item) isTreasureChest() bool { return it.fixed && it.kind.Treasure.Max > 0 }
