package world

import (
	"fmt"
	"maps"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// A screen is what a client knows from its packets alone, by the rules that ClassicUO follows.
type screen struct {
	self    uo.Serial
	mobiles map[uo.Serial]shownMobile
	items   map[uo.Serial]shownItem
	faults  []string
}

type shownMobile struct {
	x, y      int
	body      uint16
	notoriety uo.Notoriety
}

type shownItem struct {
	graphic uint16
	amount  int
	parent  uo.Serial // 0 on the ground
	x, y    int       // only on the ground
}

func newScreen(self uo.Serial) *screen {
	return &screen{self: self, mobiles: map[uo.Serial]shownMobile{}, items: map[uo.Serial]shownItem{}}
}

func (s *screen) apply(m wire.Message) {
	switch m := m.(type) {
	case *uo.MobileIncoming:
		s.mobiles[m.Serial] = shownMobile{int(m.X), int(m.Y), m.Body, m.Notoriety}
		listed := map[uo.Serial]bool{}
		for _, it := range m.Items {
			listed[it.Serial] = true
			s.items[it.Serial] = shownItem{graphic: it.ItemID, amount: 1, parent: m.Serial}
		}
		for serial, it := range s.items {
			if it.parent == m.Serial && !listed[serial] && it.graphic != tradeBoxKind.Graphic {
				s.remove(serial)
			}
		}
	case *uo.MobileMoving:
		if _, known := s.mobiles[m.Serial]; !known {
			s.faults = append(s.faults, fmt.Sprintf("a move of the unknown mobile %#x", m.Serial))
		}
		s.mobiles[m.Serial] = shownMobile{int(m.X), int(m.Y), m.Body, m.Notoriety}
	case *uo.RemoveEntity:
		s.remove(m.Serial)
	case *uo.DeathAnimation:
		s.remove(m.Serial)
	case *uo.WorldEntity:
		s.items[m.Serial] = shownItem{m.ItemID, int(m.Amount), 0, int(m.X), int(m.Y)}
	case *uo.WorldItem:
		s.items[uo.Serial(m.Serial)] = shownItem{m.ItemID, int(m.Amount), 0, int(m.X), int(m.Y)}
	case *uo.EquipUpdate:
		s.put(m.Serial, shownItem{graphic: m.ItemID, amount: 1, parent: m.Mobile})
	case *uo.ContainerContentUpdate:
		s.put(m.Serial, shownItem{graphic: m.ItemID, amount: int(m.Amount), parent: m.Container})
	case *uo.DisplayContainer:
		if m.Gump != shopGump {
			s.empty(m.Serial)
		}
	case *uo.ContainerContent:
		for _, it := range m.Items {
			s.put(it.Serial, shownItem{graphic: it.ItemID, amount: int(it.Amount), parent: it.Container})
		}
	}
}

// put ignores an item whose parent is unknown.
func (s *screen) put(serial uo.Serial, it shownItem) {
	_, inItem := s.items[it.parent]
	if _, onMobile := s.mobiles[it.parent]; inItem || onMobile {
		s.items[serial] = it
	}
}

func (s *screen) remove(serial uo.Serial) {
	delete(s.mobiles, serial)
	delete(s.items, serial)
	s.empty(serial)
}

func (s *screen) empty(parent uo.Serial) {
	for serial, it := range s.items {
		if it.parent == parent {
			s.remove(serial)
		}
	}
}

func (s *screen) itemsIn(parent uo.Serial) map[uo.Serial]shownItem {
	items := maps.Clone(s.items)
	maps.DeleteFunc(items, func(_ uo.Serial, it shownItem) bool { return it.parent != parent })
	return items
}

// checkScreen compares the screen with the world: the mobiles, what they wear, the ground and the backpack.
func (p *tester) checkScreen() {
	t, s := p.shard.t, p.conn.screen
	t.Helper()
	mobiles, ground := map[uo.Serial]shownMobile{}, map[uo.Serial]shownItem{}
	for _, m := range p.world.mobiles {
		if m != p.mobile && m.present && within(18, p.Place, m.Place) && (!m.dead() || m.atWar || p.dead()) {
			mobiles[m.serial] = shownMobile{m.X, m.Y, m.body, m.notorietyFor(p.Player)}
		}
		if _, shown := s.mobiles[m.serial]; shown {
			for _, it := range m.worn {
				if it.layer <= uo.LayerMount && s.items[it.serial].parent != m.serial {
					t.Fatalf("%s does not see the %s that %s wears", p.name, it.kind.Name, m.name)
				}
			}
		}
	}
	for _, it := range p.world.items {
		if it.onGround && within(18, p.Place, it.at) && p.canSeeItem(it) {
			shown := shownItem{it.graphic, it.amount, 0, it.at.X, it.at.Y}
			if body := it.fallenBody(); body != nil {
				shown.amount = int(body.Body)
			}
			ground[it.serial] = shown
		}
	}
	pack := map[uo.Serial]shownItem{}
	for _, it := range p.backpack().contents {
		pack[it.serial] = shownItem{graphic: it.graphic, amount: it.amount, parent: p.backpack().serial}
	}

	others := maps.Clone(s.mobiles)
	delete(others, p.serial)
	switch {
	case s.faults != nil:
		t.Fatalf("%s was sent %q", p.name, s.faults)
	case !maps.Equal(others, mobiles):
		t.Fatalf("%s sees the mobiles\n%v, want\n%v", p.name, others, mobiles)
	case !maps.Equal(s.itemsIn(0), ground):
		t.Fatalf("%s sees on the ground\n%v, want\n%v", p.name, s.itemsIn(0), ground)
	case !maps.Equal(s.itemsIn(p.backpack().serial), pack):
		t.Fatalf("%s sees in the backpack\n%v, want\n%v", p.name, s.itemsIn(p.backpack().serial), pack)
	}
}
