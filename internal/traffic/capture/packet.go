package capture

import (
	"maps"
	"math/bits"
	"net/netip"
	"slices"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/traffic"
)

// A packet is a TCP segment or a UDP datagram.
type packet struct {
	time     time.Time
	from, to netip.AddrPort
	tcp      *layers.TCP // nil for UDP
	payload  []byte
	cut      int // how many more bytes it had before the snap length
}

// An unpacker takes the layers off frames. Its packet is valid until the next.
type unpacker struct {
	frame  frame
	layers int // that have been taken off the frame
	tcp    layers.TCP
	packet packet

	fragments defragmenter
	others    int            // frames that are known to hold neither TCP nor UDP
	failures  map[string]int // frames that could not be unwrapped, by the reason
}

func newUnpacker() *unpacker { return &unpacker{failures: map[string]int{}} }

// unpack returns nil if the frame does not end a TCP or UDP packet.
func (u *unpacker) unpack(f frame) *packet {
	u.frame, u.layers = f, 0
	return u.link(f.link, f.data)
}

func (u *unpacker) other() *packet {
	u.others++
	return nil
}

const whyDamaged = "the headers are damaged, or cut off by the snap length"

func (u *unpacker) unreadable(why string) *packet {
	const maxReasons = 8
	if len(u.failures) >= maxReasons && u.failures[why] == 0 {
		why = "there are further reasons"
	}
	u.failures[why]++
	return nil
}

// tooDeep counts a layer, and reports whether there are more than any network stacks.
func (u *unpacker) tooDeep() bool {
	const maxLayers = 32
	u.layers++
	return u.layers > maxLayers
}

// An ipPayload is what follows an IP header.
type ipPayload struct {
	from, to netip.Addr
	protocol layers.IPProtocol
	data     []byte
	cut      int
}

// limit drops the link's padding. A size of 0 is what offloading leaves for the
// network card to fill in, and stands for all of the frame.
func (u *unpacker) limit(data []byte, size int) (limited []byte, cut int) {
	if size == 0 {
		return data, u.frame.cut
	}
	return data[:min(size, len(data))], max(size-len(data), 0)
}

func (u *unpacker) ip(data []byte) *packet {
	const ipv4Header, ipv6Header = 20, 40
	switch {
	case u.tooDeep():
	case len(data) >= ipv4Header && data[0]>>4 == 4:
		p := ipPayload{from: address(data[12:16]), to: address(data[16:20]), protocol: layers.IPProtocol(data[9])}
		header, id, place := int(data[0]&0xf)*4, be.Uint16(data[4:]), be.Uint16(data[6:])
		p.data, p.cut = u.limit(data, int(be.Uint16(data[2:])))
		if header < ipv4Header || header > len(p.data) {
			break
		}
		p.data = p.data[header:]
		return u.fragment(p, fragment{id: uint32(id), offset: int(place&0x1fff) * 8, more: place&0x2000 != 0})
	case len(data) >= ipv6Header && data[0]>>4 == 6:
		p := ipPayload{from: address(data[8:24]), to: address(data[24:40]), protocol: layers.IPProtocol(data[6])}
		p.data, p.cut = u.limit(data[ipv6Header:], int(be.Uint16(data[4:])))
		return u.payload(p)
	}
	return u.unreadable(whyDamaged)
}

func address(b []byte) netip.Addr {
	a, _ := netip.AddrFromSlice(b)
	return a
}

// fragment goes on with a payload once it is whole, as most are from the start.
func (u *unpacker) fragment(p ipPayload, f fragment) *packet {
	if f.more || f.offset != 0 {
		p.data, p.cut = u.fragments.add(u.frame.time, p, f), 0
		if p.data == nil {
			return nil
		}
	}
	return u.payload(p)
}

// payload takes off extension headers and tunnels.
func (u *unpacker) payload(p ipPayload) *packet {
	const extensionSize = 8 // the least that one has
	switch p.protocol {
	case layers.IPProtocolTCP:
		return u.segment(p)
	case layers.IPProtocolUDP:
		return u.datagram(p)
	case layers.IPProtocolIPv4, layers.IPProtocolIPv6:
		return u.ip(p.data)
	case layers.IPProtocolGRE:
		return u.gre(p.data)
	case layers.IPProtocolIPv6HopByHop, layers.IPProtocolIPv6Routing, layers.IPProtocolIPv6Destination,
		layers.IPProtocolIPv6Fragment, layers.IPProtocolAH:
		if len(p.data) < extensionSize || u.tooDeep() {
			return u.unreadable(whyDamaged)
		}
		return u.extension(p)
	}
	return u.other()
}

func (u *unpacker) extension(p ipPayload) *packet {
	kind, header := p.protocol, p.data
	p.protocol = layers.IPProtocol(header[0])
	switch kind {
	case layers.IPProtocolIPv6Fragment:
		p.data = header[8:]
		place := be.Uint16(header[2:])
		return u.fragment(p, fragment{id: be.Uint32(header[4:]), offset: int(place &^ 7), more: place&1 != 0})
	case layers.IPProtocolAH:
		p.data = after(header, (int(header[1])+2)*4)
	default:
		p.data = after(header, (int(header[1])+1)*8)
	}
	return u.payload(p)
}

// gre takes off a header that has four more bytes for each of its checksum, key and
// sequence number, and in PPTP's form for its acknowledgment.
func (u *unpacker) gre(data []byte) *packet {
	const optionalFields = 0xb080
	if len(data) < 4 {
		return u.unreadable(whyDamaged)
	}
	size := 4 + 4*bits.OnesCount16(be.Uint16(data)&optionalFields)
	if len(data) == size {
		return u.other()
	}
	return u.typed(data, 2, size)
}

func (u *unpacker) segment(p ipPayload) *packet {
	const minHeader = 20
	if len(p.data) < minHeader || int(p.data[12]>>4)*4 < minHeader {
		return u.unreadable(whyDamaged)
	}
	_ = u.tcp.DecodeFromBytes(p.data, gopacket.NilDecodeFeedback) // Only the options can fail, and they are of no use.
	header := int(u.tcp.DataOffset) * 4
	cutOptions := max(header-len(p.data), 0)
	return u.finish(p, &u.tcp, after(p.data, header), max(p.cut-cutOptions, 0))
}

func (u *unpacker) datagram(p ipPayload) *packet {
	const header, vxlanPort, vxlanHeader, vxlanFlags = 8, 4789, 8, 0x08
	if len(p.data) < header {
		return u.unreadable(whyDamaged)
	}
	payload := p.data[header:]
	if size := int(be.Uint16(p.data[4:])); size >= header && size < len(p.data) {
		payload = p.data[header:size]
	}
	if be.Uint16(p.data[2:]) == vxlanPort && len(payload) > vxlanHeader && payload[0] == vxlanFlags {
		return u.ethernet(payload[vxlanHeader:])
	}
	return u.finish(p, nil, payload, p.cut)
}

// finish reads the ports, with which both TCP's and UDP's headers start.
func (u *unpacker) finish(p ipPayload, tcp *layers.TCP, payload []byte, cut int) *packet {
	u.packet = packet{
		time: u.frame.time, tcp: tcp, payload: payload, cut: cut,
		from: netip.AddrPortFrom(p.from, be.Uint16(p.data)), to: netip.AddrPortFrom(p.to, be.Uint16(p.data[2:])),
	}
	return &u.packet
}

// report says what could not be unpacked. Whether it was a game's is not known.
func (u *unpacker) report(h *traffic.Handler) {
	if n := u.fragments.unfinished(); n > 0 {
		h.Note("%s could not be put together: fragments are missing or cut", plural.Of(n, "IP packet"))
	}
	for _, why := range slices.Sorted(maps.Keys(u.failures)) {
		h.Lost("%s cannot be unwrapped: %s", plural.Of(u.failures[why], "packet"), why)
	}
}
