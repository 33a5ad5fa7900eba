//go:build unix

package main

import (
	"context"
	"strings"
	"testing"

	luclient "github.com/retrowire/retrowire/client/lu"
	uoclient "github.com/retrowire/retrowire/client/uo"
	worldsclient "github.com/retrowire/retrowire/client/worlds"
	tracker "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/protocol/worlds"
)

// A talker joins a game under a name, tells hear of each line, and returns its way to speak.
type talker func(ctx context.Context, t *testing.T, address, name string, hear func(string)) (say func(string) error)

var talkers = map[string]talker{
	"worlds": func(ctx context.Context, t *testing.T, address, name string, hear func(string)) func(string) error {
		c, err := worldsclient.Dial(ctx, address, worldsclient.Config{
			Name: name, Password: "secret", OnLine: func(_ *worldsclient.Client, line worldsclient.Line) { hear(line.Text) },
		})
		check(t, err)
		t.Cleanup(func() { _ = c.Close() })
		check(t, c.Enter(ctx, "GroundZero#Reception", worlds.Place{}))
		return c.Say
	},
	"uo": func(ctx context.Context, t *testing.T, address, name string, hear func(string)) func(string) error {
		c, err := uoclient.Dial(ctx, address, uoclient.Config{
			Account: name, Password: "secret", Encrypt: true,
			OnSpeech: func(_ *uoclient.Client, speech uoclient.Speech) { hear(speech.Text) },
		})
		check(t, err)
		t.Cleanup(func() { _ = c.Close() })
		check(t, c.Create(ctx, uoclient.Character{Name: name}))
		return c.Say
	},
	"lu": func(ctx context.Context, t *testing.T, address, name string, hear func(string)) func(string) error {
		c, err := luclient.Dial(ctx, address, luclient.Config{
			Account: name, Password: "secret", OnChat: func(_ *luclient.Client, chat luclient.Chat) { hear(chat.Text) },
		})
		check(t, err)
		t.Cleanup(func() { _ = c.Close() })
		_, err = c.Create(ctx, name, lu.Look{})
		check(t, err)
		check(t, c.Play(ctx, name))
		return c.Say
	},
}

func TestTheProxyChangesEachGame(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*testutil.Timeout)
	defer cancel()
	server := startRecorder(t, "serve", "--data", t.TempDir(), "--random-ports", "--open-registration")
	// The hook sees every message, the logins too, and changes those on their way to the client.
	const hook = `while read -r line; do case $line in
		*'"from":"server"'*'"hello there"'*) printf '[%s]\n' "$line" | sed 's/hello there/goodbye/';;
		*) printf '[%s]\n' "$line";; esac; done`
	for game, join := range talkers {
		t.Run(game, func(t *testing.T) {
			proxy := startRecorder(t, "proxy", game, "--listen", "0", "--upstream", server.ready[game], "--format", "json",
				"--drop", `text == "gold"`, "--set", `text == "hello" => text = text + " there"`,
				"--delay", `text == "goodbye" => 1ms`, "--hook", hook)
			heard := make(chan string, 100)
			join(ctx, t, proxy.ready[game], "Ann"+game, func(text string) { heard <- text })
			say := join(ctx, t, proxy.ready[game], "Bob"+game, func(string) {})
			check(t, say("gold"))
			check(t, say("hello"))
			for text := ""; text != "goodbye"; {
				select {
				case text = <-heard:
				case <-ctx.Done():
					t.Fatal("the changed line never came")
				}
				if text == "gold" || strings.HasPrefix(text, "hello") {
					t.Fatalf("heard %q", text)
				}
			}
			proxy.finish(t)
			printed := proxy.stdout.String()
			for _, mark := range []string{`"dropped","by":"--drop"}`, `"changed","by":"--set","before":{`, `"by":"--hook"`} {
				if !strings.Contains(printed, mark) {
					t.Errorf("the proxy has not printed %s", mark)
				}
			}
			conversations(t, printed)
		})
	}
	t.Run("zhelper", func(t *testing.T) {
		proxy := startRecorder(t, "proxy", "zhelper", "--listen", "0", "--upstream", server.ready["zhelper"],
			"--inspect=false", "--set", `Handshake => player.name = "Zelda"`)
		c, err := tracker.Dial(ctx, proxy.ready["zhelper"], tracker.Config{Name: "Link"})
		check(t, err)
		if name := c.Board().Players[c.Slot()].Name; name != "Zelda" {
			t.Errorf("the board has %q", name)
		}
		_ = c.Close()
		proxy.finish(t)
		if printed := proxy.stdout.String(); !strings.Contains(printed, "! changed by --set") {
			t.Errorf("the proxy has printed:\n%.1000s", printed)
		}
	})
	server.finish(t)
}
