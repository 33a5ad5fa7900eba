package main

import (
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/testutil"
)

type listing struct {
	Rows                  []struct{ Message string }
	End, Kept, Unsearched int
}

func accessIn(ready map[string]string) console.Access {
	return console.Access{Address: ready["console"], Token: ready["console_token"]}
}

func listMessages(t testing.TB, access console.Access, query string) (l listing) {
	t.Helper()
	if err := access.Call(t.Context(), http.MethodGet, "/api/inspector/messages?"+query, nil, &l); err != nil {
		t.Fatal(err)
	}
	return l
}

// awaitInspected returns once the inspector has a message of that name.
func awaitInspected(t *testing.T, ready map[string]string, message string) {
	t.Helper()
	testutil.Eventually(t, "the inspector shows "+message, func() bool {
		return listMessages(t, accessIn(ready), "filter="+message).End > 0
	})
}

func TestInspectShowsAPipeAsItComes(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	readyFile := filepath.Join(t.TempDir(), "ready.json")
	cmd := exec.CommandContext(t.Context(), "retrowire", "inspect", "-", "--filter", "not PingRequest", "--open=false", "--ready-file", readyFile)
	pipe, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	ready, err := awaitReady(readyFile)
	if err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(pipe, `{"protocol":"uo","from":"client","message":"PingRequest","fields":{"sequence":1}}
{"protocol":"uo","from":"client","message":"PlayServer","fields":{"index":2}}
`)
	awaitInspected(t, ready, "PlayServer")
	if l := listMessages(t, accessIn(ready), ""); l.Kept != 1 {
		t.Errorf("it keeps %d messages", l.Kept)
	}
}
