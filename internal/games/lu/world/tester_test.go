package world

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/internal/games/lu/skill"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// A tester is a Client that decodes all it is sent, and acts only by a client's messages.
type tester struct {
	*Player
	g           *game
	t           testing.TB
	outbox      *journal.Outbox
	session     wire.Session
	inbox       []wire.Message
	news        []wire.Message // those of the inbox that were allowed to wait
	seen        map[lu.NetworkID]*lu.ReplicaConstruction
	transferred bool
}

func (c *tester) Send(packet []byte) { c.outbox.Send(packet) }
func (c *tester) Backlog() int       { return 0 }
func (c *tester) IsAdmin() bool      { return c.g.admins }
func (c *tester) Transfer()          { c.transferred = true }

func (c *tester) Hold() func(error) {
	release := c.outbox.Hold()
	return func(error) { release() }
}

func (c *tester) SendSoon(packet []byte) {
	before := len(c.inbox)
	c.SendNow(packet)
	c.news = append(c.news, c.inbox[before:]...)
}

func (c *tester) SendNow(packets ...[]byte) {
	for _, packet := range packets {
		m, err := lu.Decode(packet, wire.Context{From: wire.Server, Session: &c.session})
		check(c.t, err)
		switch m := m.(type) {
		case *lu.ReplicaConstruction:
			equal(c.t, "the network id is in use", c.seen[m.NetworkID] != nil, false)
			c.seen[m.NetworkID] = m
		case *lu.ReplicaSerialization:
			equal(c.t, "the updated object was shown", c.seen[m.NetworkID] != nil, true)
		case *lu.ReplicaDestruction:
			equal(c.t, "the removed object was shown", c.seen[m.NetworkID] != nil, true)
			delete(c.seen, m.NetworkID)
		}
		c.inbox = append(c.inbox, m)
	}
}

// join brings a new character into a zone, with 6 imagination.
func (g *game) join(mapID uint16) *tester {
	id := g.disk.NewID()
	g.disk.stored[id] = Character{
		ID: id, Name: fmt.Sprint("Fig", uint32(id)), Missions: make(map[int32]MissionRecord),
		Place: Place{Map: mapID, Arriving: true}, Progress: Progress{ExtraImagination: 6},
	}
	return g.rejoin(id)
}

// rejoin plays a character as it is stored. What came with the zone is left to be read.
func (g *game) rejoin(id lu.ObjectID) *tester {
	ch := g.disk.stored[id]
	ch.Missions = maps.Clone(ch.Missions)
	c := &tester{g: g, t: g.t, seen: make(map[lu.NetworkID]*lu.ReplicaConstruction)}
	c.outbox = journal.NewOutbox(func(packet []byte) { c.SendNow(packet) }, 1<<30, nil)
	c.Player = g.Enter(&ch, c)
	check(g.t, c.Appear())
	c.do(new(lu.PlayerLoaded))
	return c
}

func (c *tester) logOutAndIn() *tester {
	c.Leave()
	c.g.settle()
	return c.g.rejoin(c.ID)
}

// try sends a message. A game message without a subject is about the player.
func (c *tester) try(m wire.Message) error {
	if m, ok := m.(lu.GameMessage); ok && m.GetSubject() == 0 {
		m.SetSubject(c.ID)
	}
	defer c.g.settle()
	return c.Handle(m)
}

func (c *tester) do(messages ...wire.Message) {
	c.t.Helper()
	for _, m := range messages {
		check(c.t, c.try(m))
	}
}

func wantRefusal(t testing.TB, err error, reason string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) {
		t.Fatalf("got %v, want a refusal with %q", err, reason)
	}
}

// command types an admin's command.
func (c *tester) command(format string, args ...any) {
	c.t.Helper()
	name, rest, _ := strings.Cut(fmt.Sprintf(format, args...), " ")
	for _, command := range Commands() {
		if command.Name == name {
			check(c.t, command.Run(c.Player, rest))
		}
	}
	c.g.settle()
}

func (c *tester) give(lot lu.LOT, n int) lu.ObjectID {
	c.t.Helper()
	c.command("give %d %d", lot, n)
	it, _ := c.itemOf(lot)
	return it.ID
}

func (c *tester) walk(to lu.Vec3) {
	c.t.Helper()
	c.do(&lu.PositionUpdate{Frame: lu.Frame{Position: to, Rotation: upright, OnGround: true}})
}

// got takes the messages of one type out of the tester's inbox.
func got[M wire.Message](c *tester) (found []M) {
	c.inbox = slices.DeleteFunc(c.inbox, func(m wire.Message) bool {
		wanted, is := m.(M)
		if is {
			found = append(found, wanted)
		}
		return is
	})
	return found
}

// shown returns the ids of the objects of a LOT that the client has, oldest first.
func (c *tester) shown(lot lu.LOT) (ids []lu.ObjectID) {
	for _, m := range c.seen {
		if m.LOT == lot {
			ids = append(ids, m.ObjectID)
		}
	}
	slices.Sort(ids)
	return ids
}

// first returns the oldest object of a LOT that the client has.
func (c *tester) first(lot lu.LOT) lu.ObjectID {
	c.t.Helper()
	ids := c.shown(lot)
	if ids == nil {
		c.t.Fatalf("the client has no object of LOT %d", lot)
	}
	return ids[0]
}

func (c *tester) constructionOf(id lu.ObjectID) *lu.ReplicaConstruction {
	found, _ := find(slices.Collect(maps.Values(c.seen)),
		func(m *lu.ReplicaConstruction) bool { return m.ObjectID == id })
	return found
}

// components reads an object's construction, as a client would by its LOT and config.
func (c *tester) components(id lu.ObjectID) (all lu.Components) {
	c.t.Helper()
	check(c.t, all.Unpack(c.constructionOf(id).UnknownComponents, c.instance.objects[id].set, true))
	return all
}

// updates takes all updates out of the inbox, and reads those of one object that is still there.
func (c *tester) updates(id lu.ObjectID) (all []lu.Components) {
	c.t.Helper()
	o := c.instance.objects[id]
	for _, m := range got[*lu.ReplicaSerialization](c) {
		if m.NetworkID == o.networkID {
			all = append(all, lu.Components{})
			check(c.t, all[len(all)-1].Unpack(m.UnknownComponents, o.set, false))
		}
	}
	return all
}

func (c *tester) useObject(id lu.ObjectID) {
	c.t.Helper()
	c.do(&lu.RequestUse{Object: id})
}

// castOf returns what a client sends for a skill that hits the target, with the parts that follow.
func (c *tester) castOf(id int32, target lu.ObjectID, choices skill.Choices) (messages []wire.Message) {
	c.t.Helper()
	choices.NewID = c.g.disk.NewID
	cast, _ := c.g.skills.Cast(id, c.ID, target)
	bits, result, err := c.g.skills.Write(cast, choices)
	check(c.t, err)
	messages = append(messages, &lu.StartSkill{Target: target, SkillID: uint32(id), Behaviors: bits})
	for _, part := range result.Pending {
		bits, _, err := c.g.skills.Write(part.Cast, choices)
		check(c.t, err)
		switch part.Carrier {
		case skill.BySync:
			messages = append(messages, &lu.SyncSkill{BehaviorHandle: part.Handle, Behaviors: bits})
		case skill.ByProjectile:
			messages = append(messages,
				&lu.RequestServerProjectileImpact{Projectile: part.Projectile, Target: target, Behaviors: bits})
		case skill.ByServer:
		}
	}
	return messages
}

func (c *tester) cast(id int32, target lu.ObjectID) {
	c.t.Helper()
	c.do(c.castOf(id, target, skill.Choices{})...)
	c.g.wait(castGap)
}

func (c *tester) punch(target lu.ObjectID) {
	c.t.Helper()
	c.cast(skill.BareHand, target)
}

// pickUp takes all the drops in the inbox, and returns the LOTs of those that are items.
func (c *tester) pickUp() (lots []lu.LOT) {
	c.t.Helper()
	for _, d := range got[*lu.DropClientLoot](c) {
		if d.Item == lu.NoLOT {
			c.do(&lu.PickupCurrency{Currency: uint32(d.Currency)})
		} else {
			c.do(&lu.PickupItem{LootID: d.LootID})
			lots = append(lots, d.Item)
		}
	}
	return lots
}

// talk accepts a mission from the Greeter, or hands it in.
func (c *tester) talk(mission int32) error {
	c.t.Helper()
	return c.try(&lu.MissionDialogueOK{Subject: c.first(miniature.Greeter), MissionID: mission})
}

func (c *tester) wantState(mission int32, want lu.MissionState) {
	c.t.Helper()
	equal(c.t, fmt.Sprint("the stored state of mission ", mission), c.g.disk.stored[c.ID].Missions[mission].State, want)
}

func (c *tester) wantNotice(text string) {
	c.t.Helper()
	lines := got[*lu.GeneralChatMessage](c)
	if !slices.ContainsFunc(lines, func(m *lu.GeneralChatMessage) bool { return strings.Contains(m.Text, text) }) {
		c.t.Fatalf("none of %d notices has %q", len(lines), text)
	}
}
