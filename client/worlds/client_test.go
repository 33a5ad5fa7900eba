package worlds_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	bot "github.com/retrowire/retrowire/client/worlds"
	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func startServer() (address string, stop func()) {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "retrowire")
	must(err)
	server := app.New()
	server.Network.RandomPorts = true
	server.AccountOptions.OpenRegistration, server.AccountOptions.WeakHashes = true, true
	must(server.Start(ctx, dir, []string{"worlds"}, slog.New(slog.DiscardHandler)))
	for _, game := range server.Games {
		if endpoints := game.Endpoints(); len(endpoints) > 0 {
			address = endpoints[0].Address.String()
		}
	}
	return address, sync.OnceFunc(func() { must(errors.Join(server.Close(ctx), os.RemoveAll(dir))) })
}

// visit is the example's visitor, who prints the welcome and sends the greeter home.
func visit(address, name string) (leave func()) {
	answer := func(c *bot.Client, line bot.Line) {
		if line.From == "Greeter" && !strings.HasPrefix(line.Text, "&|+") {
			fmt.Printf("%s> %s\n", line.From, line.Text)
			must(c.Whisper(line.From, "go home"))
		}
	}
	c, err := bot.Dial(context.Background(), address, bot.Config{Name: name, Password: "secret", OnLine: answer})
	must(err)
	must(c.Enter(context.Background(), "GroundZero#Reception", worlds.Place{}))
	return func() { must(errors.Join(c.Close(), c.Wait())) }
}

func serve(t *testing.T) (address string, stop func()) {
	address, stop = startServer()
	t.Cleanup(stop)
	return address, stop
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func login(t *testing.T, address string, config bot.Config) *bot.Client {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testutil.Timeout)
	defer cancel() // The session outlives it.
	config.Password = "secret"
	c, err := bot.Dial(ctx, address, config)
	check(t, err)
	t.Cleanup(func() { _, _ = c.Close(), c.Wait() })
	return c
}

func TestTheListFollowsAnotherUser(t *testing.T) {
	address, _ := serve(t)
	vanished := make(chan string, 2)
	ann := login(t, address, bot.Config{Name: "Ann", OnVanish: func(_ *bot.Client, u bot.User) { vanished <- u.Name }})
	bob := login(t, address, bot.Config{Name: "Bob", Avatar: "avatar:a.mov"})
	want := bot.User{Name: "Bob", Room: "W#Hall<dimension-1>", Place: worlds.Place{X: 10, Direction: 350},
		Avatar: "avatar:a.mov"}
	check(t, ann.Enter(t.Context(), "W#Hall", worlds.Place{}))
	check(t, bob.Enter(t.Context(), want.Room, want.Place))
	testutil.EventuallyEqual(t, ann.InView, []bot.User{want})

	for _, want.Place = range []worlds.Place{{X: -5, Y: 7, Direction: 359}, {X: 3000, Z: 40, Direction: 1}} {
		check(t, bob.Move(want.Place))
		testutil.EventuallyEqual(t, ann.InView, []bot.User{want})
	}
	want.Avatar, want.Asleep = "avatar:b.mov", true
	check(t, errors.Join(bob.SetAvatar(want.Avatar), bob.SetAsleep(true)))
	testutil.EventuallyEqual(t, ann.InView, []bot.User{want})

	testutil.EventuallyEqual(t, func() int { return len(bob.InView()) }, 1)
	check(t, bob.Enter(t.Context(), "W#Hall<other>", worlds.Place{}))
	if left := bob.InView(); len(left) != 0 {
		t.Errorf("Bob still sees %v", left)
	}
	if name := <-vanished; name != "Bob" || len(ann.InView()) != 0 {
		t.Errorf("%s vanished, and Ann sees %v", name, ann.InView())
	}
}

func TestExpectAndUntilWaitForTheServer(t *testing.T) {
	address, _ := serve(t)
	ann, bob := login(t, address, bot.Config{Name: "Ann"}), login(t, address, bot.Config{Name: "Bob"})
	cy := login(t, address, bot.Config{Name: "Cy"})
	for _, c := range []*bot.Client{ann, bob} {
		check(t, c.Enter(t.Context(), "W#Hall", worlds.Place{X: 7}))
	}
	check(t, ann.Until(t.Context(), func() bool { return len(ann.InView()) == 1 }))

	// Ann and Bob appear in one combined frame.
	enter := func() error { return cy.Enter(t.Context(), "W#Hall", worlds.Place{}) }
	arrival, err := bot.Expect[*worlds.ApprActr](t.Context(), cy, enter)
	if err != nil || arrival.Place.X != 7 {
		t.Errorf("got %+v, %v", arrival, err)
	}
	if _, err := bot.Expect[*worlds.FingRep](t.Context(), cy, cy.Close); !errors.Is(err, net.ErrClosed) {
		t.Errorf("a wait past the end of the session gave %v", err)
	}
}

func TestABuddysLastWordsArriveBeforeTheirLogout(t *testing.T) {
	address, _ := serve(t)
	heard := make(chan any, 10)
	ann := login(t, address, bot.Config{
		Name:    "Ann",
		OnLine:  func(_ *bot.Client, line bot.Line) { heard <- line },
		OnBuddy: func(_ *bot.Client, name string, online bool) { heard <- fmt.Sprint(name, " ", online) },
	})
	<-heard // the greeting
	check(t, errors.Join(ann.AddBuddy("bob"), ann.AddBuddy("Cy"), ann.RemoveBuddy("CY")))
	bob := login(t, address, bot.Config{Name: "Bob"})
	testutil.EventuallyEqual(t, ann.Buddies, map[string]bool{"bob": true})
	check(t, errors.Join(bob.Whisper("Ann", "bye 🐧"), bob.Close(), bob.Wait()))
	for _, want := range []any{"bob true", bot.Line{From: "Bob", Text: "bye 🐧", Whispered: true}, "bob false"} {
		if got := <-heard; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestErrorsNameTheirCauseAndSpareTheSession(t *testing.T) {
	address, stop := serve(t)
	ann := login(t, address, bot.Config{Name: "Ann", Serial: "anything"})
	for code, config := range map[worlds.ErrorCode]bot.Config{
		worlds.ErrorCodeBadPassword: {Name: "ann", Password: "wrong-one"},
		worlds.ErrorCodeTakenUser:   {Name: "ann", Password: "secret", Serial: "anything"},
	} {
		_, err := bot.Dial(t.Context(), address, config)
		if refusal, ok := errors.AsType[*bot.RefusedError](err); !ok || refusal.Code != code {
			t.Errorf("got %v, want %v", err, code)
		}
	}
	if err := ann.Move(worlds.Place{}); !errors.Is(err, bot.ErrNoRoom) {
		t.Errorf("a move outside any room gave %v", err)
	}
	if err := ann.Say(strings.Repeat("x", 250)); !errors.Is(err, wire.ErrTooLong) {
		t.Errorf("a long line gave %v", err)
	}
	if err := ann.Send(&worlds.Disappr{}); err == nil {
		t.Error("a server's packet was sent")
	}
	check(t, ann.Enter(t.Context(), "W#Hall", worlds.Place{})) // None of that harmed the session.

	stop()
	if err := ann.Wait(); err == nil || !strings.Contains(err.Error(), "was lost") {
		t.Errorf("the server's end gave %v", err)
	}
	if err := ann.Enter(t.Context(), "W#Hall", worlds.Place{}); err == nil {
		t.Error("a room was entered after the end")
	}
}
