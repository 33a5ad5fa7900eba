package config

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/spf13/pflag"
)

type settings struct {
	host string
	open bool
	port int
	gap  time.Duration
}

func load(text string, args ...string) (settings, error) {
	s := settings{port: 6510, gap: 25 * time.Millisecond}
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	flags.StringVar(&s.host, "host", "", "")
	flags.BoolVar(&s.open, "open-registration", false, "")
	flags.String("game-files", "", "the game's `folder`")
	flags.Var(Port(&s.port), "game-port", "")
	flags.Var(Duration(&s.gap, 0, time.Second), "game-write-gap", "")
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	err := apply(strings.NewReader(text), FileName, flags)
	return s, err
}

const sample = `# Our server.
host = "0.0.0.0"
open_registration = true

[game]
port = 7000
write_gap = "5ms"
`

func TestSpellingsGiveTheSameSettings(t *testing.T) {
	want := settings{"0.0.0.0", true, 7000, 5 * time.Millisecond}
	for name, text := range map[string]string{
		"plain":       sample,
		"CRLF":        strings.ReplaceAll(sample, "\n", "\r\n"),
		"BOM":         "\ufeff" + sample,
		"letter case": strings.NewReplacer("[game]", "[Game]", "host", "HOST").Replace(sample),
		"dashes":      strings.ReplaceAll(sample, "_", "-"),
		"flag names":  strings.NewReplacer("[game]", "", "port", "game-port", "write_gap", "game-write-gap").Replace(sample),
		"quoted port": strings.ReplaceAll(sample, "7000", `"7000"`),
	} {
		if got, err := load(text); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAFlagWinsOverTheFile(t *testing.T) {
	got, err := load(sample, "--game-port=1", "--open-registration=false")
	if want := (settings{"0.0.0.0", false, 1, 5 * time.Millisecond}); got != want || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"hots = 'x'":                  `unknown key "hots"; did you mean "host"?`,
		"[game]\nprot = 1":            `unknown key "game.prot"; did you mean "game.port"?`,
		"[game]\nwrite_gpa = 1":       `did you mean "game.write_gap"?`,
		"[game]\nhost = 'x'":          `move "host" above the first [table]`,
		"port = 1":                    `unknown key "port"; did you mean "game.port"?`,
		"colour = 1":                  "retrowire serve --help",
		"host = 'a'\nHost = 'b'":      "the same setting",
		"host = ['a']":                "not a list",
		"host = “0.0.0.0”":            "U+201C '“'",
		"host =\u00a0'x'":             "U+00A0 at",
		"\n" + `host = "C:\Games"`:    "Windows path in single quotes",
		`game.files = "D:\files\new"`: "Windows path in single quotes",
		`game.files = "games\temp"`:   "Windows path in single quotes",
		"host = 0.0.0.0":              "line 1, column",
		"\n[game]\nwrite_gap = 25ms":  "line 3",
		"[game]\nwrite_gap = 25":      `"game.write_gap": give a duration from 0s to 1s, such as 25ms`,
		"[game]\nport = 70000":        "from 0 to 65535",
		"open_registration = 'maybe'": "true or false",
		strings.Repeat("#", 64<<10+1): "limit of 64 KiB",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestAFlagThatMayBeRepeatedTakesAList(t *testing.T) {
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	words := flags.StringSlice("deny", []string{"default"}, "")
	err := apply(strings.NewReader("deny = ['a', 'b c']"), FileName, flags)
	if err != nil || !slices.Equal(*words, []string{"a", "b c"}) {
		t.Errorf("got %q, %v", *words, err)
	}
}

func TestALaterErrorNamesTheKeyThatSetTheFlag(t *testing.T) {
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	for _, name := range []string{"game-port", "game-port-b", "game-files"} {
		flags.String(name, "", "")
	}
	err := errors.Join(flags.Parse([]string{"--game-files=a"}),
		apply(strings.NewReader("[game]\nport = 1\nfiles = 'b'"), FileName, flags))
	if err != nil {
		t.Fatal(err)
	}
	got := Attribute(errors.New("--game-port: see --game-port-b, --game-files and --data"), flags).Error()
	if want := `"game.port" in retrowire.toml: see --game-port-b, --game-files and --data`; got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzApply(f *testing.F) {
	f.Add(sample)
	f.Add("\"\\u001b[2J\" = 1\n[a.b.c]\nd = {e = [1]}")
	f.Add("[\"a\\nb\"]\n[\"a\\nb\"]")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := load(text)
		if err != nil && strings.ContainsFunc(err.Error(), unicode.IsControl) {
			t.Errorf("the error is not one line of text: %q", err)
		}
		if s.port < 0 || s.port > 65535 || s.gap < 0 || s.gap > time.Second {
			t.Errorf("a value is out of bounds: %+v", s)
		}
	})
}
