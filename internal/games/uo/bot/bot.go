// Package bot plays Ultima Online: each group walks about a spot of its own, and
// talks.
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

// Script has ten in view of each bot.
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
}

type player struct {
	*client.Client
	*bot.Bot
	fleet *fleet

	spot     tile
	audience *bot.Audience
	heading  uo.Direction
	strideOn int // steps until the next turn

	mu       sync.Mutex
	serial   uo.Serial
	trail    *bot.Trail[place] // nil until the bot is in the world
	at, next place             // equal unless a step awaits its answer
	blocked  bool              // the last step was refused
}

func (t *fleet) Join(ctx context.Context, b *bot.Bot) (bot.Player, error) {
	p := &player{Bot: b, fleet: t}
	var err error
	p.Client, err = client.Dial(ctx, b.Address, client.Config{
		Account: b.Name, Password: b.Password, Dialer: b.Dialer, OnMessage: p.receive, OnSpeech: p.hear,
	})
	if refusal, ok := errors.AsType[*client.RefusedError](err); ok &&
		(refusal.Reason == uo.LoginRejectionInvalid || refusal.Reason == uo.LoginRejectionBadPassword) {
		return nil, fmt.Errorf("%w: %w", err, bot.ErrNoAccount)
	} else if err != nil {
		return nil, err
	}
	if err := p.enter(ctx); err != nil {
		return nil, errors.Join(err, p.Close())
	}

	self := p.Self()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.serial, p.at = self.Serial, placeOf(self.Position)
	p.next, p.trail = p.at, t.tracks.Follow(b, p.serial, p.at)
	return p, nil
}

// enter plays the account's first character, or makes one in the group's city.
func (p *player) enter(ctx context.Context) error {
	if names := p.Characters(); len(names) > 0 {
		return p.Play(ctx, names[0])
	}
	const firstDye, dyes = 2, 1000
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, p.Name)
	return p.Create(ctx, client.Character{
		Name: name, Female: p.Number%2 == 1, City: p.Group % max(len(p.Cities()), 1),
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
