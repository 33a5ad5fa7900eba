package world

import (
	"fmt"
	"testing"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// A fakeClient is an admin's, and keeps what it is sent.
type fakeClient struct {
	*Player
	packets [][]byte
}

func (c *fakeClient) Send(packet []byte)     { c.packets = append(c.packets, packet) }
func (c *fakeClient) SendSoon(packet []byte) { c.Send(packet) }
func (*fakeClient) Close(error)              {}
func (*fakeClient) Account() account.Account { return account.Account{Admin: true} }
func (*fakeClient) Record(string, string)    {}

// failer is what testing and rapid have in common.
type failer interface{ Fatal(...any) }

// take returns the messages since the last call.
func (c *fakeClient) take(t failer) (messages []wire.Message) {
	c.world.mu.Lock()
	defer c.world.mu.Unlock()
	for _, packet := range c.packets {
		m, err := uo.Decode(new(uo.Decompressor).Append(nil, packet), wire.Context{From: wire.Server, Version: c.version})
		if err != nil {
			t.Fatal(err)
		}
		messages = append(messages, m)
	}
	c.packets = nil
	return messages
}

func (c *fakeClient) request(direction uo.Direction, sequence int) {
	c.Handle(&uo.MovementRequest{Direction: direction, Sequence: uint8(sequence)})
}

func (c *fakeClient) order(format string, args ...any) {
	c.Handle(&uo.UnicodeSpeech{Text: fmt.Sprintf(format, args...)})
}

// enter puts a player into the world, facing east.
func enter(t failer, w *World, serial, x, y int, link Link) *fakeClient {
	c := new(fakeClient)
	var err error
	c.Player, err = w.Enter(Character{
		Serial: uo.Serial(serial), Name: fmt.Sprint("P", serial), Look: Look{Race: uo.RaceHuman},
		Place: Place{Point: terrain.Point{X: x, Y: y}}, Facing: uo.DirectionEast, Notoriety: uo.NotorietyInnocent,
	}, c, link)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// alone returns the only player of a world, with nothing to read.
func alone(t *testing.T, link Link) *fakeClient {
	c := enter(t, New(terrain.Level()), 1, 1000, 1000, link)
	t.Cleanup(c.Leave)
	c.take(t)
	return c
}
