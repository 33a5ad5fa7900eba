package zhelper_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/pflag"
	"go.uber.org/goleak"

	tracker "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/zhelper"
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
	flags := pflag.NewFlagSet("", pflag.PanicOnError)
	server.Flags(flags)
	must(flags.Parse([]string{"--random-ports", "--zhelper-write-gap=0"}))
	must(server.Start(ctx, dir, []string{"zhelper"}, slog.New(slog.DiscardHandler)))
	for _, game := range server.Games {
		if endpoints := game.Endpoints(); len(endpoints) > 0 {
			address = endpoints[0].Address.String()
		}
	}
	return address, sync.OnceFunc(func() { must(errors.Join(server.Close(ctx), os.RemoveAll(dir))) })
}

func serve(t *testing.T) (address string, stop func()) {
	t.Helper()
	address, stop = startServer()
	t.Cleanup(stop)
	return address, stop
}

func join(t *testing.T, address string, config tracker.Config) *tracker.Client {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testutil.Timeout)
	defer cancel() // The session outlives it.
	c, err := tracker.Dial(ctx, address, config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func TestEveryMarkReachesPresentAndLaterPlayers(t *testing.T) {
	address, _ := serve(t)
	present := join(t, address, tracker.Config{Name: "Zelda"})
	c := join(t, address, tracker.Config{Name: "Link", Color: 0x40a0ff})
	here := zhelper.Location{Screen: 1, Area: zhelper.AreaDungeon, Map: 2, Room: 3}
	err := errors.Join(
		c.SetOverworldIcon(1, zhelper.OverworldIconLevel1), c.SetOverworldMarker(2, true), c.SetOverworldStart(119),
		c.SetDungeonIcon(1, 2, zhelper.DungeonIconKey), c.SetDungeonMarker(3, 4, true), c.SetDungeonStart(8, 5),
		c.SetDungeonNumber(5, 6), c.SetDungeonColor(6, 0xff0000),
		c.SetHorizontalDoor(1, 2, zhelper.DoorKey), c.SetVerticalDoor(3, 4, zhelper.DoorShutter),
		c.SetClassicIcon(1, 2, zhelper.DungeonIconZelda), c.SetClassicMarker(3, 4, true),
		c.SetItem(23, zhelper.ItemRaft), c.SetHint(8, zhelper.RegionLake), c.SetLocation(here),
	)
	if err != nil {
		t.Fatal(err)
	}

	want := zhelper.NewBoard()
	want.OverworldIcons[1], want.OverworldMarkers[2][1], want.OverworldStart = zhelper.OverworldIconLevel1, true, 119
	want.DungeonIcons[1][2], want.DungeonMarkers[3][4][1], want.DungeonStarts[8] = zhelper.DungeonIconKey, true, 5
	want.DungeonNumbers[5], want.DungeonColors[6] = 6, 0xff0000
	want.HorizontalDoors[1][2], want.VerticalDoors[3][4] = zhelper.DoorKey, zhelper.DoorShutter
	want.ClassicIcons[1][2], want.ClassicMarkers[3][4][1] = zhelper.DungeonIconZelda, true
	want.Items[23], want.Hints[8], want.Locations[1] = zhelper.ItemRaft, zhelper.RegionLake, here
	want.Players[0].Name, want.Players[1] = "Zelda", zhelper.Player{Name: "Link", Color: 0x40a0ff}
	for _, each := range []*tracker.Client{present, c} {
		must(each.Until(t.Context(), func() bool { return each.Board() == want }))
	}

	later := join(t, address, tracker.Config{})
	want.Players[2].Name = "Player 3"
	if later.Slot() != 2 || later.Board() != want {
		t.Errorf("Dial returned in slot %d, or before it had the board", later.Slot())
	}
}

func TestOnlyChangesAreReported(t *testing.T) {
	address, _ := serve(t)
	changes := make(chan zhelper.Packet, 100)
	c := join(t, address, tracker.Config{OnChange: func(_ *tracker.Client, m zhelper.Packet) { changes <- m }})
	must(errors.Join(c.SetItem(0, zhelper.ItemBlank), c.Send(zhelper.NewSyncRequest()), c.SetItem(1, zhelper.ItemBow)))
	if first, ok := (<-changes).(*zhelper.SetItemBox); !ok || first.Box != 1 {
		t.Errorf("the first change is %+v", first)
	}
}

func TestWhatMustNotBeSentIsRefusedAndTheSessionGoesOn(t *testing.T) {
	address, _ := serve(t)
	c := join(t, address, tracker.Config{})
	_, badKey := c.DungeonMap(t.Context(), [4]uint8{64}, 0)
	for i, err := range []error{c.SetItem(24, 0), c.SetDungeonStart(9, 0), c.SetDungeonStart(255, 0), badKey} {
		if !errors.Is(err, wire.ErrRange) {
			t.Errorf("case %d gave %v", i, err)
		}
	}
	if err := c.Send(zhelper.NewReset()); err == nil {
		t.Error("sent a server's packet")
	}
	for start := range uint8(9) {
		if dungeon, err := c.DungeonMap(t.Context(), [4]uint8{}, start); dungeon != start || err != nil {
			t.Errorf("got map %d, %v; want %d", dungeon, err, start)
		}
	}
	if _, err := c.DungeonMap(t.Context(), [4]uint8{}, 9); !errors.Is(err, tracker.ErrNoMap) {
		t.Errorf("a tenth dungeon gave %v", err)
	}
}

func TestHowSessionsEnd(t *testing.T) {
	address, stop := serve(t)
	var players []*tracker.Client
	for range zhelper.MaxPlayers {
		players = append(players, join(t, address, tracker.Config{}))
	}
	if _, err := tracker.Dial(t.Context(), address, tracker.Config{}); !errors.Is(err, tracker.ErrFull) {
		t.Errorf("a ninth player got %v", err)
	}
	_, err := tracker.Dial(t.Context(), address, tracker.Config{Name: strings.Repeat("é", 9)})
	if err == nil || !strings.Contains(err.Error(), "16 bytes") {
		t.Errorf("a long name got %v", err)
	}
	if err := errors.Join(players[0].Close(), players[0].Wait()); err != nil {
		t.Errorf("leaving gave %v", err)
	}
	stop()
	if err := players[1].Wait(); !errors.Is(err, tracker.ErrDisconnected) {
		t.Errorf("shutdown gave %v", err)
	}
	if err := players[1].SetItem(0, 0); !errors.Is(err, tracker.ErrDisconnected) {
		t.Errorf("a later mark gave %v", err)
	}
}

// A script is a Dialer whose server is a function.
type script func(server net.Conn)

func (s script) DialContext(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	go func() {
		defer func() { _ = server.Close() }()
		s(server)
	}()
	return client, nil
}

func TestTheClientsSideOfTheConversation(t *testing.T) {
	var seen []string
	c := join(t, "", tracker.Config{
		Name:      "Link",
		OnMessage: func(_ *tracker.Client, m wire.Message) { seen = append(seen, m.WireInfo().Name) },
		Dialer: script(func(server net.Conn) {
			exchange := func(say, want string) {
				if say != "" {
					_, _ = io.WriteString(server, say)
				}
				got := make([]byte, len(want))
				if _, err := io.ReadFull(server, got); string(got) != want {
					t.Errorf("got % x, %v; want % x", got, err, want)
				}
			}
			levels := "\x10\xff" + strings.Repeat("\x00", 9)
			exchange("", "\x00\xff\x00\x00\x00\x00\x04Link"+strings.Repeat("\x00", 13))
			exchange("\x01\xff\x05", "\x03\x05")
			exchange("\x63junk", "")
			exchange("\x67\x00\x80\x01"+levels+"\xfe\xff", "\xfe\x05")
			exchange("\x04\xff"+strings.Repeat("\x00", 176)+levels, "\x66\x05\x01\x08")
		}),
	})
	must(c.SetItem(1, zhelper.ItemRaft))
	if err := c.Wait(); !errors.Is(err, io.EOF) {
		t.Errorf("a lost connection gave %v", err)
	}
	const want = "HandshakeResponse Unknown SetOverworldIcon SyncAutoLevels Ping SyncPlayers SyncAutoLevels"
	if got := strings.Join(seen, " "); got != want {
		t.Errorf("saw %s", got)
	}
}

func TestDialEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := tracker.Dial(ctx, "", tracker.Config{Dialer: script(func(server net.Conn) {
		cancel()
		_, _ = io.Copy(io.Discard, server)
	})})
	if !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "admit") {
		t.Errorf("got %v", err)
	}
}

func TestARefusalDoesNotClaimToKnowItsReason(t *testing.T) {
	_, err := tracker.Dial(t.Context(), "", tracker.Config{Dialer: script(func(server net.Conn) {
		_, _ = io.ReadFull(server, make([]byte, 24))
		_, _ = io.WriteString(server, "\xff\xff")
	})})
	if !errors.Is(err, tracker.ErrFull) || !strings.Contains(err.Error(), "full or locked") {
		t.Errorf("got %v", err)
	}
}
