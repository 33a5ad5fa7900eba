package capture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gopacket/gopacket/layers"
)

// The layouts here are those of tcpdump.org's list of link types. gopacket's decoders
// check fields that do not matter to us, and refuse frames that real systems write.

// Link types that gopacket has no name for.
const (
	linkRawMostSystems = 12
	linkRawOpenBSD     = 14
	linkPktapMacOS     = 149
	linkNFLog          = 239
	linkPktap          = 258
)

// The EtherTypes that may lead to an IP packet.
const (
	etherMaxLength     = 1500 // Up to here the field is a length, and an LLC header follows.
	etherIPv4          = 0x0800
	etherBridged       = 0x6558 // Within GRE, a whole Ethernet frame.
	etherVLAN          = 0x8100
	etherIPv6          = 0x86dd
	etherPPP           = 0x880b
	etherMPLS          = 0x8847
	etherMPLSMulticast = 0x8848
	etherPPPoE         = 0x8864
	etherQinQ          = 0x88a8
	etherOldQinQ       = 0x9100
	etherOlderQinQ     = 0x9200
)

// housekeeping lists the EtherTypes that never carry IP. They are a network's own
// chatter, so passing over them loses nothing: ARP, wake-on-LAN, AppleTalk, RARP, IPX, flow
// control, link aggregation, PPPoE discovery, 802.1X, the loop detection of switches,
// LLDP, LLTD, powerline adapters, clock sync, and the control frames of mesh Wi-Fi.
var housekeeping = []uint16{
	0x0806, 0x0842, 0x6002, 0x8035, 0x809b, 0x80f3, 0x8137, 0x8808, 0x8809, 0x8863, 0x886c, 0x887b, 0x888e,
	0x8899, 0x88cc, 0x88d9, 0x88e1, 0x88f7, 0x8902, 0x890d, 0x8912, 0x893a, 0x9000,
}

var be = binary.BigEndian

func (u *unpacker) link(kind layers.LinkType, data []byte) *packet {
	switch kind {
	case layers.LinkTypeEthernet:
		return u.ethernet(data)
	case layers.LinkTypeLinuxSLL:
		return u.typed(data, 14, 16)
	case layers.LinkTypeLinuxSLL2:
		return u.typed(data, 0, 20)
	case layers.LinkTypeC_HDLC:
		return u.typed(data, 2, 4)
	case layers.LinkTypeNull, layers.LinkTypeLoop: // Each system has its own number for IPv6, so the packet is asked.
		return u.ip(after(data, 4))
	case layers.LinkTypeRaw, layers.LinkTypeIPv4, layers.LinkTypeIPv6, linkRawMostSystems, linkRawOpenBSD:
		return u.ip(data)
	case layers.LinkTypePPP, layers.LinkTypePPP_HDLC:
		return u.ppp(data)
	case layers.LinkTypePPPEthernet:
		return u.etherType(etherPPPoE, data)
	case linkNFLog:
		return u.ip(nflogPayload(data))
	case linkPktap, linkPktapMacOS:
		return u.pktap(data)
	}
	return u.unreadable(fmt.Sprintf(`the link type is %d; capture on an Ethernet or loopback interface, or on "any"`, int(kind)))
}

// after returns what follows a header, or nothing if that is cut.
func after(data []byte, size int) []byte { return data[min(size, len(data)):] }

func (u *unpacker) ethernet(data []byte) *packet { return u.typed(data, 12, 14) }

// typed takes off a header of a fixed size that has an EtherType at an offset.
func (u *unpacker) typed(data []byte, at, size int) *packet {
	if len(data) < size {
		return u.unreadable(whyDamaged)
	}
	return u.etherType(be.Uint16(data[at:]), data[size:])
}

func (u *unpacker) etherType(kind uint16, data []byte) *packet {
	if u.tooDeep() {
		return u.unreadable(whyDamaged)
	}
	switch kind {
	case etherIPv4, etherIPv6:
		return u.ip(data)
	case etherVLAN, etherQinQ, etherOldQinQ, etherOlderQinQ:
		return u.typed(data, 2, 4)
	case etherBridged:
		return u.ethernet(data)
	case etherPPP:
		return u.ppp(data)
	case etherPPPoE:
		return u.ppp(after(data, 6))
	case etherMPLS, etherMPLSMulticast:
		for len(data) >= 4 && data[2]&1 == 0 { // That bit marks the last label.
			data = data[4:]
		}
		return u.ip(after(data, 4))
	}
	const snapHeader = "\xaa\xaa\x03\x00\x00\x00" // An LLC header that has an EtherType after it.
	switch {
	case kind <= etherMaxLength && bytes.HasPrefix(data, []byte(snapHeader)):
		return u.typed(data, 6, 8)
	case kind <= etherMaxLength, slices.Contains(housekeeping, kind):
		return u.other()
	}
	return u.unreadable(fmt.Sprintf("the EtherType %#04x is not known; capture where that wrapping is off", kind))
}

// ppp allows for a link that has agreed to leave out the address and half of the protocol.
func (u *unpacker) ppp(data []byte) *packet {
	const pppIPv4, pppIPv6, firstControl = 0x21, 0x57, 0x8000
	data = bytes.TrimPrefix(data, []byte{0xff, 0x03})
	if len(data) < 2 {
		return u.unreadable(whyDamaged)
	}
	protocol, payload := be.Uint16(data), data[2:]
	if data[0]&1 != 0 {
		protocol, payload = uint16(data[0]), data[1:]
	}
	switch {
	case protocol == pppIPv4 || protocol == pppIPv6:
		return u.ip(payload)
	case protocol >= firstControl:
		return u.other()
	}
	return u.unreadable(fmt.Sprintf("the PPP protocol %#04x is not known; capture on the PPP interface itself", protocol))
}

// nflogPayload finds the packet among netfilter's attributes. Those are in the byte
// order of the capturing machine, which shows in their types being small.
func nflogPayload(data []byte) []byte {
	const attributePayload = 9
	data = after(data, 4)
	for len(data) >= 4 {
		var order binary.ByteOrder = binary.LittleEndian
		if data[2] == 0 {
			order = be
		}
		size := order.Uint16(data)
		if order.Uint16(data[2:]) == attributePayload {
			return data[4:]
		}
		data = after(data, int(padded(max(uint32(size), 4))))
	}
	return nil
}

// pktap takes off the header that macOS puts before the frames of "any" interface.
func (u *unpacker) pktap(data []byte) *packet {
	if len(data) < 12 || u.tooDeep() {
		return u.unreadable(whyDamaged)
	}
	size, kind := binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[8:])
	return u.link(layers.LinkType(kind), after(data, int(min(size, maxRecord))))
}
