package server_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// A simulation is users who do anything that a client can send, sensible or not. What
// each has asked for is kept apart from the server, to say what each should see.
type simulation struct {
	*rand.Rand
	server  *testServer
	names   []string
	rooms   map[worlds.Room]string
	members []*member
}

type member struct {
	*client
	limit    int
	watching map[worlds.Room]bool
	room     worlds.Room
	place    worlds.Place
	avatar   string
}

func pick[T any](m *simulation, choices ...T) T { return choices[m.IntN(len(choices))] }

func TestARandomMixBreaksNoClientAndEndsInAgreement(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := newSimulation(t, seed)
			for range 10 {
				for range 400 {
					m.act(m.IntN(len(m.members)))
				}
				m.compare()
			}
		})
	}
}

func newSimulation(t testing.TB, seed uint64) *simulation {
	m := &simulation{
		Rand:   rand.New(rand.NewPCG(seed, 0)),
		server: serve(t),
		names:  []string{"Al", "Ann", "Bob", "Cy", "Dee", "Eve", "Flo", "Sixteen_letters_"},
		rooms:  make(map[worlds.Room]string),
	}
	m.members = make([]*member, len(m.names))
	for i := range m.members {
		m.login(i)
	}
	for _, name := range []string{hall, yard, "Al", strings.Repeat("語", 80)} {
		m.rooms[m.members[0].number(name)] = name
	}
	return m
}

func (m *simulation) login(i int) {
	limit := pick(m, 1, 3, 100)
	c := m.server.loginWith(m.names[i], with{worlds.SessionIDAvatars: fmt.Sprint(limit)})
	if former := m.members[i]; former != nil {
		former.hangUp()
	}
	m.members[i] = &member{client: c, limit: limit, watching: make(map[worlds.Room]bool)}
}

// act does not wait for the server, so that the users' packets race.
func (m *simulation) act(i int) {
	u := m.members[i]
	number := pick(m, append(slices.Sorted(maps.Keys(m.rooms)), 0, 999)...)
	room := number
	if m.rooms[number] == "" {
		room = 0
	}
	switch m.IntN(16) {
	case 0, 1:
		u.watching[room] = room != 0
		u.send(&worlds.Subscrib{ObjID: self, Room: number, X: int16(m.Uint32()), Distance: int16(m.Uint32())})
	case 2:
		u.watching[room] = false
		u.send(&worlds.Unsubscr{ObjID: self, Room: number})
	case 3:
		u.room, u.place = room, m.place(u.place)
		u.send(&worlds.RoomChng{ObjID: self, Room: number, Place: u.place})
	case 4:
		entry := pick[int8](m, 0, 1, 1, 1, -7)
		u.room, u.place = room, m.place(u.place)
		if entry == 0 {
			u.room = 0
		}
		u.send(&worlds.Teleport{ObjID: self, Room: number, Exit: int8(m.Uint32()), Entry: entry, Place: u.place})
	case 5, 6, 7, 8:
		u.place = m.place(u.place)
		u.send(&worlds.LongLoc{ObjID: self, Place: u.place})
	case 9:
		u.avatar = fmt.Sprint("avatar:", m.Uint32())
		u.send(set(self, own(worlds.PropertyIDBitmap, u.avatar)))
	case 10:
		if m.IntN(8) == 0 {
			m.login(i)
		}
	default:
		packet := m.otherPacket(number)
		if _, err := packet.Append(nil, wire.Context{From: wire.Client}); err == nil {
			u.send(packet)
		}
	}
}

func (m *simulation) place(from worlds.Place) worlds.Place {
	stride := pick(m, 100, 300, 1<<16)
	step := func() int16 { return int16(m.IntN(stride) - stride/2) }
	return worlds.Place{X: from.X + step(), Y: from.Y + step(), Z: pick[int16](m, 0, 0, 0, 50),
		Direction: int16(m.IntN(360))}
}

func (m *simulation) text() string {
	pieces := []string{"x", "é", "語", "🐧", "\x00", "\xed\xa0\xbd", "&|+"}
	return pick(m, pieces...) + strings.Repeat(pick(m, pieces...), pick(m, 0, 1, 40, 80, 120, 240))
}

// otherPacket is a packet that moves nobody, and changes no avatar.
func (m *simulation) otherPacket(room worlds.Room) wire.Message {
	name := pick(m, append([]string{"", "ann", "world", "TRADE", hall, m.text()}, m.names...)...)
	id := pick(m, self, here, here, named(name), named(name), named(m.rooms[room]),
		worlds.ObjID{Short: pick[uint8](m, 2, 127, 128, 252)})
	property := worlds.Property{
		ID:     pick[worlds.PropertyID](m, 2, 23, 100, 101, 255),
		Flags:  worlds.PropertyFlags(m.Uint32()),
		Access: worlds.PropertyAccess(m.Uint32()),
	}
	property.Value = m.text()
	if property.Flags&worlds.PropertyFlagsBinary != 0 {
		property.Value, property.Data = "", []byte(property.Value)
	}
	return pick[wire.Message](m,
		&worlds.Text{ObjID: id, Sender: pick(m, named(name), self), Text: m.text()},
		&worlds.Whisper{ObjID: id, Sender: pick(m, named(name), self), Text: m.text()},
		&worlds.PropSet{ObjID: id, FromUser: name, Properties: []worlds.Property{property}},
		set(id, property, property),
		&worlds.Prop{ObjID: id, Properties: []worlds.OldProperty{{ID: property.ID, Value: m.text()}}},
		&worlds.PropReq{ObjID: id},
		&worlds.FingReq{ObjID: id, Name: name},
		&worlds.SubDist{ObjID: id, Room: room, Distance: int16(m.Uint32())},
		&worlds.RoomIDRq{ObjID: id, RoomName: m.rooms[room]},
		&worlds.BuddyListUpdate{ObjID: id, Name: name, Action: worlds.BuddyAction(m.IntN(3))},
		&worlds.Channel{ObjID: id, Channel: name},
		&worlds.AppInit{ObjID: id},
		&worlds.SessInit{ObjID: id},
	)
}

// compare waits until each user is shown the others as they are.
func (m *simulation) compare() {
	for _, u := range m.members {
		u.drain()
	}
	for _, viewer := range m.members {
		testutil.Eventually(viewer.t, viewer.name+"'s view agrees", func() bool {
			viewer.drain()
			var visible, right int
			for _, u := range m.members {
				if u == viewer || !viewer.watching[u.room] {
					continue
				}
				visible++
				if d := viewer.drones[u.name]; d != nil && d.room == u.room && d.place == u.place &&
					d.values[worlds.PropertyIDBitmap] == u.avatar {
					right++
				}
			}
			return right == len(viewer.drones) && right == min(visible, viewer.limit)
		})
	}
}

// FuzzClient sends any bytes as a user whom another one watches.
func FuzzClient(f *testing.F) {
	for _, seed := range []string{"0b 01 01 0064 ff9c 0000 00b4", "0a fd 0f 00 64 d0 00 02 00ff 03 fd 0a",
		"0d 01 05 0000 0000000000000000", "0c 00 03 416e6e 11 0000 02 c080"} {
		f.Add(raw(seed).Data)
	}
	s := serve(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		s.t = t
		defer func() { s.t = f }()
		users := s.gather(hall, "Ann", "Bob")
		users[1].loggingOut = true
		_, _ = users[1].socket.Write(data) // The server may have hung up.
		users[1].hangUp()
		users[0].sees()
	})
}
