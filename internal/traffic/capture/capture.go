// Package capture reads recorded traffic: pcap and pcapng files, the packet logs of
// other programs, and the JSON lines that decode prints. All are read as they come,
// in bounded memory, but for a zip, whose index is at its end.
package capture

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/traffic"
)

// Options say what to look for.
type Options struct {
	// Protocols are those that the traffic may be in.
	Protocols []*traffic.Protocol
	// Chosen says that the user has named the protocols.
	Chosen bool
	// Ports, if any, are the servers' ports. Connections to others are passed over,
	// unless the client was redirected there.
	Ports []uint16
}

// names lists the protocols for an error.
func (o Options) names() string {
	var names []string
	for _, p := range o.Protocols {
		names = append(names, p.Name())
	}
	return strings.Join(names, " or ")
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

// Open tells the format of r, which may be compressed with gzip or Zstandard.
func Open(r io.Reader) (*Input, error) { return open(r, readZip) }

// Unknown returns the input's text if it is in none of the formats, and else nil.
func (in *Input) Unknown() io.Reader {
	if in.read != nil {
		return nil
	}
	return in.r
}

// FormatError returns the error for an input that is in none of the formats. It looks at
// the first bytes, so it is called before those are read.
func (in *Input) FormatError() error {
	const text = "it is not a pcap or pcapng capture, a packet log or JSON lines"
	if start, _ := in.r.Peek(in.r.Buffered()); bytes.IndexByte(start, 0) >= 0 {
		return errors.New(text + " (if it is another kind of capture, " + convert + ")")
	}
	return errors.New(text)
}

// Read gives h the input's messages, and a notice of all that cannot be read. Even
// after an error, h has had all that came before it.
func (in *Input) Read(o Options, h *traffic.Handler) error {
	if in.read == nil {
		return in.FormatError()
	}
	o.Protocols = traffic.Latest(o.Protocols)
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
