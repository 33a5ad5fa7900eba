package capture

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/retrowire/retrowire/internal/traffic"
)

// InterfacePrefix and a protocol's name are what a recording calls an interface
// whose traffic is all in that protocol.
const InterfacePrefix = "retrowire:"

// A link is the interface on which a packet was captured.
type link struct {
	kind     layers.LinkType
	protocol string // if it is a recording's
}

func readPcap(r *bufio.Reader, o Options, h *traffic.Handler) error {
	file, err := pcapgo.NewReader(r)
	if err != nil {
		return damagedHeader(err)
	}
	return readPackets(file, func(int) link { return link{kind: file.LinkType()} }, o, h)
}

func readPcapng(r *bufio.Reader, o Options, h *traffic.Handler) error {
	file, err := pcapgo.NewNgReader(r, pcapgo.NgReaderOptions{WantMixedLinkType: true})
	if err != nil {
		return damagedHeader(err)
	}
	return readPackets(file, func(index int) link {
		described, _ := file.Interface(index) // the packet's index has been checked
		if name, recorded := strings.CutPrefix(described.Name, InterfacePrefix); recorded {
			return link{described.LinkType, name}
		}
		return link{kind: described.LinkType}
	}, o, h)
}

func damagedHeader(err error) error {
	return fmt.Errorf("the capture's header cannot be read: %w", err)
}

func readPackets(file gopacket.ZeroCopyPacketDataSource, linkOf func(index int) link, o Options, h *traffic.Handler) error {
	unpacker, table := newUnpacker(), newTable(o, h)
	for number := 1; ; number++ {
		frame, info, err := file.ZeroCopyReadPacketData()
		if err == nil {
			link := linkOf(info.InterfaceIndex)
			if p := unpacker.unpack(link.kind, frame, info.Timestamp); p != nil {
				table.add(p, link.protocol)
			}
			continue
		}
		table.close()
		unpacker.report(h)
		switch ended := errors.Is(err, io.EOF); {
		case ended && info.CaptureLength == 0:
		case ended, errors.Is(err, io.ErrUnexpectedEOF):
			h.Lost("the capture ends in the middle of packet %d", number)
		default:
			return fmt.Errorf("packet %d and all after it cannot be read: %w", number, err)
		}
		return table.report(unpacker.foreign)
	}
}
