//go:build linux

package main

import (
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/testutil"
)

func TestMain(m *testing.M) {
	runIfChild()
	os.Exit(m.Run())
}

// The parts mostly wait, so they run all at once. No figure is judged.
func TestEachKindOfPartPrintsItsFigures(t *testing.T) {
	testutil.SkipIfShort(t)
	const positive = `\| (?:0\.0*)?[1-9][\d.]* +`
	var all sync.WaitGroup
	for part, want := range map[string]string{
		"idle":    `Idle, with every game: [1-9]\d+\.\d MiB`,
		"uo":      `\| uo +\| 5 +(` + positive + `){3}\|`,
		"lu":      `\| lu +\| 2 +(` + positive + `){3}\|`,
		"zhelper": `\| zhelper +\| 10 +(` + positive + `){3}\|`,
		"logins":  `\| worlds +\| 2 +(` + positive + `){5}\|`,
		"churn":   `8 players for 1s: \d+ logins, 0 faults, 0 goroutines left`,
	} {
		all.Go(func() {
			scale := "0.001"
			if part == "zhelper" {
				scale = "0.006" // two boards
			}
			var out strings.Builder
			args := []string{"--only", part, "--scale", scale, "--tenth=false", "--duration", "1s", "--churn", "1s"}
			err := run(t.Context(), args, &out, io.Discard)
			if err != nil || !regexp.MustCompile(want).MatchString(out.String()) {
				t.Errorf("%s: %v\n%s", part, err, &out)
			}
		})
	}
	all.Wait()
}

func TestRelayWritesAsOftenAsTheServerDid(t *testing.T) {
	traffic, err := trafficOf(load{players: 10}, bot.Socket{Writes: 40, BytesWritten: 280, Reads: 60, BytesRead: 3000}, 100)
	if err != nil || traffic.Period.Seconds() != 0.25 || traffic.InSize != 7 || traffic.OutSize != 30 {
		t.Fatalf("got %+v, %v", traffic, err)
	}
	f, writes := fanOut{traffic: traffic}, 0
	for range 20 {
		f.spread(2*traffic.InSize, 9, func(int) { writes++ }) // Two have come in one read.
	}
	if writes != 100 {
		t.Errorf("40 writes of the clients led to %d", writes)
	}
}

func TestFaultsAndLeaksFailTheCommand(t *testing.T) {
	report := bot.Report{Faults: map[bot.Cause]bot.Fault{bot.Dropped: {Count: 2, First: "uo7: EOF"}}}
	err := (&results{loads: []loadResult{{load: loads[0], report: report}},
		churn: &churnResult{goroutinesLeft: 3}}).faults()
	const want = "uo with 5000 players: 2 of dropped, the first uo7: EOF\nchurn: 3 goroutines were left"
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}
