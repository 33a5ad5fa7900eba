package capture

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

const (
	logDirectionPattern = `\b(client|server|razor)\W*(?:-+>|-+&gt;|→)\W*(client|server|razor)\b`
	logLengthPattern    = `length:\W*(\d{1,7})\b`
)

// tolerantHeader finds the log of ClassicUO, Razor or ModernUO among other text. People
// paste these most often, and write remarks into their header lines.
var tolerantHeader = regexp.MustCompile(logDirectionPattern + `.*(?:\bid:|0x).*` + logLengthPattern)

// The parts of a header line, in lower case. A remark may stand around any of them, and
// may itself name a direction or an id.
var (
	logDirection = regexp.MustCompile(logDirectionPattern)
	logTime      = regexp.MustCompile(`ticks:\W*(\d{1,10})\b|\b\d\d?:\d\d:\d\d(?:\.\d+)?`)
	logID        = regexp.MustCompile(`\bid:|\b0x`)
	// The id and the length, first as the programs write them.
	logSizes = []*regexp.Regexp{
		regexp.MustCompile(`(?:\bid:\W*(?:0x)?|\b0x)([0-9a-f]{1,2})\W+` + logLengthPattern),
		regexp.MustCompile(`\bid:\W*(?:0x)?([0-9a-f]{1,2})\b.*?` + logLengthPattern),
		regexp.MustCompile(`\b0x([0-9a-f]{1,2})\b.*?` + logLengthPattern),
	}
)

// parseTolerantHeader is parseLogHeader for the lines that tolerantHeader finds.
func parseTolerantHeader(line string) (e *logEntry, isHeader bool) {
	if !strings.Contains(line, ":") {
		return nil, false
	}
	e = &logEntry{from: wire.Server, time: findLogTime(line)}
	stamp := logTime.FindStringSubmatch(line)
	if stamp != nil {
		if _, rest, _ := strings.Cut(line, stamp[0]); logDirection.MatchString(rest) {
			line = rest
		}
	}
	direction, sizes := logDirection.FindStringSubmatch(line), findLogSizes(line)
	switch {
	case direction == nil:
		return nil, stamp != nil && stamp[1] != ""
	case sizes == nil:
		return nil, stamp != nil && (stamp[1] != "" || logID.MatchString(line))
	}
	e.id, e.size = parseLogNumber("0x"+sizes[1]), parseLogNumber(sizes[2])
	if direction[1] == "client" || direction[2] == "server" {
		e.from = wire.Client
	}
	switch {
	case strings.Contains(line, "[blocked]"):
		e.note = "blocked by Razor"
	case direction[1] == "razor":
		e.note = "sent by Razor"
	}
	return e, true
}

func findLogSizes(line string) []string {
	for _, form := range logSizes {
		if sizes := form.FindStringSubmatch(line); sizes != nil {
			return sizes
		}
	}
	return nil
}

// findLogTime returns the time in a line, or zero if it has none.
func findLogTime(line string) time.Time {
	stamp := logTime.FindStringSubmatch(line)
	if stamp == nil {
		return time.Time{}
	}
	if milliseconds, err := strconv.ParseInt(stamp[1], 10, 64); err == nil {
		return traffic.Dateless(time.Duration(milliseconds) * time.Millisecond)
	}
	clock, _ := traffic.ParseTime(stamp[0]) // An impossible clock time counts as none.
	return clock
}
