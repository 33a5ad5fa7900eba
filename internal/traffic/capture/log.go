package capture

import (
	"bufio"
	"bytes"
	"cmp"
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

// logRow is a row of a log's dump, perhaps after quote marks or comment signs.
var logRow = regexp.MustCompile("^[\\s>`/#*;-]*([0-9a-fA-F]{3}0|[0-9a-fA-F]{7}0):?\\s+([0-9a-fA-F]{2}(?:[\\s`].*)?)$")

// spyUOColumn is a line of SpyUO's saved list that gives an entry its time or its bytes.
var spyUOColumn = regexp.MustCompile(`^\W*(time|packet)\s+-\s+(.*)`)

// colorCode is what grep and pagers leave in an excerpt.
var colorCode = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")

const (
	rowSize = 16
	// maxLogLine is far above a row's length, and above that of any remark.
	maxLogLine = 1 << 20
)

// A logEntry is one header line of a log, and the rows below it.
type logEntry struct {
	line    int
	time    time.Time
	from    wire.Side
	id      int // or unknownID
	size    int // or 0 if only the end of the rows tells
	content logContent
	note    string

	hidden   bool
	hiddenID int // the id, if it turns out to be a hidden login and the header's is unknown
	bytes    []byte
	broken   bool // a row is missing or cut, so later ones have no place
}

const unknownID = -1

// room returns how many bytes the entry may have from an offset on.
func (e *logEntry) room(offset int) int { return cmp.Or(e.size, wire.MaxFrame) - offset }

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
	entry, isHeader := parseLogHeader(lower)
	switch {
	case isHeader:
		p.start(number, entry)
	case strings.Contains(lower, "logging started"):
		p.finish()
		p.session.end()
	case p.entry == nil:
	case strings.Contains(lower, "credentials hidden"):
		p.entry.hidden = true
		p.finish()
	case p.entry.size == 0:
		p.column(lower)
	}
}

// start begins an entry, which is nil if its header is cut.
func (p *logParser) start(number int, e *logEntry) {
	p.finish()
	p.entry, p.headless = e, e == nil
	if e == nil {
		p.handler.Lost("line %d: this header line is cut, so its packet cannot be read", number)
		return
	}
	e.line = number
}

func (p *logParser) column(line string) {
	switch column := spyUOColumn.FindStringSubmatch(line); {
	case column == nil:
	case column[1] == "time":
		p.entry.time = findLogTime(column[2])
	default:
		p.entry.bytes = appendCells(nil, column[2], p.entry.room(0))
		p.finish()
	}
}

func (p *logParser) row(number, offset int, cells string) {
	if p.entry != nil && (offset < len(p.entry.bytes) || p.entry.room(offset) <= 0) {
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
		e.bytes = appendCells(e.bytes, cells, min(rowSize, e.room(offset)))
		if e.room(len(e.bytes)) == 0 {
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
		if n == 0 || len(cell) != 2 {
			break
		}
		decoded, err := hex.AppendDecode(b, []byte(cell))
		if err != nil {
			break
		}
		b, n = decoded, n-1
	}
	return b
}

func (p *logParser) finish() {
	e := p.entry
	if e == nil {
		return
	}
	p.entry = nil
	what := fmt.Sprintf("line %d: a packet from the %s", e.line, e.from)
	if e.id != unknownID {
		what = fmt.Sprintf("line %d: packet %#02x from the %s", e.line, e.id, e.from)
	}
	switch have := len(e.bytes); {
	case e.hidden && e.id == unknownID:
		e.id = e.hiddenID
	case e.hidden:
	case have == 0:
		p.handler.Lost("%s lacks its rows, or the first of them", what)
		return
	case e.id != unknownID && int(e.bytes[0]) != e.id:
		p.handler.Lost("%s has the rows of another, which begins with %#02x", what, e.bytes[0])
		return
	case have < e.size:
		p.handler.Lost("%s has only the first %d of its %d bytes; rows are missing or cut", what, have, e.size)
	case e.broken:
		p.handler.Lost("%s has only its first %d bytes; rows are missing or cut", what, have)
	}
	p.session.add(e)
}

// scanAnyLines is [bufio.ScanLines] for lines that may end in a lone CR.
func scanAnyLines(data []byte, atEOF bool) (advance int, token []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	if end >= 0 && end+1 < len(data) && data[end] == '\r' && data[end+1] != '\n' {
		return end + 1, data[:end], nil
	}
	return bufio.ScanLines(data, atEOF)
}
