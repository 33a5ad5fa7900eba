package capture

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/wire"
)

// A logContent says what the rows of a log's entry hold.
type logContent int

const (
	onePacket logContent = iota
	// receiveBuffer is all that a server had received and not yet handled: any number
	// of packets, of which the last may be unfinished.
	receiveBuffer
	// bufferRest is the end of the receiveBuffer before it, logged once more.
	bufferRest
)

// A logDialect is the header line of one program's log, in lower case. Its groups are
// "from", and where the line has them that can be trusted, "id" in hex and "size".
type logDialect struct {
	hint    string // in each such line, and much quicker to look for
	header  *regexp.Regexp
	content logContent
}

const (
	arrowPattern  = `\b(?P<from>client|server) *(?:->|-&gt;|→) *(?:client|server)\b`
	hexIDPattern  = `0x(?P<id>[0-9a-f]{1,2})\b`
	sizePattern   = `(?P<size>0x[0-9a-f]{1,5}|\d{1,7})\b`
	spherePattern = `\s+packet\s+len=` + sizePattern + `\s+id=` + hexIDPattern
)

// logDialects are the logs besides those that parseTolerantHeader reads.
var logDialects = []logDialect{
	// POL
	{"bytes", regexp.MustCompile(arrowPattern + `:\s+` + hexIDPattern + `,\s+` + sizePattern + `\s+bytes`), onePacket},
	// Sphere
	{"sub-packet", regexp.MustCompile(`sub-packet\s+` + arrowPattern + spherePattern), bufferRest},
	{"len=", regexp.MustCompile(`\b(?P<from>client) *(?:->|-&gt;|→) *server` + spherePattern), receiveBuffer},
	{"len=", regexp.MustCompile(arrowPattern + spherePattern), onePacket},
	// RunUO, ServUO and ModernUO write these for the packets that they cannot handle.
	{"unhandled", regexp.MustCompile(`\b(?P<from>client):\s.*:\s+unhandled\s+packet\s+` + hexIDPattern), receiveBuffer},
	// SpyUO's "Save hex as", and its "Save as", in which the time and the bytes follow on lines of their own.
	{"command:", regexp.MustCompile(`\b(?P<from>send|recv)\s.*\(command:\s+` + hexIDPattern + `,\s+length:\s+` + sizePattern), onePacket},
	{"type", regexp.MustCompile(`\btype\s+-\s+\w+\s+\((?P<id>[0-9a-f]{2})\)\s+-\s+(?P<from>send|receive)\b`), onePacket},
	// The tools that count each id under "frequ".
	{"frequ:", regexp.MustCompile(arrowPattern + `:\s+` + hexIDPattern + `.*\blen:\s+` + sizePattern), onePacket},
	// ClassicUO before May 2021. The id was at first decimal, and the length at times that of a larger buffer.
	{"length:", regexp.MustCompile(arrowPattern + `\s+-\s+id\s+(?P<login>(?:80|91|128|145)\b)?.*\blength:`), onePacket},
}

// holdsLog reports whether some text has a header line of any log.
func holdsLog(text []byte) bool {
	text = bytes.ToLower(bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")))
	for _, d := range logDialects {
		if bytes.Contains(text, []byte(d.hint)) && d.header.Match(text) {
			return true
		}
	}
	return bytes.Contains(text, []byte("length:")) && tolerantHeader.Match(text)
}

// parseLogHeader reads a line in lower case. A header that is cut gives no entry.
func parseLogHeader(line string) (e *logEntry, isHeader bool) {
	for _, d := range logDialects {
		if !strings.Contains(line, d.hint) {
			continue
		}
		if groups := d.header.FindStringSubmatch(line); groups != nil {
			return d.entry(line, groups), true
		}
	}
	return parseTolerantHeader(line)
}

// oldLoginIDs gives the ids of the packets that old ClassicUO hides, in hex and in decimal.
var oldLoginIDs = map[string]int{"80": idAccountLogin, "128": idAccountLogin, "91": idGameLogin, "145": idGameLogin}

func (d logDialect) entry(line string, groups []string) *logEntry {
	e := &logEntry{from: wire.Server, id: unknownID, content: d.content, time: findLogTime(line)}
	for i, name := range d.header.SubexpNames() {
		switch value := groups[i]; name {
		case "from":
			if value == "client" || value == "send" {
				e.from = wire.Client
			}
		case "id":
			e.id = parseLogNumber("0x" + value)
		case "size":
			e.size = parseLogNumber(value)
		case "login":
			e.hiddenID = oldLoginIDs[value]
		}
	}
	return e
}

// parseLogNumber reads digits that a pattern has matched: hex after 0x, or else decimal.
func parseLogNumber(digits string) int {
	base := 10
	if strings.HasPrefix(digits, "0x") {
		digits, base = digits[2:], 16
	}
	n, _ := strconv.ParseInt(digits, base, 32)
	return int(n)
}
