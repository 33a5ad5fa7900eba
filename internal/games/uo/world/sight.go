package world

import (
	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// sightRange is the same for everyone. So what a client shows follows from where things
// are and from canSee, and nobody needs a list of what they have been sent.
const sightRange = 18

// canSee decides all but the distance. The living see a ghost only while it is in war mode.
func (p *Player) canSee(m *mobile) bool { return !m.dead() || m.atWar || p.dead() }

// mobileInSight returns the mobile with that serial if the player's client shows it, or nil.
func (p *Player) mobileInSight(serial uo.Serial) *mobile {
	if m := p.world.mobiles[serial]; m != nil && p.shows(m) {
		return m
	}
	return nil
}

func (p *Player) shows(m *mobile) bool {
	return m.present && within(sightRange, p.Place, m.Place) && p.canSee(m)
}

// watchers yields the players whose clients show the mobile, its own among them.
func (m *mobile) watchers(yield func(*Player) bool) {
	if !m.present {
		return
	}
	for p := range m.world.playersNear(m.Place, sightRange) {
		if p.canSee(m) && !yield(p) {
			return
		}
	}
}

// showAll sends one message about the mobile to all its watchers.
func (m *mobile) showAll(message wire.Message) {
	var b broadcast
	for p := range m.watchers {
		p.sendAbout(m, b.packet(p, message))
	}
}

// sendAbout lets news of another mobile gather for a moment, but never that of the player's own.
func (p *Player) sendAbout(m *mobile, packet []byte) {
	if m == p.mobile {
		p.socket.Send(packet)
	} else {
		p.socket.SendSoon(packet)
	}
}

// appearAt puts a mobile that is on no map onto one.
func (m *mobile) appearAt(at Place) {
	if p := m.player; p != nil {
		m.world.wakeSpawners(at)
	}
	m.Place, m.present = at, true
	m.facet().addMobile(m)
	var incoming broadcast
	for p := range m.watchers {
		if p.mobile != m {
			p.meet(m, &incoming)
		}
	}
	if m.player != nil {
		m.player.seeSurroundings()
	} else if m.facet().awakeAt(m.Point) {
		m.wake()
	}
}

// disappear takes the mobile off its map, if it is on one.
func (m *mobile) disappear() {
	var gone broadcast
	for p := range m.watchers {
		if p.mobile != m {
			p.socket.SendSoon(gone.packet(p, &uo.RemoveEntity{Serial: m.serial}))
		}
	}
	m.leaveMap()
}

// leaveMap tells nobody.
func (m *mobile) leaveMap() {
	if m.present {
		m.facet().removeMobile(m)
		m.present = false
	}
}

// meet brings a mobile onto the player's screen.
func (p *Player) meet(m *mobile, incoming *broadcast) {
	notoriety := m.notorietyFor(p)
	p.sendAbout(m, incoming.packetFor(p, notoriety, func() wire.Message { return m.incoming(p.version, notoriety) }))
	if m.poisoned() {
		p.seePoison(m)
	}
}

func (p *Player) seeMobile(m *mobile) { p.meet(m, new(broadcast)) }

func (p *Player) seeSurroundings() {
	for m := range p.world.mobilesNear(p.Place, sightRange) {
		if m != p.mobile && p.canSee(m) {
			p.seeMobile(m)
		}
	}
	for it := range p.world.itemsNear(p.Place, sightRange) {
		if p.canSeeItem(it) {
			p.seeItem(it)
		}
	}
}

func (p *Player) forgetSurroundings() {
	for m := range p.world.mobilesNear(p.Place, sightRange) {
		if m != p.mobile && p.canSee(m) {
			p.send(&uo.RemoveEntity{Serial: m.serial})
		}
	}
	for it := range p.world.itemsNear(p.Place, sightRange) {
		p.forgetItem(it, new(broadcast))
	}
}

// showChange tells the watchers of a change other than a step, such as a new color of the name.
func (m *mobile) showChange() {
	if !m.present {
		return
	}
	m.showMove(m.Point, false)
	if p := m.player; p != nil {
		p.seeChange(m)
	}
}

func (p *Player) seeChange(m *mobile) { p.send(m.moving(p.version, m.notorietyFor(p), false)) }

// showMove tells the other players of a turn, or of a step from a tile next to the mobile's.
func (m *mobile) showMove(from terrain.Point, running bool) {
	var moving, incoming, gone broadcast
	// The viewers are found first, since their cache misses then overlap. Each send takes a lock, which ends that.
	viewers := m.world.viewers[:0]
	for p := range m.world.playersNear(m.Place, sightRange+1) {
		if p.mobile != m && p.canSee(m) {
			viewers = append(viewers, p)
		}
	}
	for _, p := range viewers {
		saw, sees := p.Distance(from) <= sightRange, p.Distance(m.Point) <= sightRange
		switch {
		case saw && sees:
			notoriety := m.notorietyFor(p)
			build := func() wire.Message { return m.moving(p.version, notoriety, running) }
			p.socket.SendSoon(moving.packetFor(p, notoriety, build))
		case sees:
			p.meet(m, &incoming)
		case saw:
			p.socket.SendSoon(gone.packet(p, &uo.RemoveEntity{Serial: m.serial}))
		}
	}
	clear(viewers) // Otherwise it would keep players who have left.
	m.world.viewers = viewers
}

// shiftView shows the player what a step has brought into sight, and removes what it has left behind.
func (p *Player) shiftView(from terrain.Point) {
	crossed := func(at terrain.Point) (came, went bool) {
		saw, sees := at.Distance(from) <= sightRange, at.Distance(p.Point) <= sightRange
		return sees && !saw, saw && !sees
	}
	for m := range p.world.mobilesNear(p.Place, sightRange+1) {
		switch came, went := crossed(m.Point); {
		case came && p.canSee(m):
			p.seeMobile(m)
		case went && p.canSee(m):
			p.send(&uo.RemoveEntity{Serial: m.serial})
		}
	}
	for it := range p.world.itemsNear(p.Place, sightRange+1) {
		switch came, went := crossed(it.at.Point); {
		case came && p.canSeeItem(it):
			p.seeItem(it)
		case went:
			p.forgetItem(it, new(broadcast))
		}
	}
}

// changeVisibility runs a change to whom the player sees or is seen by, and mends every screen after it.
func (p *Player) changeVisibility(change func()) {
	type view struct {
		other      *Player
		saw, shown bool
	}
	var views []view
	for other := range p.world.playersNear(p.Place, sightRange) {
		if other != p {
			views = append(views, view{other, p.canSee(other.mobile), other.canSee(p.mobile)})
		}
	}
	change()
	var incoming broadcast
	for _, v := range views {
		if v.other.canSee(p.mobile) {
			v.other.meet(p.mobile, &incoming)
		} else if v.shown {
			v.other.send(&uo.RemoveEntity{Serial: p.serial})
		}
		switch sees := p.canSee(v.other.mobile); {
		case sees && !v.saw:
			p.seeMobile(v.other.mobile)
		case v.saw && !sees:
			p.send(&uo.RemoveEntity{Serial: v.other.serial})
		}
	}
}

func (m *mobile) moving(version wire.Version, notoriety uo.Notoriety, running bool) *uo.MobileMoving {
	message := &uo.MobileMoving{
		Serial: m.serial, Body: m.body, X: uint16(m.X), Y: uint16(m.Y), Z: int8(m.Z), Direction: m.facing,
		Hue: m.hue, Flags: m.flags(version), Notoriety: notoriety,
	}
	if running {
		message.Direction |= uo.DirectionRunning
	}
	return message
}

func (m *mobile) incoming(version wire.Version, notoriety uo.Notoriety) *uo.MobileIncoming {
	message := &uo.MobileIncoming{
		Serial: m.serial, Body: m.body, X: uint16(m.X), Y: uint16(m.Y), Z: int8(m.Z), Direction: m.facing,
		Hue: m.hue, Flags: m.flags(version), Notoriety: notoriety, Items: make([]uo.WornItem, 0, len(m.worn)),
	}
	for _, it := range m.worn {
		if !it.shownOnBody() {
			continue
		}
		worn := uo.WornItem{Serial: it.serial, ItemID: it.graphic, Layer: it.layer, Hue: it.hue, HasHue: it.hue != 0}
		if !version.AtLeast(uo.VersionAlwaysHued) {
			worn.ItemID &= oldWornGraphics
		}
		message.Items = append(message.Items, worn)
	}
	return message
}

func (m *mobile) flags(version wire.Version) uo.MobileFlags {
	var flags uo.MobileFlags
	if m.character != nil && m.character.Look.Female {
		flags |= uo.MobileFlagsFemale
	}
	if m.atWar {
		flags |= uo.MobileFlagsWarMode
	}
	if m.casting != nil && m.character != nil {
		flags |= uo.MobileFlagsFrozen
	}
	if m.poisoned() && !version.AtLeast(uo.VersionStygianAbyss) { // Older clients read this bit as poison.
		flags |= uo.MobileFlagsFlying
	}
	return flags
}
