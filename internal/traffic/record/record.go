// Package record turns what a watcher of the tap sees into a capture file, or into messages.
package record

import (
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"slices"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/retrowire/retrowire/internal/traffic/capture"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/wire"
)

// Write writes what w sees as pcapng, until w is closed or a write fails. The file
// is whole after each batch of events. It calls lost with the number of bytes that
// it was too slow for.
//
// The payloads are the sockets' own. The IP, TCP and UDP headers around them are
// made up, but for the addresses. Each protocol has an interface, named as in
// "retrowire:uo", by which it is known on any port.
func Write(out io.Writer, w *tap.Watcher, lost func(bytes int)) error {
	file, err := pcapgo.NewNgWriterInterface(out, newInterface(application),
		pcapgo.NgWriterOptions{SectionInfo: pcapgo.NgSectionInfo{Application: application}})
	if err != nil {
		return err
	}
	r := recorder{
		file: file, buffer: gopacket.NewSerializeBuffer(),
		interfaces: map[string]int{}, streams: map[tap.Flow]*sequence{},
	}
	for {
		if err := cmp.Or(r.err, file.Flush()); err != nil {
			return err
		}
		events, missed := w.Next()
		if events == nil {
			return nil
		}
		for i := range events {
			if events[i].Message == nil {
				r.record(&events[i])
			}
		}
		if missed > 0 {
			lost(missed)
		}
	}
}

const application = "retrowire"

func newInterface(name string) pcapgo.NgInterface {
	return pcapgo.NgInterface{Name: name, LinkType: layers.LinkTypeRaw, TimestampResolution: 9}
}

// maxSegment leaves room for the headers in an IP packet.
const maxSegment = 32 << 10

type recorder struct {
	file       *pcapgo.NgWriter
	buffer     gopacket.SerializeBuffer
	interfaces map[string]int // by protocol
	streams    map[tap.Flow]*sequence
	err        error
}

// A sequence numbers the bytes of one TCP connection.
type sequence struct {
	// first differs between connections, so that one with the ports of an earlier
	// one is not taken for a repeat.
	first uint32
	next  [2]uint32 // by side
}

func (r *recorder) record(e *tap.Event) {
	if _, known := r.interfaces[e.Flow.Protocol]; !known && r.err == nil {
		r.interfaces[e.Flow.Protocol], r.err = r.file.AddInterface(newInterface(capture.InterfacePrefix + e.Flow.Protocol))
	}
	if e.Flow.UDP {
		from, to := ends(e.Flow, e.From)
		r.write(e, from, to, &layers.UDP{SrcPort: layers.UDPPort(from.Port()), DstPort: layers.UDPPort(to.Port())}, e.Data)
		return
	}
	s := r.streams[e.Flow]
	if s == nil {
		start := uint32(e.Time.UnixMicro())
		s = &sequence{start + 1, [2]uint32{start, start}}
		r.streams[e.Flow] = s
		r.segment(e, s, wire.Client, layers.TCP{SYN: true}, nil)
		r.segment(e, s, wire.Server, layers.TCP{SYN: true, ACK: true}, nil)
		r.segment(e, s, wire.Client, layers.TCP{ACK: true}, nil)
	}
	if e.End {
		delete(r.streams, e.Flow)
		r.segment(e, s, wire.Server, layers.TCP{FIN: true, ACK: true}, nil)
		r.segment(e, s, wire.Client, layers.TCP{FIN: true, ACK: true}, nil)
		r.segment(e, s, wire.Server, layers.TCP{ACK: true}, nil)
		return
	}
	s.next[tap.Index(e.From)] = s.first + uint32(e.Offset)
	for data := range slices.Chunk(e.Data, maxSegment) {
		r.segment(e, s, e.From, layers.TCP{PSH: true, ACK: true}, data)
	}
}

func (r *recorder) segment(e *tap.Event, s *sequence, side wire.Side, tcp layers.TCP, data []byte) {
	from, to := ends(e.Flow, side)
	next := &s.next[tap.Index(side)]
	tcp.SrcPort, tcp.DstPort, tcp.Seq, tcp.Window = layers.TCPPort(from.Port()), layers.TCPPort(to.Port()), *next, 0xffff
	if tcp.ACK {
		tcp.Ack = s.next[tap.Index(side.Peer())]
	}
	if tcp.SYN { // With the widest window, Wireshark never reports it as full.
		tcp.Options = []layers.TCPOption{{OptionType: layers.TCPOptionKindWindowScale, OptionData: []byte{14}}}
	}
	*next += uint32(len(data))
	if tcp.SYN || tcp.FIN {
		*next++
	}
	r.write(e, from, to, &tcp, data)
}

func ends(f tap.Flow, sender wire.Side) (from, to netip.AddrPort) {
	if sender == wire.Client {
		return f.Client, f.Server
	}
	return f.Server, f.Client
}

// A transport is the header of TCP or of UDP.
type transport interface {
	gopacket.SerializableLayer
	SetNetworkLayerForChecksum(gopacket.NetworkLayer) error
}

// A network is the header of IPv4 or of IPv6.
type network interface {
	gopacket.SerializableLayer
	gopacket.NetworkLayer
}

func ipHeader(from, to netip.Addr, carries layers.IPProtocol) network {
	const hops = 64
	if from.Is4() && to.Is4() {
		return &layers.IPv4{
			Version: 4, TTL: hops, Flags: layers.IPv4DontFragment, Protocol: carries,
			SrcIP: from.AsSlice(), DstIP: to.AsSlice(),
		}
	}
	source, destination := from.As16(), to.As16()
	return &layers.IPv6{Version: 6, HopLimit: hops, NextHeader: carries, SrcIP: source[:], DstIP: destination[:]}
}

func (r *recorder) write(e *tap.Event, from, to netip.AddrPort, header transport, data []byte) {
	carries := layers.IPProtocolTCP
	if header.LayerType() == layers.LayerTypeUDP {
		carries = layers.IPProtocolUDP
	}
	ip := ipHeader(from.Addr(), to.Addr(), carries)
	options := gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}
	err := cmp.Or(header.SetNetworkLayerForChecksum(ip),
		gopacket.SerializeLayers(r.buffer, options, ip, header, gopacket.Payload(data)))
	if err != nil {
		r.err = fmt.Errorf("a packet from %v to %v: %w", from, to, err)
		return
	}
	packet := r.buffer.Bytes()
	info := gopacket.CaptureInfo{
		Timestamp: e.Time, InterfaceIndex: r.interfaces[e.Flow.Protocol],
		CaptureLength: len(packet), Length: len(packet),
	}
	r.err = cmp.Or(r.err, r.file.WritePacket(info, packet))
}
