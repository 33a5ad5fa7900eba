package capture

import (
	"bytes"
	"maps"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/ip4defrag"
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
	links     map[gopacket.LayerType]gopacket.DecodingLayer
	ip4       layers.IPv4
	ip6       layers.IPv6
	extension layers.IPv6ExtensionSkipper
	tcp       layers.TCP
	udp       layers.UDP
	packet    packet

	fragments     *ip4defrag.IPv4Defragmenter
	joined        map[datagramID]joinedDatagram
	fragmentBytes int // taken since the last sweep
	swept         time.Time
	unjoined      int
	foreign       int // frames with neither TCP nor UDP
	unknownLinks  map[layers.LinkType]bool
}

func newUnpacker() *unpacker {
	return &unpacker{
		links: map[gopacket.LayerType]gopacket.DecodingLayer{
			layers.LayerTypeEthernet:  new(layers.Ethernet),
			layers.LayerTypeDot1Q:     new(layers.Dot1Q),
			layers.LayerTypeLinuxSLL:  new(layers.LinuxSLL),
			layers.LayerTypeLinuxSLL2: new(layers.LinuxSLL2),
		},
		fragments:    ip4defrag.NewIPv4Defragmenter(),
		joined:       map[datagramID]joinedDatagram{},
		unknownLinks: map[layers.LinkType]bool{},
	}
}

// Raw IP has these numbers too, in files from some systems.
const linkTypeRawMost, linkTypeRawOpenBSD = 12, 14

// unpack returns nil if the frame does not end a TCP or UDP packet.
func (u *unpacker) unpack(kind layers.LinkType, frame []byte, at time.Time) *packet {
	u.packet.time = at
	p := u.link(kind, frame)
	if p == nil {
		u.foreign++
	}
	return p
}

func (u *unpacker) link(kind layers.LinkType, frame []byte) *packet {
	var next gopacket.LayerType
	switch kind {
	case layers.LinkTypeEthernet:
		next = layers.LayerTypeEthernet
	case layers.LinkTypeLinuxSLL:
		next = layers.LayerTypeLinuxSLL
	case layers.LinkTypeLinuxSLL2:
		next = layers.LayerTypeLinuxSLL2
	case layers.LinkTypeNull, layers.LinkTypeLoop: // each system numbers IPv6 differently, so the packet is asked
		var loopback layers.Loopback
		_ = loopback.DecodeFromBytes(frame, gopacket.NilDecodeFeedback) // a failure leaves no payload
		return u.ip(loopback.Payload)
	case layers.LinkTypeRaw, layers.LinkTypeIPv4, layers.LinkTypeIPv6, linkTypeRawMost, linkTypeRawOpenBSD:
		return u.ip(frame)
	default:
		u.unknownLinks[kind] = true
		return nil
	}
	for next != layers.LayerTypeIPv4 && next != layers.LayerTypeIPv6 {
		layer := u.links[next]
		if layer == nil || layer.DecodeFromBytes(frame, gopacket.NilDecodeFeedback) != nil {
			return nil
		}
		next, frame = layer.NextLayerType(), layer.LayerPayload()
	}
	return u.ip(frame)
}

func (u *unpacker) ip(data []byte) *packet {
	switch {
	case len(data) == 0:
	case data[0]>>4 == 4 && u.ip4.DecodeFromBytes(data, gopacket.NilDecodeFeedback) == nil:
		ip := &u.ip4
		if ip.Flags&layers.IPv4MoreFragments != 0 || ip.FragOffset != 0 {
			if ip = u.join(data); ip == nil {
				u.foreign-- // it is too soon to say
				return nil
			}
		}
		return u.transport(ip.Protocol, ip.SrcIP, ip.DstIP, ip.Payload, int(ip.Length)-int(ip.IHL)*4-len(ip.Payload))
	case data[0]>>4 == 6 && u.ip6.DecodeFromBytes(data, gopacket.NilDecodeFeedback) == nil:
		ip := &u.ip6
		next, payload := ip.NextHeader, ip.Payload
		if ip.HopByHop != nil {
			next = ip.HopByHop.NextHeader
		}
		for (next == layers.IPProtocolIPv6Destination || next == layers.IPProtocolIPv6Routing) &&
			u.extension.DecodeFromBytes(payload, gopacket.NilDecodeFeedback) == nil {
			next, payload = u.extension.NextHeader, u.extension.Payload
		}
		if next == layers.IPProtocolIPv6Fragment {
			u.unjoined++
		}
		return u.transport(next, ip.SrcIP, ip.DstIP, payload, len(ip.Contents)+int(ip.Length)-len(data))
	}
	return nil
}

// Fragments wait as long as Linux lets them, unless this many bytes have come since.
const fragmentLife, maxFragmentBytes = 30 * time.Second, 8 << 20

// A datagramID is what the fragments of one datagram share.
type datagramID struct {
	flow     gopacket.Flow
	protocol layers.IPProtocol
	id       uint16
}

// A joinedDatagram is remembered because the defragmenter forgets it, and would take
// a late copy of a fragment for the start of another.
type joinedDatagram struct {
	time    time.Time
	payload []byte
}

func (d joinedDatagram) holds(fragment *layers.IPv4) bool {
	start := int(fragment.FragOffset) * 8
	return start < len(d.payload) && bytes.HasPrefix(d.payload[start:], fragment.Payload)
}

func (u *unpacker) join(fragment []byte) *layers.IPv4 {
	const overhead = 256
	now := u.packet.time
	if u.fragmentBytes += len(fragment) + overhead; u.fragmentBytes > maxFragmentBytes || now.Sub(u.swept) > fragmentLife {
		limit := now.Add(-fragmentLife)
		if u.fragmentBytes > maxFragmentBytes {
			limit = u.swept.Add(1)
		}
		u.unjoined += u.fragments.DiscardOlderThan(limit)
		maps.DeleteFunc(u.joined, func(_ datagramID, d joinedDatagram) bool { return d.time.Before(limit) })
		u.fragmentBytes, u.swept = 0, now
	}
	kept := new(layers.IPv4)
	_ = kept.DecodeFromBytes(slices.Clone(fragment), gopacket.NilDecodeFeedback) // it has decoded before
	id := datagramID{kept.NetworkFlow(), kept.Protocol, kept.Id}
	if earlier := u.joined[id]; earlier.holds(kept) && now.Sub(earlier.time) <= fragmentLife {
		return nil
	}
	delete(u.joined, id) // the id is in use again
	whole, err := u.fragments.DefragIPv4WithTimestamp(kept, now)
	if err != nil {
		u.unjoined++
	} else if whole != nil {
		u.joined[id] = joinedDatagram{now, slices.Clone(whole.Payload)}
	}
	return whole
}

func (u *unpacker) transport(protocol layers.IPProtocol, source, destination net.IP, data []byte, cut int) *packet {
	const tcpHeader = 20
	p := &u.packet
	var from, to uint16
	switch p.cut = max(cut, 0); {
	case protocol == layers.IPProtocolUDP && u.udp.DecodeFromBytes(data, gopacket.NilDecodeFeedback) == nil:
		p.tcp, p.payload, from, to = nil, u.udp.Payload, uint16(u.udp.SrcPort), uint16(u.udp.DstPort)
	case protocol == layers.IPProtocolTCP && len(data) >= tcpHeader:
		_ = u.tcp.DecodeFromBytes(data, gopacket.NilDecodeFeedback) // options may be cut or odd, and are of no use
		header := int(u.tcp.DataOffset) * 4
		if header < tcpHeader {
			return nil
		}
		p.cut = max(p.cut-max(header-len(data), 0), 0)
		p.tcp, p.payload, from, to = &u.tcp, data[min(header, len(data)):], uint16(u.tcp.SrcPort), uint16(u.tcp.DstPort)
	default:
		return nil
	}
	p.from, p.to = endpoint(source, from), endpoint(destination, to)
	return p
}

func endpoint(ip net.IP, port uint16) netip.AddrPort {
	address, _ := netip.AddrFromSlice(ip)
	return netip.AddrPortFrom(address, port)
}

// report says what could not be unpacked. Whether it was a game's is not known.
func (u *unpacker) report(h *traffic.Handler) {
	if n := u.unjoined + u.fragments.DiscardOlderThan(u.packet.time.AddDate(1000, 0, 0)); n > 0 {
		h.Note("%s could not be put together: fragments are missing, cut, or of IPv6", plural.Of(n, "IP packet"))
	}
	for _, kind := range slices.Sorted(maps.Keys(u.unknownLinks)) {
		h.Lost("packets of link type %d cannot be read; capture on an Ethernet or loopback interface, or on \"any\"", int(kind))
	}
}
