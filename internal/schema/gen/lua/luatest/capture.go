package luatest

import (
	"bytes"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/retrowire/retrowire/wire"
)

// A Packet is the payload of one TCP segment or UDP datagram.
type Packet struct {
	From wire.Side
	Data []byte
}

// A Connection is what one client and the server on Port send each other.
type Connection struct {
	Port    int
	Packets []Packet
}

// Capture writes a file with a frame for each packet, and returns its path.
func Capture(t testing.TB, transport string, connections ...Connection) string {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	var file bytes.Buffer
	w := pcapgo.NewWriter(&file)
	check(w.WriteFileHeader(1<<16, layers.LinkTypeRaw))
	for i, c := range connections {
		hosts := map[wire.Side]net.IP{wire.Client: {10, byte(i >> 16), byte(i >> 8), byte(i)},
			wire.Server: {192, 0, 2, 1}}
		ports := map[wire.Side]uint16{wire.Client: 50000, wire.Server: uint16(c.Port)}
		sent := map[wire.Side]uint32{}
		for _, p := range c.Packets {
			from, to := p.From, p.From.Peer()
			ip := &layers.IPv4{Version: 4, TTL: 64, Protocol: layers.IPProtocolUDP,
				SrcIP: hosts[from], DstIP: hosts[to]}
			var header gopacket.SerializableLayer = &layers.UDP{SrcPort: layers.UDPPort(ports[from]),
				DstPort: layers.UDPPort(ports[to])}
			if transport == "tcp" {
				ip.Protocol = layers.IPProtocolTCP
				header = &layers.TCP{
					SrcPort: layers.TCPPort(ports[from]), DstPort: layers.TCPPort(ports[to]),
					Seq: 1 + sent[from], Ack: 1 + sent[to], ACK: true, Window: 1<<16 - 1,
				}
			}
			sent[from] += uint32(len(p.Data))
			frame := gopacket.NewSerializeBuffer()
			check(gopacket.SerializeLayers(frame, gopacket.SerializeOptions{FixLengths: true}, ip, header, gopacket.Payload(p.Data)))
			size := len(frame.Bytes())
			check(w.WritePacket(gopacket.CaptureInfo{Timestamp: time.Unix(int64(i), 0), Length: size, CaptureLength: size}, frame.Bytes()))
		}
	}
	path := filepath.Join(t.TempDir(), "capture.pcap")
	check(os.WriteFile(path, file.Bytes(), 0o600))
	return path
}
