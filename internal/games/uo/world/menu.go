package world

import "github.com/retrowire/retrowire/protocol/uo"

// A menuEntry is one line of a mobile's context menu. Its index in menuEntries is what the client answers with.
type menuEntry struct {
	text  uo.Cliloc
	suits func(*mobile) bool
	run   func(*Player, *mobile) error
}

var menuEntries = []menuEntry{
	{3006123, (*mobile).human, func(p *Player, m *mobile) error { return p.use(m.serial | paperdollBit) }},
	{3006103, (*mobile).isVendor, (*Player).showWares},
	{3006104, (*mobile).isVendor, (*Player).showBids},
	{3006105, (*mobile).isBanker, (*Player).openBank},
}

// showContextMenu says nothing of what has no menu, since a client asks at every click.
func (p *Player) showContextMenu(serial uo.Serial) {
	const narrowForm, narrowBase = 1, 3_000_000
	m := p.mobileInSight(serial)
	if m == nil {
		return
	}
	menu := uo.NewDisplayContextMenu()
	menu.Serial = serial
	if !p.version.AtLeast(uo.VersionContainerGrid) {
		menu.Form = narrowForm
	}
	for i, entry := range menuEntries {
		if entry.suits(m) {
			line := uo.ContextMenuEntry{Index: uint16(i), Text: entry.text, ShortText: uint16(entry.text - narrowBase)}
			menu.Entries = append(menu.Entries, line)
		}
	}
	if menu.Entries != nil {
		p.send(menu)
	}
}

func (p *Player) answerContextMenu(choice *uo.ContextMenuResponse) error {
	m := p.mobileInSight(choice.Serial)
	switch {
	case m == nil:
		return errOutOfSight
	case int(choice.Index) >= len(menuEntries) || !menuEntries[choice.Index].suits(m):
		return errNotHere
	}
	return menuEntries[choice.Index].run(p, m)
}
