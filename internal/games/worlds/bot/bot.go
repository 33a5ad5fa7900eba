// Package bot plays Worlds: each group walks about a room of its own, and chats.
package bot

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	client "github.com/retrowire/retrowire/client/worlds"
	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// Script has rooms of 25.
var Script = bot.Script{DefaultCount: 6, DefaultGroupSize: 25, NewFleet: func() bot.Fleet { return new(fleet) }}

// movePeriod is WorldsPlayer's own.
const movePeriod = 500 * time.Millisecond

const (
	room     = "GroundZero#Reception"
	avatar   = "avatar:pengo.mov"
	greeting = "Hello!"

	// In centimetres.
	middle, radius, stride = 1500, 600, 70
)

var phrases = []string{
	"Nice avatar!", "Where does that door go?", "I have not been here in years.", "Is there music in this room?",
	"Who wants a tour?", "Back in a minute.", "How do I wave?", "This place has not changed at all.",
	"Follow me, I know a short cut.", "It is quiet today.", "Where is everyone from?", "I like the view from here.",
}

type fleet struct {
	tracks bot.Tracks[string, worlds.Place]
	rooms  bot.Index[int, bot.Audience]
}

type player struct {
	*client.Client
	bot      *bot.Bot
	fleet    *fleet
	audience *bot.Audience
	trail    *bot.Trail[worlds.Place]
	walk     bot.RandomWalk
}

func (f *fleet) Join(ctx context.Context, b *bot.Bot) (bot.Player, error) {
	c, err := client.Dial(ctx, b.Address, client.Config{
		Name: b.Name, Password: b.Password, Avatar: avatar, Dialer: b.Dialer,
		OnMessage: func(*client.Client, wire.Message) { b.Received() },
		OnMove:    func(_ *client.Client, u client.User) { f.tracks.Saw(b, u.Name, u.Place) },
		OnLine:    func(_ *client.Client, line client.Line) { b.Got(bot.Speech{Speaker: line.From, Text: line.Text}) },
	})
	if refusal, ok := errors.AsType[*client.RefusedError](err); ok &&
		(refusal.Code == worlds.ErrorCodeNoSuchUser || refusal.Code == worlds.ErrorCodeBadPassword) {
		return nil, fmt.Errorf("%w: %w", err, bot.ErrNoAccount)
	} else if err != nil {
		return nil, err
	}

	p := &player{Client: c, bot: b, fleet: f, audience: f.rooms.At(b.Group)}
	p.walk = bot.RandomWalk{
		Radius: radius, Stride: stride, X: radius * (rand.Float64() - 0.5), Y: radius * (rand.Float64() - 0.5),
	}
	p.trail = f.tracks.Follow(b, c.Name(), p.place())
	name := room // The first group is where people arrive.
	if b.Group > 0 {
		name += fmt.Sprintf("<dimension-%d>", b.Group+1)
	}
	if err := p.Enter(ctx, name, p.place()); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *player) place() worlds.Place {
	degrees := int16(p.walk.Heading * 180 / math.Pi)
	return worlds.Place{X: middle + int16(p.walk.X), Y: middle + int16(p.walk.Y), Direction: (450 - degrees) % 360}
}

// Settle greets the room. Entering has no answer, so only the echo shows that the
// bot is there.
func (p *player) Settle(ctx context.Context) error {
	line := bot.Speech{Speaker: p.Name(), Text: greeting}
	p.bot.Expect(bot.ChatEcho, line, time.Now())
	if err := p.Say(greeting); err != nil {
		return err
	}
	if err := p.bot.Await(ctx, line); err != nil {
		return err
	}
	p.bot.Enter(p.audience)
	return nil
}

func (p *player) Act(_ context.Context, due time.Time) (time.Time, error) {
	if text, ok := p.bot.Line(due, phrases); ok {
		p.bot.ExpectInAll(p.audience, bot.ChatEcho, bot.ChatHeard, bot.Speech{Speaker: p.Name(), Text: text}, due)
		if err := p.Say(text); err != nil {
			return due, err
		}
	}
	p.walk.Step()
	p.trail.Add(p.place(), due)
	p.bot.Sent()
	return due.Add(movePeriod), p.Move(p.place())
}

func (p *player) Check(ctx context.Context) error {
	return p.fleet.tracks.Compare(ctx, p.bot, p.audience, func() map[string]worlds.Place {
		view := make(map[string]worlds.Place)
		for _, u := range p.InView() {
			view[u.Name] = u.Place
		}
		return view
	})
}
