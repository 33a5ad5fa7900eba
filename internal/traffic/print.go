package traffic

import (
	"bufio"
	"fmt"
	"io"
	"net/netip"
	"strconv"
	"time"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// The forms of a time. One without a date has only the clock's part.
const (
	jsonTime  = time.RFC3339Nano
	textTime  = "2006-01-02 15:04:05.000000"
	clockTime = "15:04:05.999999999"
)

// Dateless returns the time of a source that has no dates.
func Dateless(sinceMidnight time.Duration) time.Time {
	return time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC).Add(sinceMidnight)
}

func appendTime(b []byte, t time.Time, layout string) []byte {
	t = t.UTC()
	if t.Year() == 0 {
		layout = clockTime
	}
	return t.AppendFormat(b, layout)
}

// ParseTime reads the time of a JSON line.
func ParseTime(text string) (time.Time, error) {
	if t, err := time.Parse(clockTime, text); err == nil {
		return t, nil
	}
	return time.Parse(jsonTime, text)
}

// options returns o, less what the message cannot show.
func (m *Message) options(o dynamic.Options) dynamic.Options {
	o.Reveal = o.Reveal && !m.Extras().Blanked
	return o
}

// AppendJSON appends the message as one line of JSON, without a line end.
func (m *Message) AppendJSON(b []byte, o dynamic.Options) []byte {
	b = append(b, '{')
	if !m.Time.IsZero() {
		b = append(appendTime(append(b, `"time":"`...), m.Time, jsonTime), `",`...)
	}
	if c := m.Connection; c.ID != 0 {
		b = append(strconv.AppendInt(append(b, `"connection":`...), int64(c.ID), 10), ',')
		b = appendAddress(appendAddress(b, `"client":"`, c.Client), `"server":"`, c.Server)
	}
	b = m.Tree().AppendMembers(b, m.options(o))
	if m.Transport {
		b = append(b, `,"transport":true`...)
	}
	if m.extras != nil && m.extras.Guessed != "" {
		b = dynamic.AppendString(append(b, `,"guessed":`...), m.extras.Guessed)
	}
	if m.extras != nil && m.extras.Note != "" {
		b = dynamic.AppendString(append(b, `,"note":`...), m.extras.Note)
	}
	if m.extras != nil {
		b = m.extras.Change.appendJSON(b, o)
	}
	return append(b, '}')
}

func appendAddress(b []byte, key string, address netip.AddrPort) []byte {
	if !address.IsValid() {
		return b
	}
	return append(address.AppendTo(append(b, key...)), `",`...)
}

// AppendText appends the message as a tree of its fields, below a line that says
// when and where it passed.
func (m *Message) AppendText(b []byte, o dynamic.Options) []byte {
	var place []byte
	if !m.Time.IsZero() {
		place = append(appendTime(place, m.Time, textTime), "  "...)
	}
	if c := m.Connection; c.ID != 0 {
		place = fmt.Appendf(place, "connection %d", c.ID)
		if c.Client.IsValid() && m.From == wire.Client {
			place = fmt.Appendf(place, "  %v > %v", c.Client, c.Server)
		} else if c.Client.IsValid() {
			place = fmt.Appendf(place, "  %v > %v", c.Server, c.Client)
		}
	}
	if place != nil {
		b = append(append(b, o.Faint(string(place))...), '\n')
	}
	b = appendRemark(appendRemark(b, "? guessed: ", m.Extras().Guessed, o), "note: ", m.Extras().Note, o)
	change := m.Extras().Change
	return change.appendBefore(m.Tree().AppendText(change.appendRemark(b, o), m.options(o)), o)
}

func appendRemark(b []byte, label, text string, o dynamic.Options) []byte {
	if text == "" {
		return b
	}
	quoted := strconv.Quote(text) // It may come from a file, and must not steer the terminal.
	return append(append(b, o.Warning(label+quoted[1:len(quoted)-1])...), '\n')
}

// A Printer writes messages as text or as JSON lines. It keeps its first error,
// and is for one goroutine.
type Printer struct {
	w       *bufio.Writer
	json    bool
	options dynamic.Options
	line    []byte
	err     error
}

// NewPrinter returns a Printer, whose output waits for Flush.
func NewPrinter(w io.Writer, json bool, o dynamic.Options) *Printer {
	return &Printer{w: bufio.NewWriterSize(w, 64<<10), json: json, options: o}
}

// Print writes one message.
func (p *Printer) Print(m *Message) {
	switch {
	case p.json:
		p.line = append(m.AppendJSON(p.line[:0], p.options), '\n')
	case p.line == nil:
		p.line = m.AppendText(nil, p.options)
	default:
		p.line = m.AppendText(append(p.line[:0], '\n'), p.options)
	}
	_, p.err = p.w.Write(p.line)
}

// Flush writes what is waiting.
func (p *Printer) Flush() error {
	p.err = p.w.Flush()
	return p.err
}

// Err returns the error after which nothing more is written, or nil.
func (p *Printer) Err() error { return p.err }
