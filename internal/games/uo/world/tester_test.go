package world

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// A connection keeps what a player is sent, and the screen that follows from it.
type connection struct {
	t        testing.TB
	version  wire.Version
	account  account.Account
	outbox   *journal.Outbox
	screen   *screen
	messages []wire.Message // since the last request
	audits   []string
	closed   error
}

func (c *connection) Send(packet []byte) {
	m, err := uo.Decode(new(uo.Decompressor).Append(nil, packet), wire.Context{From: wire.Server, Version: c.version})
	if err != nil {
		c.t.Fatal(err)
	}
	c.messages = append(c.messages, m)
	c.screen.apply(m)
}

func (c *connection) Socket() Socket            { return c }
func (c *connection) SendSoon(packet []byte)    { c.Send(packet) }
func (c *connection) SendInOrder(packet []byte) { c.outbox.Send(packet) }
func (c *connection) Hold() func()              { return c.outbox.Hold() }
func (c *connection) Close(reason error)        { c.closed = reason }
func (c *connection) Account() account.Account  { return c.account }
func (c *connection) Audit(command, arguments string) {
	c.audits = append(c.audits, command+" "+arguments)
}

// A tester is a player with the means to play them.
type tester struct {
	*Player
	conn  *connection
	shard *shard
}

// request forgets the messages so far, so that those which follow are the answer.
func (p *tester) request(m wire.Message) {
	p.conn.messages = nil
	p.Handle(m)
	p.shard.settle()
}

// again logs the same character in, as after a restart.
func (p *tester) again() *tester { return p.shard.login(p.serial, Link{Version: p.version}) }

func (p *tester) logOut() {
	p.Leave()
	p.shard.settle()
}

func all[M wire.Message](p *tester) (found []M) {
	for _, m := range p.conn.messages {
		if typed, ok := m.(M); ok {
			found = append(found, typed)
		}
	}
	return found
}

// last returns the latest message of a type since the last request, and fails without one.
func last[M wire.Message](p *tester) M {
	p.shard.t.Helper()
	found := all[M](p)
	if len(found) == 0 {
		var none M
		p.shard.t.Fatalf("%s got no %T, but %s, and was told %q", p.name, none, p.answer(), p.heard())
	}
	return found[len(found)-1]
}

// answer lists the names of the messages since the last request.
func (p *tester) answer() string {
	var names []string
	for _, m := range p.conn.messages {
		names = append(names, strings.TrimPrefix(fmt.Sprintf("%T", m), "*uo."))
	}
	return strings.Join(names, " ")
}

func (p *tester) wantAnswer(names string) {
	p.shard.t.Helper()
	if !strings.Contains(p.answer(), names) {
		p.shard.t.Errorf("%s got %s, want %s", p.name, p.answer(), names)
	}
}

func (p *tester) heard() string {
	var lines []string
	for _, m := range all[*uo.UnicodeMessage](p) {
		lines = append(lines, m.Text)
	}
	return strings.Join(lines, "\n")
}

func (p *tester) wantTold(text string) {
	p.shard.t.Helper()
	if !strings.Contains(p.heard(), text) {
		p.shard.t.Errorf("%s was told %q, want %q", p.name, p.heard(), text)
	}
}

func (p *tester) say(format string, args ...any) {
	p.request(&uo.UnicodeSpeech{Text: fmt.Sprintf(format, args...)})
}

func (p *tester) doubleClick(serial uo.Serial) { p.request(&uo.UseRequest{Serial: serial}) }

// grab lifts an item, after the pause that a lift needs.
func (p *tester) grab(it *item, amount int) {
	p.shard.wait(500 * time.Millisecond)
	p.request(&uo.LiftRequest{Serial: it.serial, Amount: uint16(amount)})
}

// move drags a whole item onto another, or onto a mobile.
func (p *tester) move(it *item, onto uo.Serial) {
	p.grab(it, it.amount)
	p.request(&uo.DropRequest{Serial: it.serial, X: anywhere, Y: anywhere, Container: onto})
}

func (p *tester) dropAt(it *item, where Place) {
	p.request(&uo.DropRequest{
		Serial: it.serial, X: uint16(where.X), Y: uint16(where.Y), Z: int8(where.Z), Container: groundSerial,
	})
}

func (p *tester) wear(it *item) {
	p.grab(it, 1)
	p.request(&uo.EquipRequest{Serial: it.serial, Layer: uo.LayerRing, Mobile: p.serial})
}

// carried returns the first item of a kind in the backpack, or nil.
func (p *tester) carried(name string) *item {
	for it := range p.backpack().nested {
		if it.kind == p.shard.kind(name) {
			return it
		}
	}
	return nil
}

func (p *tester) has(name string) int { return p.backpack().amountOf(p.shard.kind(name)) }

// stride turns if need be, and walks so many tiles at an honest pace.
func (p *tester) stride(direction uo.Direction, tiles int) {
	if p.facing != direction {
		p.request(&uo.MovementRequest{Direction: direction})
	}
	for range tiles {
		p.shard.wait(walkWait)
		p.request(&uo.MovementRequest{Direction: direction})
	}
}

func (p *tester) jump(to Place) { p.shard.do(func() { p.teleport(to) }) }

func (p *tester) pointAt(serial uo.Serial) {
	p.shard.t.Helper()
	p.request(&uo.TargetResponse{Cursor: last[*uo.TargetRequest](p).Cursor, Serial: serial})
}

func (p *tester) pointTo(where Place) {
	p.shard.t.Helper()
	p.request(&uo.TargetResponse{
		Cursor: last[*uo.TargetRequest](p).Cursor, X: uint16(where.X), Y: uint16(where.Y), Z: int8(where.Z),
	})
}

func (p *tester) press(kind gumpKind, button uint32, switches ...uint32) {
	p.request(&uo.GumpResponse{Serial: p.serial, TypeID: uint32(kind), Button: button, Switches: switches})
}

// train sets skills in whole points, and locks them so that a test's chances stay as they are.
func (p *tester) train(points uint16, skills ...int) {
	for _, id := range skills {
		p.character.Skills[id], p.character.SkillLocks[id] = 10*points, uo.SkillLockLocked
	}
}

func (p *tester) setStats(strength, dexterity, intelligence uint8) {
	p.shard.do(func() {
		p.character.Stats = [statCount]uint8{strength, dexterity, intelligence}
		p.restoreGauges()
	})
}

func (p *tester) kill() { p.shard.do(p.die) }
