// Package capturetest makes up captures. It is for tests and benchmarks.
package capturetest

import (
	"io"
	"net/netip"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/retrowire/retrowire/wire"
)

// A Packet is a whole IP packet.
type Packet []byte

// A Conn makes the packets of one connection.
type Conn struct {
	ends [2]netip.AddrPort
	next [2]uint32
}

// NewConn returns a connection whose client's sequence numbers soon wrap around.
func NewConn(client, server string) *Conn {
	ends := [2]netip.AddrPort{netip.MustParseAddrPort(client), netip.MustParseAddrPort(server)}
	return &Conn{ends, [2]uint32{1<<32 - 9, 7000}}
}

// Open returns TCP's handshake.
func (c *Conn) Open() []Packet {
	return []Packet{
		c.segment(wire.Client, layers.TCP{SYN: true}, nil),
		c.segment(wire.Server, layers.TCP{SYN: true, ACK: true}, nil),
		c.Send(wire.Client, nil),
	}
}

// Send returns the next TCP segment.
func (c *Conn) Send(from wire.Side, data []byte) Packet {
	return c.segment(from, layers.TCP{ACK: true}, data)
}

// Close returns the segments that end a TCP connection.
func (c *Conn) Close() []Packet {
	fin := layers.TCP{FIN: true, ACK: true}
	return []Packet{c.segment(wire.Client, fin, nil), c.segment(wire.Server, fin, nil), c.Send(wire.Client, nil)}
}

func (c *Conn) segment(from wire.Side, tcp layers.TCP, data []byte) Packet {
	i := from - wire.Client
	tcp.SrcPort, tcp.DstPort, tcp.Window = layers.TCPPort(c.ends[i].Port()), layers.TCPPort(c.ends[1-i].Port()), 0xffff
	tcp.Seq = c.next[i]
	if tcp.ACK {
		tcp.Ack = c.next[1-i]
	}
	c.next[i] += uint32(len(data))
	if tcp.SYN || tcp.FIN {
		c.next[i]++
	}
	return c.packet(from, layers.IPProtocolTCP, &tcp, data)
}

// Datagram returns a UDP packet.
func (c *Conn) Datagram(from wire.Side, data []byte) Packet {
	i := from - wire.Client
	udp := &layers.UDP{SrcPort: layers.UDPPort(c.ends[i].Port()), DstPort: layers.UDPPort(c.ends[1-i].Port())}
	return c.packet(from, layers.IPProtocolUDP, udp, data)
}

func (c *Conn) packet(from wire.Side, protocol layers.IPProtocol, transport gopacket.SerializableLayer, data []byte) Packet {
	source, destination := c.ends[from-wire.Client].Addr(), c.ends[from.Peer()-wire.Client].Addr()
	var ip gopacket.SerializableLayer = &layers.IPv4{
		Version: 4, TTL: 64, Protocol: protocol, SrcIP: source.AsSlice(), DstIP: destination.AsSlice(),
	}
	if source.Is6() {
		ip = &layers.IPv6{Version: 6, HopLimit: 64, NextHeader: protocol, SrcIP: source.AsSlice(), DstIP: destination.AsSlice()}
	}
	return Serialize(ip, transport, gopacket.Payload(data))
}

// Serialize puts layers together, with their lengths and without checksums.
func Serialize(stack ...gopacket.SerializableLayer) Packet {
	buffer := gopacket.NewSerializeBuffer()
	if err := gopacket.SerializeLayers(buffer, gopacket.SerializeOptions{FixLengths: true}, stack...); err != nil {
		panic(err)
	}
	return buffer.Bytes()
}

// A Writer writes a pcap file, with a millisecond between packets.
type Writer struct {
	// Header is the link's, before each packet.
	Header []byte
	// Snap, if not zero, is the snap length.
	Snap int

	file *pcapgo.Writer
	now  time.Time
}

// NewWriter starts a file. Errors are left for w to keep.
func NewWriter(w io.Writer, link layers.LinkType) *Writer {
	file := pcapgo.NewWriter(w)
	_ = file.WriteFileHeader(1<<18, link)
	return &Writer{file: file, now: time.Date(2020, time.March, 4, 5, 6, 7, 0, time.UTC)}
}

// Write adds packets to the file.
func (w *Writer) Write(packets ...Packet) {
	for _, p := range packets {
		frame := append(w.Header[:len(w.Header):len(w.Header)], p...)
		w.now = w.now.Add(time.Millisecond)
		info := gopacket.CaptureInfo{Timestamp: w.now, Length: len(frame), CaptureLength: len(frame)}
		if w.Snap > 0 {
			info.CaptureLength = min(len(frame), w.Snap)
		}
		_ = w.file.WritePacket(info, frame[:info.CaptureLength])
	}
}
