package rule_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/rule"
	"github.com/retrowire/retrowire/wire"
)

func TestEdits(t *testing.T) {
	for _, c := range []struct{ message, path, action, value, want string }{
		{say, "text", "set", " é ", "07 01 01 04 20c3a920"},
		{say, "color", "set", "green", "05 01 02 02 6869"},
		{move, "object", "set", "0x10", "0f 02 0000000000000010 07 3fc00000 01"},
		{move, "x", "set", "-2", "0f 02 fffffffffffffffe fe 3fc00000 01"},
		{move, "running", "set", "false", "0f 02 fffffffffffffffe 07 3fc00000 00"},
		{bag, "items", "add", "", "08 03 03 0105 0206 0000"},
		{bag, "items[0]", "remove", "", "04 03 01 0206"},
		{batch, "entries[0]", "set", "Whisper", "07 05 02 02 00 02 01 62"},
		{"04 07 01 0009", "kind", "set", "2", "03 07 02 00"},
		{login, "name", "set", "Bobo", "0a 04 426f626f 70777764 ee"},
		{"03 01 01 09", "", "bytes", "02 63\n01", "02 63 01"},
	} {
		edited, err := rule.Edit{Path: c.path, Action: c.action, Value: c.value}.Apply(message(c.message))
		if err != nil {
			t.Errorf("%+v: %v", c, err)
			continue
		}
		wantHex(t, edited.Bytes, c.want)
	}
}

func TestARefusedEditNamesItsCause(t *testing.T) {
	for want, e := range map[string]rule.Edit{
		"items[1].hue":   {Path: "items[1].hue", Action: "set", Value: "256"},
		"cannot be done": {Path: "total", Action: "set", Value: "1"},
		"no field":       {Path: "items[2]", Action: "remove"},
		"hex digits":     {Action: "bytes", Value: "0"},
	} {
		if _, err := e.Apply(message(bag)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", e, err)
		}
	}
}

func TestEditablesMaskSecrets(t *testing.T) {
	masked, revealed := rule.Editables(message(session), false), rule.Editables(message(session), true)
	const path = "variables[1].value"
	if !masked[path].Set || masked[path].Text != "" || revealed[path].Text != "pwwd" {
		t.Errorf("masked: %+v; revealed: %+v", masked[path], revealed[path])
	}
	if !masked["variables"].Add || !masked["variables[0]"].Remove || masked["variables[0].value"].Text != "A" {
		t.Errorf("got %+v", masked)
	}
}

func TestACopyIsEncodedForItsSender(t *testing.T) {
	template := rule.WithBytes(message(say), nil)
	template.From = wire.Server
	wantHex(t, must(rule.Copy(template, message(say))).Bytes, say)
	if _, err := rule.Copy(template, message(move)); err == nil || !strings.Contains(err.Error(), "Move") {
		t.Errorf("a client's message is copied for the server: %v", err)
	}
}

func TestEveryMessageOfTheGamesCanBeComposed(t *testing.T) {
	protocols := must(games.Protocols())
	for _, name := range []string{"minecraft", "battlenet", "raknet4"} {
		example := must(schema.LoadFS(os.DirFS("../../../examples/" + name)))
		protocols = append(protocols, &traffic.Protocol{Codec: &dynamic.Codec{Protocol: example}})
	}
	for _, p := range protocols {
		for _, state := range p.Schema().States() {
			for _, from := range []wire.Side{wire.Client, wire.Server} {
				composeAll(t, &traffic.Message{Connection: &traffic.Connection{Protocol: p}, From: from, State: state.State})
			}
		}
	}
}

// composeAll also holds that each field takes back the text that it is shown with.
func composeAll(t *testing.T, template *traffic.Message) {
	game := template.Connection.Protocol.Name()
	for name := range rule.Composable(template) {
		m, err := rule.Compose(template, name)
		if err != nil || m.Name != name || m.Tree().Err != nil {
			t.Errorf("%s %s from the %v: %v", game, name, template.From, err)
			continue
		}
		for path, field := range rule.Editables(m, true) {
			if !field.Set || strings.Contains(path, "[") {
				continue
			}
			again, err := rule.Edit{Path: path, Action: "set", Value: field.Text}.Apply(m)
			if err != nil || !slices.Equal(again.Bytes, m.Bytes) {
				t.Errorf("%s %s: %s = %q: %v", game, name, path, field.Text, err)
			}
		}
	}
}
