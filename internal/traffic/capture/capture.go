// Package capture reads recorded traffic: pcap and pcapng files, the packet logs of
// other programs, and the JSON lines that decode prints. All are read as they come,
// in bounded memory, but for a zip, whose index is at its end.
package capture

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/traffic"
)

// Options say what to look for.
type Options struct {
	// Protocols are those that the traffic may be in.
	Protocols []*traffic.Protocol
	// Chosen says that the user has named the one protocol that is given.
	Chosen bool
	// Ports, if any, are the servers' ports. Connections to others are passed over,
	// unless the client was redirected there.
	Ports []uint16
}

func (o Options) protocol(name string) *traffic.Protocol {
	if i := slices.IndexFunc(o.Protocols, func(p *traffic.Protocol) bool { return strings.EqualFold(p.Name(), name) }); i >= 0 {
		return o.Protocols[i]
	}
	return nil
}

// logged returns the protocol for a log that only one game has. A user's schema
// may stand in for that game's.
func (o Options) logged(game string) (*traffic.Protocol, error) {
	if p := o.protocol(game); p != nil {
		return p, nil
	} else if o.Chosen && o.Protocols[0].Tracker == nil {
		return o.Protocols[0], nil
	}
	return nil, fmt.Errorf("it is a log of %s; leave out --protocol", game)
}

// An Input is recorded traffic whose format has been told from its first bytes.
type Input struct {
	r    *bufio.Reader
	read format
}

type format func(*bufio.Reader, Options, *traffic.Handler) error

// sniffSize is how far into a text its first packet is looked for.
const sniffSize = 256 << 10

// Open tells the format of r, which may be gzipped.
func Open(r io.Reader) (*Input, error) { return open(r, readZip) }

func open(r io.Reader, zip format) (*Input, error) {
	in := bufio.NewReaderSize(r, sniffSize)
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, fmt.Errorf("its gzip header is damaged: %w", err)
		}
		in = bufio.NewReaderSize(unzipped, sniffSize)
	}
	magic, err := in.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch string(magic) {
	case "\xd4\xc3\xb2\xa1", "\xa1\xb2\xc3\xd4", "\x4d\x3c\xb2\xa1", "\xa1\xb2\x3c\x4d":
		return &Input{in, readPcap}, nil
	case "\n\r\r\n":
		return &Input{in, readPcapng}, nil
	case "PK\x03\x04", "PK\x05\x06":
		return &Input{in, zip}, nil
	}
	return openText(bufio.NewReaderSize(files.Text(in), sniffSize))
}

// A bug report may hold other JSON beside its log, such as a client's settings.
var (
	jsonStart = regexp.MustCompile(`(?m)^\s*(\[\s*)?\{\s*"\w+"\s*:`)
	jsonOurs  = regexp.MustCompile(`"protocol"\s*:`)
)

// openText looks no further than it must, since a pipe may be slow.
func openText(text *bufio.Reader) (*Input, error) {
	for {
		_, err := text.Peek(text.Buffered() + 1)
		start, _ := text.Peek(text.Buffered())
		object, ended := jsonStart.FindIndex(start), errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull)
		ours := object != nil && jsonOurs.Match(start)
		switch {
		case ours && !logHeader.Match(start[:object[0]]):
			return &Input{text, readLines}, nil
		case logHeader.Match(start):
			return &Input{text, readLog}, nil
		case ended && object != nil:
			return &Input{text, readLines}, nil
		case ended:
			return &Input{r: text}, nil
		case err != nil:
			return nil, err
		}
	}
}

// Unknown returns the input's text if it is in none of the formats, and else nil.
func (in *Input) Unknown() io.Reader {
	if in.read != nil {
		return nil
	}
	return in.r
}

// ErrUnknownFormat is the error for input in none of the formats.
var ErrUnknownFormat = errors.New("it is not a pcap or pcapng capture, a packet log or JSON lines")

// Read gives h the input's messages, and a notice of all that cannot be read. Even
// after an error, h has had all that came before it.
func (in *Input) Read(o Options, h *traffic.Handler) error {
	if in.read == nil {
		return ErrUnknownFormat
	}
	return in.read(in.r, o, h)
}

// Read is [Open] and [Input.Read].
func Read(r io.Reader, o Options, h *traffic.Handler) error {
	in, err := Open(r)
	if err != nil {
		return err
	}
	return in.Read(o, h)
}
