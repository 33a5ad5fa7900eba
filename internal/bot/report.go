package bot

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// A Report is what the bots of a run saw. Its JSON is a part of the command line.
type Report struct {
	Bots int `json:"bots"`
	// Connected is how many of them got into the game.
	Connected int `json:"connected"`
	// Fallbacks is how many of those needed [Options.FallbackPassword].
	Fallbacks int `json:"-"`
	// LoginSeconds is how long it took them all, and Seconds how long they played.
	LoginSeconds float64 `json:"login_seconds"`
	Seconds      float64 `json:"seconds"`

	// The rates are of all bots together, during play. Requests are their own
	// doings, without what a client sends by itself; Messages are all that they
	// received.
	Requests float64 `json:"requests_per_second"`
	Messages float64 `json:"messages_per_second"`
	Socket   Socket  `json:"socket_per_second"`

	Latencies  map[string]Latency `json:"latency_ms"`
	FaultCount int                `json:"fault_count"`
	Faults     map[Cause]Fault    `json:"faults"`
}

// Socket has the rates of calls on the bots' sockets, and of their bytes.
type Socket struct {
	Writes       float64 `json:"writes"`
	Reads        float64 `json:"reads"`
	BytesWritten float64 `json:"bytes_written"`
	BytesRead    float64 `json:"bytes_read"`
}

// A Latency is in milliseconds, from when a request was due.
type Latency struct {
	Count int64   `json:"count"`
	P50   float64 `json:"p50"`
	P90   float64 `json:"p90"`
	P99   float64 `json:"p99"`
	Max   float64 `json:"max"`
}

// A Fault is all the faults of one cause.
type Fault struct {
	Count int `json:"count"`
	// First describes the first of them, which is Err.
	First string `json:"first"`
	Err   error  `json:"-"`
}

func (r *Report) setRates(counted reading, played time.Duration) {
	r.Seconds = played.Seconds()
	rate := func(n int64) float64 { return math.Round(10*float64(n)/max(r.Seconds, 0.001)) / 10 }
	r.Requests, r.Messages = rate(counted.requests), rate(counted.received)
	r.Socket = Socket{rate(counted.writes), rate(counted.reads), rate(counted.bytesWritten), rate(counted.bytesRead)}
}

// WriteTable writes the report for people.
func (r *Report) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	row := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) } // Flush returns any error.
	row("connected\t%d of %d, in %.1f s", r.Connected, r.Bots, r.LoginSeconds)
	row("played\t%.1f s", r.Seconds)
	row("requests\t%.1f a second", r.Requests)
	row("messages\t%.1f a second", r.Messages)
	row("faults\t%d", r.FaultCount)
	if len(r.Latencies) > 0 {
		row("\nLATENCY (ms)\tCOUNT\tP50\tP90\tP99\tMAX")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Latencies)) {
		l := r.Latencies[name]
		row("%s\t%d\t%.1f\t%.1f\t%.1f\t%.1f", words(name), l.Count, l.P50, l.P90, l.P99, l.Max)
	}
	if len(r.Faults) > 0 {
		row("\nFAULT\tCOUNT\tTHE FIRST")
	}
	for _, cause := range slices.Sorted(maps.Keys(r.Faults)) {
		row("%s\t%d\t%s", words(string(cause)), r.Faults[cause].Count, r.Faults[cause].First)
	}
	return table.Flush()
}

func words(label string) string { return strings.ReplaceAll(label, "_", " ") }
