package main

import (
	"encoding/json"
	"errors"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/retrowire/retrowire/internal/testutil"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"retrowire": main}) }

func TestScripts(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_DATA_HOME", env.WorkDir)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// ready FILE waits for a ready file, and sets $KEY and $KEY_port from it.
			"ready": func(ts *testscript.TestScript, _ bool, args []string) {
				ready, err := awaitReady(ts.MkAbs(args[0]))
				ts.Check(err)
				for key, value := range ready {
					_, port, _ := net.SplitHostPort(value)
					ts.Setenv(key, value)
					ts.Setenv(key+"_port", port)
				}
			},
			// fails STATUS ARG... runs retrowire, which must give that status and one
			// line of explanation, with a pointer to the help for wrong usage.
			"fails": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec("retrowire", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
					ts.Fatalf("got %v, want exit status %s", err, args[0])
				}
				if lines := strings.Count(ts.ReadFile("stderr"), "\n"); lines != map[string]int{"1": 1, "2": 2}[args[0]] {
					ts.Fatalf("the explanation has %d lines", lines)
				}
			},
		},
	})
}

func awaitReady(path string) (ready map[string]string, err error) {
	for deadline := time.Now().Add(testutil.Timeout); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if data, err := os.ReadFile(path); err == nil {
			err = json.Unmarshal(data, &ready)
			return ready, err
		}
	}
	return nil, errors.New("the server never became ready")
}
