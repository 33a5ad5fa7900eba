// Package bot plays Ultima Online. Each group of bots walks about a spot of its own
// and talks or, on an adventure, each bot shops and hunts.
package bot

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"
	"unicode"

	client "github.com/retrowire/retrowire/client/uo"
	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

// Script puts eleven bots in a group, so that each has ten in view.
var Script = bot.Script{DefaultCount: 6, DefaultGroupSize: 11, NewFleet: func() bot.Fleet { return new(fleet) }}

var phrases = []string{
	"Hail and well met!", "Which way is the bank?", "Selling fine leather, fair prices.", "Has anyone seen my horse?",
	"The moongate is east of here.", "I need reagents.", "Mind the orcs on the road.", "Anyone for a dungeon?",
	"A fine day for mining.", "My pack is too heavy.", "The inn has good ale.", "Safe travels, friend.",
}

type fleet struct {
	tracks bot.Tracks[uo.Serial, place]
	towns  bot.Index[tile, town] // by inn
	spots  bot.Index[tile, bot.Audience]

	adventurers sync.Map // whose keys are their serials
}

type player struct {
	*client.Client
	*bot.Bot
	fleet *fleet

	spot      tile
	audience  *bot.Audience
	heading   uo.Direction
	stepsLeft int // until the next turn

	mu       sync.Mutex
	serial   uo.Serial
	trail    *bot.Trail[place] // nil until the bot is in the world
	at, next place             // equal unless a step awaits its answer
	blocked  bool              // the last step was refused
}

func (f *fleet) Join(ctx context.Context, b *bot.Bot) (bot.Player, error) {
	if b.Adventurous() {
		return f.joinAdventurer(ctx, b)
	}
	p := &player{Bot: b, fleet: f}
	c, err := logIn(ctx, b, client.Config{OnMessage: p.receive, OnSpeech: p.hear})
	if err != nil {
		return nil, err
	}
	self := c.Self()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Client, p.serial, p.at = c, self.Serial, placeOf(self.Position)
	p.next, p.trail = p.at, f.tracks.Follow(b, p.serial, p.at)
	return p, nil
}

// logIn takes a bot into the world, with the callbacks of config.
func logIn(ctx context.Context, b *bot.Bot, config client.Config) (*client.Client, error) {
	config.Account, config.Password, config.Dialer = b.Name, b.Password, b.Dialer
	c, err := client.Dial(ctx, b.Address, config)
	if refusal, ok := errors.AsType[*client.RefusedError](err); ok &&
		(refusal.Reason == uo.LoginRejectionInvalid || refusal.Reason == uo.LoginRejectionBadPassword) {
		return nil, fmt.Errorf("%w: %w", err, bot.ErrNoAccount)
	} else if err != nil {
		return nil, err
	}
	if err := enter(ctx, b, c); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// enter plays the account's first character, or makes one in the group's city.
func enter(ctx context.Context, b *bot.Bot, c *client.Client) error {
	if names := c.Characters(); len(names) > 0 {
		return c.Play(ctx, names[0])
	}
	const firstDye, dyes = 2, 1000
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, b.Name)
	return c.Create(ctx, client.Character{
		Name: name, Female: b.Number%2 == 1, City: b.Group % max(len(c.Cities()), 1),
		ShirtHue: firstDye + rand.N[uint16](dyes), TrousersHue: firstDye + rand.N[uint16](dyes),
	})
}

func (p *player) Act(ctx context.Context, due time.Time) (time.Time, error) {
	if text, ok := p.Line(due, phrases); ok {
		p.ExpectInAll(p.audience, bot.ChatEcho, bot.ChatHeard, bot.Speech{Speaker: p.serial, Text: text}, due)
		if err := p.Say(text); err != nil {
			return due, err
		}
	}
	return p.step(ctx, due, p.wander)
}

// Check asks the server where the bot is, and looks at the others.
func (p *player) Check(ctx context.Context) error {
	err := p.fleet.tracks.Compare(ctx, p.Bot, p.audience, func() map[uo.Serial]place {
		view := make(map[uo.Serial]place)
		for _, m := range p.Mobiles() {
			view[m.Serial] = placeOf(m.Position)
		}
		return view
	})
	if err != nil {
		return err
	}
	p.Expect(resynchronization, ownPosition, time.Now())
	return p.Send(new(uo.Resynchronize))
}

func (p *player) hear(_ *client.Client, s client.Speech) {
	p.Got(bot.Speech{Speaker: s.Speaker, Text: s.Text})
}

func (p *player) receive(_ *client.Client, m wire.Message) {
	p.Received()
	switch m := m.(type) {
	case *uo.MobileMoving:
		p.fleet.tracks.Saw(p.Bot, m.Serial, place{tile{int(m.X), int(m.Y)}, m.Direction.Facing()})
	case *uo.MovementAcknowledgment:
		p.accepted()
	case *uo.MovementRejection:
		p.refused(place{tile{int(m.X), int(m.Y)}, m.Direction.Facing()})
	case *uo.MobileUpdate:
		p.placed(m.Serial, place{tile{int(m.X), int(m.Y)}, m.Direction.Facing()})
	}
}
