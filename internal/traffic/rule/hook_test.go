//go:build unix

package rule_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/traffic/rule"
)

// runHook gives a hook the messages, and returns its answers to each, and the log.
func runHook(t *testing.T, command string, reveal bool, messages ...string) (answers []string, log string) {
	t.Helper()
	var logged bytes.Buffer
	hook := must(rule.StartHook(command, rule.HookOptions{
		Options: dynamic.Options{Reveal: reveal}, Stderr: t.Output(), Log: slog.New(slog.NewTextHandler(&logged, nil)),
	}))
	for _, digits := range messages {
		var parts []string
		for _, a := range hook.Apply(message(digits)) {
			parts = append(parts, fmt.Sprintf("%v %x", a.From, a.Bytes))
		}
		answers = append(answers, strings.Join(parts, ", "))
	}
	hook.Close()
	return answers, logged.String()
}

// editing returns a hook that answers with its line, edited by sed.
func editing(script string) string {
	return `while read -r line; do printf '[%s]\n' "$line" | sed '` + script + `'; done`
}

func answering(line string) string { return `while read -r _; do echo '` + line + `'; done` }

func TestHookAnswers(t *testing.T) {
	rule.SetTimeouts(t, testutil.Timeout)
	unchanged := func(digits string) string { return "client " + unspaced(digits) }
	for name, c := range map[string]struct{ hook, message, want, logged string }{
		"the same":          {editing(""), login, unchanged(login), ""},
		"an unknown one":    {editing(""), "02 63 01", "client 026301", ""},
		"a malformed one":   {editing(""), "03 01 01 09", "client 03010109", ""},
		"nothing":           {answering("[]"), say, "", ""},
		"a longer text":     {editing(`s/"hi"/"hello"/`), say, "client 0801010568656c6c6f", ""},
		"other bytes":       {editing(`s/"message"/"hex":"050101026868",&/`), say, "client 050101026868", ""},
		"beside a secret":   {editing(`s/"name":"A"/"name":"Bobo"/`), login, "client 0a04426f626f70777764ee", ""},
		"a secret in lists": {editing(`s/"value":"A"/"value":"B"/`), session, "client 0b0602020142060470777764", ""},
		"a moved secret":    {editing(`s/"id":6/"id":7/`), session, unchanged(session), "would move a secret"},
		"one for each side": {
			answering(`[{"hex":"026301"},{"from":"server","message":"Say","fields":{"color":"green","text":""}}]`),
			say, "client 026301, server 03010200", "",
		},
		"after a remark":    {`while read -r _; do echo thinking; echo []; done`, say, "", "not a JSON array"},
		"a wrong field":     {editing(`s/"text"/"txet"/`), say, unchanged(say), "cannot be used"},
		"an item of no use": {answering("[1]"), say, unchanged(say), "must be a JSON object"},
	} {
		t.Run(name, func(t *testing.T) {
			answers, log := runHook(t, c.hook, false, c.message, c.message)
			if answers[0] != c.want || answers[1] != c.want {
				t.Errorf("got %q, want %q", answers, c.want)
			}
			if strings.Count(log, "\n") != min(len(c.logged), 1) || !strings.Contains(log, c.logged) {
				t.Errorf("the log has:\n%s", log)
			}
		})
	}
}

func TestAHookSeesSecretsOnlyIfTheyAreRevealed(t *testing.T) {
	rule.SetTimeouts(t, testutil.Timeout)
	for _, reveal := range []bool{false, true} {
		seen := filepath.Join(t.TempDir(), "seen")
		runHook(t, "tee '"+seen+"' | "+editing(""), reveal, login)
		line := string(must(os.ReadFile(seen)))
		if line == "" || strings.Contains(line, "pwwd") != reveal || strings.Contains(line, "70777764") != reveal {
			t.Errorf("with reveal %v it saw %s", reveal, line)
		}
	}
}

func TestABrokenHookIsReportedOnceAndPassedBy(t *testing.T) {
	rule.SetTimeouts(t, 200*time.Millisecond)
	for _, command := range []string{"exec sleep 60", answering("nonsense"), "read -r _; exit 3", "no-such-program"} {
		answers, log := runHook(t, command, false, say, say, say)
		for _, answer := range answers {
			if answer != "client "+unspaced(say) {
				t.Errorf("%s: got %q", command, answers)
			}
		}
		for _, trouble := range []string{"too slow", "cannot be used", "has ended"} {
			if log == "" || strings.Count(log, trouble) > 1 {
				t.Errorf("%s: the log has:\n%s", command, log)
			}
		}
	}
}

func TestTheExampleHook(t *testing.T) {
	rule.SetTimeouts(t, testutil.Timeout)
	python := testutil.FindProgram(t, "python3")
	answers, log := runHook(t, python+" ../../../examples/hook.py", false, "05 01 01 02 c3a9", "07 01 01 04 676f6c64", move, login, "02 63 01")
	want := fmt.Sprintf("[client 05010102c389  client %s client %s client 026301]", unspaced(move), unspaced(login))
	if fmt.Sprint(answers) != want || log != "" {
		t.Errorf("got %q, and the log has:\n%s", answers, log)
	}
}

func FuzzHookAnswer(f *testing.F) {
	f.Add(`[{"message":"Session","fields":{"variables":[{"id":6,"value":"***"},{"id":6,"value":"***"}]}}]`)
	f.Add(`[{"hex":"01"},{"from":"server","message":"Say","fields":{"color":1,"text":""}},null]`)
	f.Fuzz(func(t *testing.T, line string) {
		m := message(session)
		answers, _ := rule.ParseAnswers([]byte(line), m, m.AppendJSON(nil, dynamic.Options{}), dynamic.Options{})
		for _, a := range answers {
			if from := a.From.String(); from != "client" && from != "server" {
				t.Errorf("an answer is from %s", from)
			}
		}
	})
}
