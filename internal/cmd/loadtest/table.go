//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/retrowire/retrowire/internal/bot"
)

// results are all that has been measured.
type results struct {
	idle   *idleResult
	loads  []loadResult
	logins []loginResult
	churn  *churnResult
}

// A column has a heading, and a cell for each row.
type column[Row any] struct {
	heading, format string
	value           func(Row) any
}

var costTable = []column[loadResult]{
	{"Requests/s", "%.0f", func(r loadResult) any { return r.report.Requests }},
	{"Messages/s", "%.0f", func(r loadResult) any { return r.report.Messages }},
	{"Writes/s", "%.0f", func(r loadResult) any { return r.writes }},
	{"Relay's writes/s", "%.0f", func(r loadResult) any { return r.relayWrites }},
	{"Server cores", "%.3f", func(r loadResult) any { return r.serverCores }},
	{"Relay cores", "%.3f", func(r loadResult) any { return r.relayCores }},
	{"Server/relay", "%.2f", func(r loadResult) any { return r.serverCores / r.relayCores }},
	{"µs/s a player", "%.0f", func(r loadResult) any { return r.each(r.serverCores * 1e6) }},
	{"Bots' cores", "%.3f", func(r loadResult) any { return r.botCores }},
}

var latencyColumns = []column[loadResult]{
	{"Answer p50 ms", "%.1f", func(r loadResult) any { return r.latency(r.answer).P50 }},
	{"Answer p99 ms", "%.1f", func(r loadResult) any { return r.latency(r.answer).P99 }},
	{"Others p99 ms", "%.1f", func(r loadResult) any { return r.latency(r.others).P99 }},
}

// latency gives no number for what was never timed, since 0 would look like a good figure.
func (r loadResult) latency(name string) bot.Latency {
	if l := r.report.Latencies[name]; l.Count > 0 {
		return l
	}
	return bot.Latency{P50: math.NaN(), P99: math.NaN()}
}

var faultColumns = []column[loadResult]{
	{"Faults", "%d", func(r loadResult) any { return r.report.FaultCount }},
	{"Goroutines left", "%d", func(r loadResult) any { return r.goroutinesLeft }},
}

var playerTable = slices.Concat(latencyColumns, []column[loadResult]{
	{"Live KB a player", "%.1f", func(r loadResult) any { return r.each(float64(r.live) / 1000) }},
	{"Resident KB a player", "%.1f", func(r loadResult) any { return r.each(float64(r.resident) / 1000) }},
}, faultColumns)

var attackTable = slices.Concat(
	[]column[loadResult]{{"Server cores", "%.3f", func(r loadResult) any { return r.serverCores }}},
	latencyColumns, faultColumns)

var loginTable = []column[loginResult]{
	{"Logins/s", "%.0f", func(r loginResult) any { return float64(r.report.Connected) / r.report.LoginSeconds }},
	{"p50 ms", "%.0f", func(r loginResult) any { return r.report.Latencies[bot.Login].P50 }},
	{"p99 ms", "%.0f", func(r loginResult) any { return r.report.Latencies[bot.Login].P99 }},
	{"Server CPU ms a login", "%.1f", func(r loginResult) any { return r.each(r.cpu.Seconds() * 1000) }},
	{"Resident MiB afterwards", "%.1f", func(r loginResult) any { return float64(r.resident) / (1 << 20) }},
}

func (l load) each(total float64) float64 { return total / float64(l.players) }

func (l load) firstCells() string { return fmt.Sprintf("| %s\t| %d\t", l.name, l.players) }

// table returns Markdown with a tab after each cell, or nothing if there are no rows.
func table[Row interface{ firstCells() string }](columns []column[Row], rows []Row) string {
	if len(rows) == 0 {
		return ""
	}
	heading, rule := "| Load\t| Players\t", "|---\t|---:\t"
	for _, c := range columns {
		heading, rule = heading+"| "+c.heading+"\t", rule+"|---:\t"
	}
	lines := []string{heading, rule}
	for _, row := range rows {
		line := row.firstCells()
		for _, c := range columns {
			cell := fmt.Sprintf(c.format, c.value(row))
			line += "| " + strings.TrimSuffix(cell, "NaN") + "\t" // What was not measured stays empty.
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "|\n") + "|\n\n"
}

// write gives Markdown that also reads well as it is.
func (r *results) write(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	add := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) } // Flush reports a failure.
	isAttacked := func(row loadResult) bool { return row.attacked }
	calm := slices.DeleteFunc(slices.Clone(r.loads), isAttacked)
	attacked := slices.DeleteFunc(slices.Clone(r.loads), func(row loadResult) bool { return !isAttacked(row) })
	add("%s%s%s", table(costTable, calm), table(playerTable, calm), table(attackTable, attacked))
	add("%s", table(loginTable, r.logins))
	if r.idle != nil {
		add("Idle, with every game: %.1f MiB resident, %.4f cores.\n\n", float64(r.idle.resident)/(1<<20), r.idle.cores)
	}
	if c := r.churn; c != nil {
		var logins int64
		var faults int
		for _, report := range c.reports {
			logins, faults = logins+report.Latencies[bot.Login].Count, faults+report.FaultCount
		}
		add("Churn, with %d players for %v: %d logins, %d faults, %d goroutines left.\nLive KB a player, after each fifth:",
			c.players, c.duration, logins, faults, c.goroutinesLeft)
		for _, live := range c.live {
			add(" %.1f", float64(live)/1000/float64(c.players))
		}
		add(".\n")
	}
	return out.Flush()
}

// faults returns what fails the command. No figure does.
func (r *results) faults() (err error) {
	note := func(part any, goroutinesLeft int, reports ...bot.Report) {
		for _, report := range reports {
			for cause, f := range report.Faults {
				err = errors.Join(err, fmt.Errorf("%v: %d of %s, the first %s", part, f.Count, cause, f.First))
			}
		}
		if goroutinesLeft > 0 {
			err = errors.Join(err, fmt.Errorf("%v: %d goroutines were left", part, goroutinesLeft))
		}
	}
	for _, row := range r.loads {
		note(row.load, row.goroutinesLeft, row.report)
	}
	for _, row := range r.logins {
		note(row.load, 0, row.report)
	}
	if r.churn != nil {
		note(churnPart, r.churn.goroutinesLeft, r.churn.reports...)
	}
	return err
}
