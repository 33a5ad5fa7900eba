package capture

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// logRow is a row of ClassicUO's, Razor's or ModernUO's log, perhaps after quote marks.
var logRow = regexp.MustCompile("^[\\s>`]*([0-9a-fA-F]{3}0|[0-9a-fA-F]{7}0):?\\s+([0-9a-fA-F]{2}(?:[\\s`].*)?)$")

// colorCode is what grep and pagers leave in an excerpt.
var colorCode = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")

const (
	rowSize = 16
	// maxLogLine is far above a row's length, and above that of any remark.
	maxLogLine = 1 << 20
)

// A logEntry is one packet of a log.
type logEntry struct {
	line   int
	time   time.Time
	from   wire.Side
	id     byte
	size   int
	note   string
	hidden bool
	bytes  []byte
	broken bool // a row is missing or cut, so later ones have no place
}

// A logParser finds the entries in a log's lines.
type logParser struct {
	handler  *traffic.Handler
	session  *logSession
	entry    *logEntry
	headless bool // the latest row was of no entry
}

func readLog(r *bufio.Reader, o Options, h *traffic.Handler) error {
	protocol, err := o.logged("uo")
	if err != nil {
		return err
	}
	p := logParser{handler: h, session: &logSession{protocol: protocol, handler: h}}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLogLine)
	lines.Split(scanAnyLines)
	number := 1
	for ; lines.Scan(); number++ {
		p.line(number, colorCode.ReplaceAllString(strings.ReplaceAll(lines.Text(), "\u00a0", " "), ""))
	}
	p.finish()
	p.session.end()
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of %d MiB", number, maxLogLine>>20)
	}
	return lines.Err()
}

func (p *logParser) line(number int, text string) {
	if row := logRow.FindStringSubmatch(text); row != nil {
		offset, _ := strconv.ParseUint(row[1], 16, 32)
		p.row(number, int(offset), row[2])
		return
	}
	lower := strings.ToLower(text)
	switch entry, isHeader := parseLogHeader(number, lower); {
	case isHeader:
		p.finish()
		if p.entry, p.headless = entry, entry == nil; entry == nil {
			p.handler.Lost("line %d: this header line is cut, so its packet cannot be read", number)
		}
	case strings.Contains(lower, "credentials hidden") && p.entry != nil:
		p.entry.hidden = true
		p.finish()
	case strings.Contains(lower, "logging started"):
		p.finish()
		p.session.end()
	}
}

func (p *logParser) row(number, offset int, cells string) {
	if p.entry != nil && (offset < len(p.entry.bytes) || offset >= p.entry.size) {
		p.finish()
	}
	switch e := p.entry; {
	case e == nil && !p.headless:
		p.headless = true
		p.handler.Lost("line %d: these rows have no header line, so it is not known who sent them", number)
	case e == nil:
	case offset > len(e.bytes) || e.broken:
		e.broken = true
	default:
		if e.bytes = appendCells(e.bytes, cells, min(rowSize, e.size-offset)); len(e.bytes) == e.size {
			p.finish()
		}
	}
}

// appendCells reads at most n bytes, since the text after them can look like hex. In
// a row that is too short, so can what follows the blank cells.
func appendCells(b []byte, cells string, n int) []byte {
	const blankCell = "     "
	cells, _, _ = strings.Cut(cells, blankCell)
	for cell := range strings.FieldsSeq(strings.ReplaceAll(cells, "`", " ")) {
		if n--; n < 0 || len(cell) != 2 {
			break
		}
		decoded, err := hex.AppendDecode(b, []byte(cell))
		if err != nil {
			break
		}
		b = decoded
	}
	return b
}

func (p *logParser) finish() {
	e := p.entry
	if e == nil {
		return
	}
	p.entry = nil
	what := fmt.Sprintf("line %d: packet %#02x from the %s", e.line, e.id, e.from)
	switch have := len(e.bytes); {
	case e.hidden:
	case have == 0:
		p.handler.Lost("%s lacks its rows, or the first of them", what)
		return
	case e.bytes[0] != e.id:
		p.handler.Lost("%s has the rows of another, which begins with %#02x", what, e.bytes[0])
		return
	case have < e.size:
		p.handler.Lost("%s has only the first %d of its %d bytes; rows are missing or cut", what, have, e.size)
	}
	p.session.take(e)
}

// scanAnyLines is [bufio.ScanLines] for lines that may end in a lone CR.
func scanAnyLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if end := bytes.IndexAny(data, "\r\n"); end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}
