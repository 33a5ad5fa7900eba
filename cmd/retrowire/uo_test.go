//go:build unix

package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	player "github.com/retrowire/retrowire/client/uo"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/protocol/uo"
)

func TestUOCharactersSurviveKill9(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	add := exec.CommandContext(t.Context(), "retrowire", "account", "add", "ann", "--password-stdin", "--data", data)
	add.Stdin = strings.NewReader("sesame-1\n")
	check(t, add.Run())
	logIn := func(s *server) *player.Client {
		c, err := player.Dial(t.Context(), s.ready["uo"], player.Config{Account: "ann", Password: "sesame-1"})
		check(t, err)
		t.Cleanup(func() { _ = c.Close() })
		return c
	}

	s := startServer(t, data)
	walker, latecomer := logIn(s), logIn(s)
	check(t, walker.Create(t.Context(), player.Character{Name: "Walker", Female: true}))
	check(t, walker.Walk(t.Context(), uo.DirectionEast, 2))
	awaitSavedAt(t, data, "uo", host.Position{X: 1498, Y: 1628, Z: 10})
	check(t, latecomer.Create(t.Context(), player.Character{Name: "Latecomer"}))
	check(t, s.Process.Kill())
	_ = s.Wait()

	again := logIn(startServer(t, data))
	if names := again.Characters(); !slices.Equal(names, []string{"Walker", "Latecomer"}) {
		t.Fatalf("after a restart the characters are %q", names)
	}
	check(t, again.Play(t.Context(), "Walker"))
	want := player.Position{X: 1498, Y: 1628, Z: 10, Direction: uo.DirectionEast}
	if got := again.Self(); got.Position != want || got.Serial != walker.Self().Serial || got.Body != 401 {
		t.Errorf("after a restart the walker is %+v", got)
	}
}
