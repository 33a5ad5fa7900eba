package typescript_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	tracker "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/schema/gen/gentest"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// documentedExample returns the first program of the target's page.
func documentedExample(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(gentest.Root, "docs", "library", "typescript.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(page), "```ts\n")
	program, _, _ := strings.Cut(rest, "```")
	return program
}

// markCell runs the example against a server, with another player on the board.
func markCell(t *testing.T, w workspace) {
	server, flags := app.New(), pflag.NewFlagSet("", pflag.PanicOnError)
	server.Flags(flags)
	w.check(flags.Parse([]string{"--random-ports"}))
	w.check(server.Start(t.Context(), t.TempDir(), []string{"zhelper"}, slog.New(slog.DiscardHandler)))
	defer func() { w.check(server.Close(context.Background())) }()
	var port int
	for _, game := range server.Games {
		if endpoints := game.Endpoints(); len(endpoints) > 0 {
			port = int(endpoints[0].Address.Port())
		}
	}
	other, err := tracker.Dial(t.Context(), "127.0.0.1:"+strconv.Itoa(port), tracker.Config{Name: "Zelda"})
	w.check(err)
	defer func() { _ = other.Close() }()

	got := w.run("node", w.bundle("mark", "node"), strconv.Itoa(port))
	if want := "On the board: Zelda, Link\n"; got != want {
		t.Errorf("it prints %q, want %q", got, want)
	}
	icon := func() zhelper.OverworldIcon { return other.Board().OverworldIcons[55] }
	testutil.EventuallyEqual(t, icon, zhelper.OverworldIconLevel1)
}
