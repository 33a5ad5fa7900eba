package lu

import (
	"cmp"
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/level"
	"github.com/retrowire/retrowire/internal/hot"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// A Player is a character in the zone.
type Player struct {
	ID   lu.ObjectID
	Name string
	lu.Frame
	GMLevel   lu.GMLevel
	GuildID   lu.ObjectID // 0 in no guild
	GuildName string
	// Transition is whether they came by rocket, and Rocket has its parts if so.
	Transition lu.Transition
	Rocket     string

	Health, Armor, Imagination int32
}

// Self returns the player, where they last moved or were put.
func (c *Client) Self() Player { return read(c, func(v *view) Player { return v.self }) }

// Players returns the others in the zone, by id.
func (c *Client) Players() []Player {
	return read(c, func(v *view) (players []Player) {
		for p := range v.others.Values() {
			players = append(players, *p)
		}
		slices.SortFunc(players, func(a, b Player) int { return cmp.Compare(a.ID, b.ID) })
		return players
	})
}

// Zone returns where the player is. It is zero at the selection, and on the way to
// a zone.
func (c *Client) Zone() lu.Zone {
	return read(c, func(v *view) (zone lu.Zone) {
		if v.ready {
			zone = v.zone
		}
		return zone
	})
}

// Coins returns how many coins the player has.
func (c *Client) Coins() int64 { return read(c, func(v *view) int64 { return v.coins }) }

// CharacterXML returns the saved character, as the server sent it for this zone.
func (c *Client) CharacterXML() string { return read(c, func(v *view) string { return v.saved }) }

func (c *Client) playing() bool { return read(c, func(v *view) bool { return v.ready }) }

func read[T any](c *Client, get func(*view) T) T {
	c.shared.Lock()
	defer c.shared.Unlock()
	return get(&c.shared.view)
}

// A view is what the server's messages have told. It has no socket and no clock.
type view struct {
	characters []lu.ListedCharacter
	team       []lu.ObjectID     // the other members
	layouts    *cdclient.Layouts // of the zone; nil without files
	visit
}

// A visit is all that is forgotten on leaving a zone.
type visit struct {
	zone     lu.Zone
	ready    bool
	self     Player
	selfKey  lu.NetworkID
	others   hot.Map[lu.NetworkID, *Player]
	objects  map[lu.NetworkID]*Object
	keys     map[lu.ObjectID]lu.NetworkID // of those objects
	coins    int64
	saved    string
	items    []Item
	drops    []Drop
	missions map[int32]lu.MissionState
}

// apply takes in m, and returns what the client sends in answer, if anything.
func (v *view) apply(m wire.Message) wire.Message {
	if m, ok := m.(lu.GameMessage); ok {
		if m.GetSubject() != v.self.ID {
			v.applyOthers(m)
			return nil
		}
		return v.applyOwn(m)
	}
	switch m := m.(type) {
	case *lu.CharacterListResponse:
		*v = view{characters: slices.Clone(m.Characters)}
	case *lu.TransferToWorld:
		v.visit = visit{}
	case *lu.LoadStaticZone:
		v.visit = visit{zone: m.Zone, self: Player{Frame: lu.NewFrame()}}
		v.self.Position = m.Position
		return &lu.LevelLoadComplete{Zone: m.Zone}
	case *lu.CreateCharacter:
		v.load(m.Data.Entries)
	case *lu.ReplicaConstruction:
		v.construct(m)
	case *lu.ReplicaSerialization:
		if other, known := v.others.Get(m.NetworkID); known {
			other.update(&m.Player)
		} else if m.NetworkID == v.selfKey {
			v.self.update(&m.Player)
		} else if object, known := v.objects[m.NetworkID]; known {
			object.update(m.UnknownComponents, false)
		}
	case *lu.ReplicaDestruction:
		v.others.Delete(m.NetworkID)
		v.forgetObject(m.NetworkID)
	}
	return nil
}

// applyOthers takes in a game message to any object but the player.
func (v *view) applyOthers(m lu.GameMessage) {
	switch m := m.(type) {
	case *lu.Die:
		if key, known := v.keys[m.Subject]; known {
			v.forgetObject(key)
		}
	case *lu.DropClientLoot: // Some servers address it to its source.
		v.addDrop(m)
	case *lu.TeamPickupItem:
		v.removeDrop(Drop{ID: m.LootID})
	}
}

// applyOwn takes in a game message to the player.
func (v *view) applyOwn(m lu.GameMessage) wire.Message {
	switch m := m.(type) {
	case *lu.ServerDoneLoadingAllObjects:
		return &lu.PlayerLoaded{PlayerID: v.self.ID}
	case *lu.PlayerReady:
		v.ready = true
		if len(v.team) > 0 { // It may have changed on the way here.
			v.team = nil
			return new(lu.RoutedTeamGetStatus)
		}
	case *lu.SetCurrency:
		v.coins = m.Currency
	case *lu.DropClientLoot:
		v.addDrop(m)
	case *lu.AddItemToInventoryClientSync:
		v.addItems(m)
	case *lu.RemoveItemFromInventory:
		v.removeItems(m)
	case *lu.NotifyMission:
		if v.missions != nil && !m.SendingRewards {
			v.missions[m.MissionID] = m.MissionState
		}
	case *lu.TeamAddPlayer:
		v.team = append(without(v.team, m.PlayerID), m.PlayerID)
	case *lu.TeamRemovePlayer:
		v.team = without(v.team, m.PlayerID)
		if m.Disband || m.PlayerID == v.self.ID {
			v.team = nil
		}
	case *lu.SetGMLevel:
		v.self.GMLevel = m.Level
	case *lu.Teleport:
		v.self.Position = m.Position
		if m.SetRotation {
			v.self.Rotation = lu.Rotation{X: m.X, Y: m.Y, Z: m.Z, W: m.W}
		}
	}
	return nil
}

func (v *view) load(entries []lu.LDFEntry) {
	for _, entry := range entries {
		switch entry.Key {
		case "objid":
			v.self.ID = cmp.Or(entry.ObjectID, lu.ObjectID(entry.Int64))
		case "name":
			v.self.Name = entry.Text
		case "xmlData":
			v.saved = entry.Text
		}
	}
	v.loadSaved()
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}

func (v *view) construct(m *lu.ReplicaConstruction) {
	if m.LOT != lu.PlayerLOT {
		if v.objects == nil {
			v.objects, v.keys = make(map[lu.NetworkID]*Object), make(map[lu.ObjectID]lu.NetworkID)
		}
		object := &Object{ID: m.ObjectID, LOT: m.LOT, Components: m.UnknownComponents}
		if v.layouts != nil {
			object.set = v.layouts.ComponentSet(m.LOT, level.SpawnPoint{Spawner: m.Spawner.Value, Node: m.SpawnerNode.Value})
			object.update(m.UnknownComponents, true)
		}
		v.forgetObject(m.NetworkID)
		v.objects[m.NetworkID], v.keys[object.ID] = object, m.NetworkID
		return
	}
	p := Player{
		ID: m.ObjectID, Name: m.Name, Frame: lu.NewFrame(), GMLevel: m.GMLevel.Value,
		Transition: m.Player.Character.Transition, Rocket: m.Player.Character.Rocket,
	}
	p.update(&m.Player)
	if p.ID == v.self.ID {
		v.self, v.selfKey = p, m.NetworkID
		return
	}
	v.others.Set(m.NetworkID, &p)
}

func (v *view) forgetObject(key lu.NetworkID) {
	if object, known := v.objects[key]; known {
		delete(v.keys, object.ID)
		delete(v.objects, key)
	}
}

// update takes in the components that are present.
func (p *Player) update(components *lu.Player) {
	if motion := &components.Physics.Motion; motion.Present {
		p.Frame = motion.Value.Frame
	}
	if stats := &components.Destroyable.Stats; stats.Present {
		p.Health, p.Armor, p.Imagination = stats.Value.Health, stats.Value.Armor, stats.Value.Imagination
	}
	if status := &components.Character.Status; status.Present {
		p.GMLevel = status.Value.GMLevel
	}
	if social := &components.Character.Social; social.Present {
		p.GuildID, p.GuildName = social.Value.GuildID, social.Value.GuildName
	}
}
