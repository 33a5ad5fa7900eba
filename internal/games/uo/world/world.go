// Package world holds the rules of an Ultima Online shard: who stands where, who
// sees and hears whom, and how fast they may go. It knows no socket and no disk.
package world

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// ErrInWorld means that a character is being played already.
var ErrInWorld = errors.New("the character is already in the world")

// A World is safe for concurrent use.
type World struct {
	atlas   terrain.Atlas
	cities  []city
	started time.Time

	// mu guards the fields below and every Player. Whoever holds it waits for
	// nothing.
	mu      sync.Mutex
	grids   []grid             // by map
	players map[string]*Player // by the NameKey of their names
	unsaved map[uo.Serial]*Character
	encoder Encoder
}

// A Client is the connection and the account behind a player.
type Client interface {
	// Send queues a compressed packet, which others may share. It must not wait.
	Send(packet []byte)
	// SendSoon is Send for news of others, which a busy server may hold back for a
	// moment.
	SendSoon(packet []byte)
	// Close begins to end the connection. It must not wait.
	Close(reason error)
	// Account returns the account as it stands now. It must not wait.
	Account() account.Account
	// Record logs a command that an admin gave. It may wait.
	Record(command, arguments string)
}

// A Link is what the login has found out about a client.
type Link struct {
	Version   wire.Version
	RoundTrip time.Duration
}

// A Player is a character in the world.
type Player struct {
	world     *World
	client    Client
	version   wire.Version
	character Character

	atWar    bool
	throttle throttle
	wake     *time.Timer // for the step at the head of the throttle's queue
	// incoming holds the packet that brings the player into sight, in the old and
	// the new layout, from its first use to the next change.
	incoming [2][]byte
}

// New returns an empty world.
func New(atlas terrain.Atlas) *World {
	w := &World{
		atlas:   atlas,
		cities:  settleCities(atlas[uo.MapFelucca]),
		started: time.Now(),
		grids:   make([]grid, len(atlas)),
		players: make(map[string]*Player),
		unsaved: make(map[uo.Serial]*Character),
	}
	for number, m := range atlas {
		if m != nil {
			w.grids[number] = newGrid(m.Width, m.Height)
		}
	}
	return w
}

// NameKey returns what two names have in common if they count as the same.
func NameKey(name string) string { return strings.ToLower(name) }

// Playing reports whether the character of that name is in the world.
func (w *World) Playing(name string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.players[NameKey(name)] != nil
}

// Enter puts a character into the world. The character is as it was last saved,
// so no [World.Save] may run between loading it and this call's return.
func (w *World) Enter(saved Character, client Client, link Link) (*Player, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.players[NameKey(saved.Name)] != nil {
		return nil, ErrInWorld
	}
	p := &Player{world: w, client: client, version: link.Version, character: saved, throttle: newThrottle(link.RoundTrip)}
	c := &p.character
	if newer := w.unsaved[c.Serial]; newer != nil {
		*c = *newer
	}
	c.Place = w.rescue(c.Place)
	p.changed()
	w.players[NameKey(c.Name)] = p
	p.grid().add(p)
	p.welcome()
	return p, nil
}

// rescue mends a place that the map files have changed under, since the last
// time that the character played.
func (w *World) rescue(place Place) Place {
	if m := w.findMap(place.Map); m != nil {
		if point, ok := m.Settle(place.Point); ok {
			return Place{place.Map, point}
		}
	}
	return w.cities[0].place()
}

func (w *World) findMap(number uo.Map) *terrain.Map {
	if int(number) >= len(w.atlas) {
		return nil
	}
	return w.atlas[number]
}

func (p *Player) welcome() {
	c, now := &p.character, time.Now()
	confirmation := uo.NewLoginConfirmation()
	confirmation.Serial, confirmation.Body, confirmation.Direction = c.Serial, c.Look.body(), c.Facing
	confirmation.X, confirmation.Y, confirmation.Z = uint16(c.X), uint16(c.Y), int8(c.Z)
	confirmation.ZHigh = int8(c.Z >> 8)
	confirmation.MapWidth, confirmation.MapHeight = uint16(p.terrain().Width), uint16(p.terrain().Height)

	p.send(confirmation)
	p.send(&uo.MapChange{Map: c.Map})
	p.send(&uo.SeasonChange{Season: uo.SeasonSummer, PlaySound: true})
	p.placeClient()
	p.send(&uo.GlobalLightLevel{})
	p.see(p)
	p.send(p.ownStatus())
	p.send(p.warMode())
	p.appear()
	p.send(&uo.LoginComplete{})
	p.send(&uo.CurrentTime{Hour: uint8(now.Hour()), Minute: uint8(now.Minute()), Second: uint8(now.Second())})
	if c.Speed != uo.SpeedModeNormal {
		p.send(&uo.SpeedControl{Mode: c.Speed})
	}
}

// Name returns the character's name, which never changes.
func (p *Player) Name() string { return p.character.Name }

// Leave takes the player out of the world. It is the last call to p.
func (p *Player) Leave() {
	w := p.world
	w.mu.Lock()
	defer w.mu.Unlock()
	p.throttle.reset()
	if p.wake != nil {
		p.wake.Stop()
	}
	delete(w.players, NameKey(p.character.Name))
	p.grid().remove(p)
	p.vanish()
}

// Save calls write with the characters that have changed, if any, while play
// goes on. If that fails, the next call has them again.
func (w *World) Save(write func([]Character) error) error {
	w.mu.Lock()
	changed := make([]Character, 0, len(w.unsaved))
	for _, serial := range slices.Sorted(maps.Keys(w.unsaved)) { // A table is quickest in its own order.
		changed = append(changed, *w.unsaved[serial])
	}
	clear(w.unsaved)
	w.mu.Unlock()
	if len(changed) == 0 {
		return nil
	}

	err := write(changed)
	if err != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		for _, c := range changed {
			if w.unsaved[c.Serial] == nil {
				w.unsaved[c.Serial] = &c
			}
		}
	}
	return err
}

// changed follows every change to what is saved or seen of the player.
func (p *Player) changed() {
	p.world.unsaved[p.character.Serial] = &p.character
	p.incoming = [2][]byte{}
}

func (p *Player) terrain() *terrain.Map { return p.world.atlas[p.character.Map] }
func (p *Player) grid() *grid           { return &p.world.grids[p.character.Map] }

func (p *Player) send(m wire.Message) { p.client.Send(p.world.encoder.Compressed(m, p.version)) }

// share encodes a message that has one layout for all clients.
func (w *World) share(m wire.Message) []byte { return w.encoder.Compressed(m, 0) }
