// Package bot plays LEGO Universe: bots run about their zone and chat, and each
// group is a guild. On an adventure they smash what they find.
package bot

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	client "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/hot"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// Script has guilds of ten.
var Script = bot.Script{DefaultCount: 6, DefaultGroupSize: 10, NewFleet: func() bot.Fleet { return new(fleet) }}

const (
	movePeriod = 200 * time.Millisecond
	radius     = 25
	speed      = 8 // a second
)

var phrases = []string{
	"Nice hat!", "Anyone have spare bricks?", "Race you to the launchpad.", "I am out of imagination.",
	"Which faction should I join?", "Come and see my property.", "I found a flag up there.", "Watch out, a stromling!",
	"Who wants to team up?", "That was a close one.", "I just built a rocket.",
}

type fleet struct {
	tracks bot.Tracks[lu.ObjectID, lu.Vec3]
	zones  bot.Index[lu.Zone, bot.Audience]
	guilds bot.Index[lu.ObjectID, bot.Audience]
	groups bot.Index[int, group]

	loadFiles sync.Once
	files     *client.Files // nil without a folder
	filesErr  error
}

type player struct {
	*client.Client
	*bot.Bot
	fleet *fleet

	id          lu.ObjectID
	zone, guild *bot.Audience // The guild may be nil.
	home        lu.Vec3
	walk        bot.RandomWalk
	trail       *bot.Trail[lu.Vec3]
	lines       int
	smasher     smasher

	hasGuilds atomic.Bool
	players   hot.Map[lu.NetworkID, lu.ObjectID] // the reader's own
}

func (f *fleet) Join(ctx context.Context, b *bot.Bot) (bot.Player, error) {
	if b.Files() != "" {
		f.loadFiles.Do(func() { f.files, f.filesErr = client.LoadFiles(b.Files()) })
	}
	if f.filesErr != nil {
		return nil, f.filesErr
	}
	p := &player{Bot: b, fleet: f}
	if err := p.enter(ctx); err != nil {
		p.offerGuild(nil)
		return nil, err
	}
	self := p.Self()
	p.id, p.home, p.trail = self.ID, self.Position, f.tracks.Follow(b, self.ID, self.Position)
	p.walk = bot.RandomWalk{Radius: radius, Stride: speed * movePeriod.Seconds(), Heading: 2 * math.Pi * rand.Float64()}
	p.zone = f.zones.At(p.Zone())
	p.Enter(p.zone)
	return p, nil
}

// enter plays the account's first character, or makes one.
func (p *player) enter(ctx context.Context) (err error) {
	p.Client, err = client.Dial(ctx, p.Address, client.Config{
		Account: p.Name, Password: p.Password, Dialer: p.Dialer, Files: p.fleet.files,
		OnMessage: p.receive, OnChat: p.hear, ReuseUpdates: true,
	})
	if refusal, ok := errors.AsType[*client.RefusedError](err); ok &&
		(refusal.Reason == lu.LoginResultWrongNameOrPassword || refusal.Reason == lu.LoginResultWrongPassword) {
		return fmt.Errorf("%w: %w", err, bot.ErrNoAccount)
	} else if err != nil {
		return err
	}
	if len(p.Characters()) == 0 {
		_, err = p.Create(ctx, p.Name, lu.Look{ShirtStyle: 1, HairStyle: 1, Eyebrows: 1, Eyes: 1, Mouth: 1})
	}
	if err == nil {
		err = p.Play(ctx, p.Characters()[0].Name)
	}
	if err != nil {
		return errors.Join(err, p.Close())
	}
	return nil
}

func (p *player) Act(ctx context.Context, due time.Time) (time.Time, error) {
	if text, ok := p.Line(due, phrases); ok {
		if err := p.chat(text, due); err != nil {
			return due, err
		}
	}
	if !p.Adventurous() || p.fleet.files == nil {
		p.walk.Step()
	} else if err := p.smash(ctx, due); err != nil {
		return due, err
	}
	sin, cos := math.Sincos(p.walk.Heading)
	halfSin, halfCos := math.Sincos((math.Pi/2 - p.walk.Heading) / 2) // about Y, which is up
	frame := lu.Frame{
		Position: lu.Vec3{X: p.home.X + float32(p.walk.X), Y: p.home.Y, Z: p.home.Z + float32(p.walk.Y)},
		Rotation: lu.Rotation{Y: float32(halfSin), W: float32(halfCos)},
		Velocity: wire.Some(lu.Vec3{X: float32(speed * cos), Z: float32(speed * sin)}),
		OnGround: true,
	}
	p.trail.Add(frame.Position, due)
	p.Sent()
	return due.Add(movePeriod), p.Move(frame)
}

// chat speaks to the zone and to the guild in turn.
func (p *player) chat(text string, due time.Time) error {
	line := bot.Speech{Speaker: p.id, Text: text}
	p.lines++
	if p.guild != nil && (p.lines+p.Number)%2 == 0 {
		p.ExpectInAll(p.guild, guildEcho, guildHeard, line, due)
		return p.SayToGuild(text)
	}
	p.ExpectInAll(p.zone, bot.ChatEcho, bot.ChatHeard, line, due)
	return p.Say(text)
}

func (p *player) Check(ctx context.Context) error {
	return p.fleet.tracks.Compare(ctx, p.Bot, p.zone, func() map[lu.ObjectID]lu.Vec3 {
		view := make(map[lu.ObjectID]lu.Vec3)
		for _, other := range p.Players() {
			view[other.ID] = other.Position
		}
		return view
	})
}

func (p *player) hear(_ *client.Client, chat client.Chat) {
	p.Got(bot.Speech{Speaker: chat.Speaker, Text: chat.Text})
}

func (p *player) receive(c *client.Client, m wire.Message) {
	p.Received()
	switch m := m.(type) {
	case *lu.ReplicaSerialization:
		// On an adventure the server moves a bot that is rebuilt, to a place that no bot has asked for.
		motion := &m.Player.Physics.Motion
		rebuilt := motion.Value.Teleport && p.Adventurous()
		if motion.Present && !rebuilt {
			id, _ := p.players.Get(m.NetworkID)
			p.fleet.tracks.Saw(p.Bot, id, motion.Value.Frame.Position)
		}
	case *lu.ReplicaConstruction:
		if m.LOT == lu.PlayerLOT {
			p.players.Set(m.NetworkID, m.ObjectID)
		}
	case *lu.Die:
		p.died(m, c.Self().ID)
	case *lu.LoginResponse:
		p.hasGuilds.Store(slices.Contains(m.Events[:], "guilds"))
	}
}
