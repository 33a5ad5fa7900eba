package lu_test

import (
	"context"
	"testing"

	client "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/internal/server/servertest"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

const password = "sesame-1"

// A game is a running server on the made-up client's folder, which is packed.
type game struct {
	*servertest.Host
	t                     *testing.T
	data, folder, address string
	files                 *client.Files
}

func startGame(t *testing.T, accounts ...string) *game {
	testutil.SkipIfShort(t)
	t.Parallel()
	g := &game{t: t, data: t.TempDir(), folder: miniature.Client().Packed(t)}
	g.start()
	var err error
	g.files, err = client.LoadFiles(g.folder)
	must(t, err)
	for _, name := range accounts {
		_, err := g.Env.Accounts.Add(t.Context(), "test", name, password, false)
		must(t, err)
	}
	return g
}

func (g *game) start() {
	options := server.DefaultOptions()
	options.Files = g.folder
	s := server.New(options)
	g.Host = servertest.Start(g.t, g.data, s, server.Migrations())
	g.address = s.Endpoints()[0].Address.String()
}

func (g *game) restart() {
	g.Stop()
	g.start()
}

func (g *game) join(name string) *player {
	g.t.Helper()
	return join(g.t, g.address, client.Config{Account: name, Password: password, Files: g.files})
}

// A player is an ordinary one, with no admin's commands.
type player struct {
	*client.Client
	t   *testing.T
	ctx context.Context
}

// join plays the character that has the account's name, and makes it if it is new.
func join(t *testing.T, address string, config client.Config) *player {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testutil.Timeout)
	t.Cleanup(cancel)
	c, err := client.Dial(ctx, address, config)
	must(t, err)
	t.Cleanup(func() { _ = c.Close() })
	if len(c.Characters()) == 0 {
		_, err := c.Create(ctx, config.Account, lu.Look{ShirtColor: 1, ShirtStyle: 2, PantsColor: 1})
		must(t, err)
	}
	must(t, c.Play(ctx, config.Account))
	return &player{c, t, ctx}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

// do waits until the server has dealt with an action that has no answer of its own.
func (p *player) do(err error) {
	p.t.Helper()
	must(p.t, err)
	must(p.t, p.Sync(p.ctx))
}

func (p *player) await(what string, condition func() bool) {
	p.t.Helper()
	if err := p.Until(p.ctx, condition); err != nil {
		p.t.Fatalf("waiting for %s: %v", what, err)
	}
}

// expect returns the first M that follows an action.
func expect[M wire.Message](p *player, action func() error) M {
	p.t.Helper()
	m, err := client.Expect[M](p.ctx, p.Client, action)
	if err != nil {
		p.t.Fatalf("waiting for a %T: %v", m, err)
	}
	return m
}

// goTo walks up to the nearest object of a LOT.
func (p *player) goTo(lot lu.LOT) lu.ObjectID {
	p.t.Helper()
	var object client.Object
	p.await("an object to go to", func() (found bool) {
		object, found = p.Nearest(lot)
		return found
	})
	equal(p.t, "its layout is understood", object.Understood, true)
	object.Position.X -= 2
	p.do(p.MoveTo(object.Position))
	return object.ID
}

// takeMission asks a giver, who must offer that mission.
func (p *player) takeMission(lot lu.LOT, mission int32) {
	p.t.Helper()
	giver := p.goTo(lot)
	offer := expect[*lu.OfferMission](p, func() error { return p.Use(giver) })
	equal(p.t, "the mission on offer", offer.MissionID, mission)
	p.do(p.AcceptMission(giver, mission))
}

func (p *player) handIn(lot lu.LOT, mission int32) {
	p.t.Helper()
	taker := p.goTo(lot)
	p.do(p.Use(taker))
	equal(p.t, "the mission before it is handed in", p.Mission(mission), lu.MissionStateReadyToComplete)
	p.do(p.CompleteMission(taker, mission))
	equal(p.t, "the mission afterwards", p.Mission(mission), lu.MissionStateComplete)
}

func (p *player) pickUpAll() {
	p.t.Helper()
	for _, drop := range p.Drops() {
		p.do(p.PickUp(drop))
	}
}

func (p *player) smash(lot lu.LOT) {
	p.t.Helper()
	must(p.t, p.Smash(p.ctx, p.goTo(lot)))
	p.pickUpAll()
}

func (p *player) count(lot lu.LOT) int32 {
	stack, _ := p.Item(lot)
	return stack.Count
}

// meetBob plays the first mission, which pays 50 coins.
func (p *player) meetBob() {
	p.t.Helper()
	p.takeMission(miniature.Captain, miniature.MeetBob)
	p.handIn(miniature.Bob, miniature.MeetBob)
}
