package capture_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket/layers"
	"github.com/klauspost/compress/zstd"

	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/capture"
	"github.com/retrowire/retrowire/internal/traffic/capture/capturetest"
)

func ipv6Conn() *capturetest.Conn {
	return capturetest.NewConn("[2001:db8::1]:50000", "[2001:db8::2]:4000")
}

// linked returns a capture of a greeting, with a link's header before each packet.
func linked(link layers.LinkType, header string, all packets) []byte {
	var file bytes.Buffer
	w := capturetest.NewWriter(&file, link)
	w.Header = unhex(header)
	w.Write(all...)
	return file.Bytes()
}

func mapped(all packets, change func(capturetest.Packet) capturetest.Packet) (changed packets) {
	for _, p := range all {
		changed = append(changed, change(p))
	}
	return changed
}

const macs = "020000000001 020000000002"

func TestLinks(t *testing.T) {
	const tunnel = "45000000 00000000 40 %s 0000 0a000001 0a000002" // with the length that offloading leaves
	for name, c := range map[string]struct {
		link   layers.LinkType
		header string
		v6     bool
	}{
		"Ethernet":                      {1, macs + "0800", false},
		"Ethernet, IPv6":                {1, macs + "86dd", true},
		"two VLAN tags":                 {1, macs + "88a8 0005 8100 0006 0800", false},
		"older VLAN tags":               {1, macs + "9100 0005 9200 0006 0800", false},
		"LLC":                           {1, macs + "0100 aaaa03 000000 0800", false},
		"PPPoE":                         {1, macs + "8864 1100 0001 0100 0021", false},
		"PPPoE in a VLAN, IPv6":         {1, macs + "8100 0007 8864 1100 0001 0100 0057", true},
		"MPLS":                          {1, macs + "8847 00010040 00020140", false},
		"cooked":                        {113, "0000 0304 0006 0000000000000000 0800", false},
		"cooked, with a long address":   {113, "0000 0301 0010 20010db800000000 0800", false},
		"cooked, with a VLAN tag":       {113, "0000 0001 0006 0000000000000000 8100 0005 0800", false},
		"cooked 2":                      {276, "86dd 0000 00000001 0304 00 06 0000000000000000", true},
		"cooked 2, with a long address": {276, "0800 0000 00000001 0301 00 10 0000000000000000", false},
		"loopback":                      {0, "02000000", false},
		"loopback, Windows' IPv6":       {0, "18000000", true},
		"loopback, big-endian":          {0, "0000001e", true},
		"OpenBSD's loopback":            {108, "00000002", false},
		"raw":                           {101, "", true},
		"raw, by its older number":      {12, "", false},
		"IPv4":                          {228, "", false},
		"IPv6":                          {229, "", true},
		"PPP":                           {9, "ff03 0021", false},
		"PPP, compressed":               {9, "21", false},
		"NFLOG":                         {239, "02000000 0500 0a00 00000000 0001 0900", false},
		"PKTAP":                         {258, "10000000 01000000 00000000 00000000 02000000", false},
		"IPv6 in IPv4":                  {101, fmt.Sprintf(tunnel, "29"), true},
		"GRE with a key":                {101, fmt.Sprintf(tunnel, "2f") + "2000 0800 00000001", false},
		"VXLAN":                         {101, fmt.Sprintf(tunnel, "11") + "c000 12b5 0000 0000 08000000 00000100" + macs + "0800", false},
	} {
		connection := conn(4000)
		if c.v6 {
			connection = ipv6Conn()
		}
		padded := mapped(greet(connection), func(p capturetest.Packet) capturetest.Packet { return append(p, 0, 0, 0, 0) })
		t.Run(name, func(t *testing.T) { read(t, linked(c.link, c.header, padded)).expect(greeting) })
	}
}

func TestLengthsThatOffloadingLeavesZero(t *testing.T) {
	for at, c := range map[int]*capturetest.Conn{2: conn(4000), 4: ipv6Conn()} {
		read(t, pcap(mapped(greet(c), func(p capturetest.Packet) capturetest.Packet {
			clear(p[at : at+2])
			return p
		}))).expect(greeting)
	}
}

func TestIPv6Fragments(t *testing.T) {
	all := greet(ipv6Conn())
	header, payload := all[3][:40], all[3][40:]
	part := func(place string, data []byte) capturetest.Packet {
		p := slices.Concat(header, unhex("0600"+place+"00000009"), data)
		p[5], p[6] = byte(8+len(data)), byte(layers.IPProtocolIPv6Fragment)
		return p
	}
	read(t, pcap(all[:3], packets{part("0018", payload[24:]), part("0001", payload[:24])}, all[4:])).expect(greeting)
}

func TestFramesThatCannotBeUnwrappedCountAsLost(t *testing.T) {
	game := mapped(greet(conn(4000)), func(p capturetest.Packet) capturetest.Packet { return append(unhex("0800"), p...) })
	for frame, want := range map[string]string{
		"88e5 0000 00000001":              "1 packet cannot be unwrapped: the EtherType 0x88e5",
		"8864 1100 0001 0004 00fd 0000":   "PPP protocol 0x00fd",
		"0800 4500":                       "headers are damaged",
		strings.Repeat("8100 0001", 5000): "headers are damaged",
	} {
		if r := read(t, linked(1, macs, append(game, unhex(frame)))).expect(greeting, want); !r.lost {
			t.Errorf("%.20s does not count as lost", frame)
		}
	}
	const arp, spanningTree, pppEcho = "0806 0001", "0026 424203", "8864 1100 0001 0004 c021 0900"
	if r := read(t, linked(1, macs, append(game, unhex(arp), unhex(spanningTree), unhex(pppEcho)))).expect(greeting,
		"3 packets of other"); r.lost {
		t.Error("a network's own chatter counts as lost")
	}
	contains(t, read(t, linked(layers.LinkTypeIEEE802_11, "", game)).notices, "link type is 105")
}

// An ngWriter makes pcapng files that gopacket's writer does not.
type ngWriter struct {
	order binary.ByteOrder
	bytes.Buffer
}

func (w *ngWriter) block(kind uint32, fields ...any) {
	var body bytes.Buffer
	for _, field := range fields {
		_ = binary.Write(&body, w.order, field)
	}
	body.Write(make([]byte, -body.Len()&3))
	size := uint32(body.Len() + 12)
	for _, field := range []any{kind, size, body.Bytes(), size} {
		_ = binary.Write(w, w.order, field)
	}
}

func (w *ngWriter) section(minor uint16, options ...any) {
	w.block(0x0a0d0d0a, uint32(0x1a2b3c4d), uint16(1), minor, int64(-1))
	w.block(1, append([]any{uint16(layers.LinkTypeRaw), uint16(0), uint32(0)}, options...)...)
}

func (w *ngWriter) packets(index uint32, ticks uint64, all packets) {
	for _, p := range all {
		w.block(6, index, uint32(ticks>>32), uint32(ticks), uint32(len(p)), uint32(len(p)), []byte(p))
	}
}

func TestPcapngTimeResolutions(t *testing.T) {
	for _, c := range []struct {
		resolution byte
		ticks      uint64
		want       time.Duration
	}{
		{0, 7, 7 * time.Second},
		{3, 7500, 7500 * time.Millisecond},
		{12, 7_500_000_000_000, 7500 * time.Millisecond},
		{0x80, 7, 7 * time.Second},
		{0x80 | 20, 15 << 19, 7500 * time.Millisecond},
		{0x80 | 40, 15 << 39, 7500 * time.Millisecond},
	} {
		w := ngWriter{order: binary.BigEndian}
		w.section(0, []uint16{9, 1}, [4]byte{c.resolution}, []uint16{14, 8}, int64(1000))
		w.packets(0, c.ticks, greet(conn(4000)))
		if got := read(t, w.Bytes()).expect(greeting).messages[0].Time; !got.Equal(time.Unix(1000, 0).Add(c.want)) {
			t.Errorf("resolution %#x: got %v", c.resolution, got)
		}
	}
}

func TestPcapngGoesOnAfterOddBlocks(t *testing.T) {
	all := greet(conn(4000))
	w := ngWriter{order: binary.LittleEndian}
	w.section(2)
	w.packets(0, 1, all[:2])
	w.block(0x40000bad, uint32(1))
	w.packets(7, 1, all[:1])
	w.order = binary.BigEndian
	w.section(0)
	for _, p := range all[2:] {
		w.block(3, uint32(len(p)), []byte(p))
	}
	read(t, w.Bytes()).expect(greeting, "packet 3 cannot be read: the file does not describe its interface")
}

func TestOddPcapRecords(t *testing.T) {
	for _, c := range []struct {
		magic uint32
		extra int
	}{{0xa1b2c3d4, 0}, {0xa1b23c4d, 0}, {0xa1b2cd34, 8}} {
		const snapLength, original = 8, 1 // both below what was captured
		file, _ := binary.Append(nil, binary.BigEndian, []uint32{c.magic, 2<<16 | 4, 0, 0, snapLength, 101})
		for _, p := range greet(conn(4000)) {
			file, _ = binary.Append(file, binary.BigEndian, []uint32{1, 0, uint32(len(p)), original})
			file = slices.Concat(file, make([]byte, c.extra), p)
		}
		read(t, file).expect(greeting)
	}
}

func TestZstandard(t *testing.T) {
	w, _ := zstd.NewWriter(nil)
	read(t, w.EncodeAll(pcap(greet(conn(4000))), nil)).expect(greeting)
}

func TestFormatsThatAreNotReadAreNamed(t *testing.T) {
	contains(t, fmt.Sprint(read(t, []byte("snoop\x00\x00\x00\x00\x00\x00\x02")).err), "snoop", "editcap")
	contains(t, fmt.Sprint(read(t, gzipped([]byte("GMBU\x00\x02"))).err), "Network Monitor", "editcap")
	contains(t, fmt.Sprint(read(t, []byte("\xfd7zXZ\x00\x00")).err), "xz", "unpack")
	contains(t, fmt.Sprint(read(t, []byte("\x00\x01\x02\x03")).err), "editcap")
}

func TestLargeMessagesOfManyConnectionsAreBoundedTogether(t *testing.T) {
	testutil.SkipIfShort(t)
	const connections, size = 1500, 60_000
	for name, c := range map[string]struct {
		port  int
		first string
		lost  bool
	}{
		"unfinished":       {7777, "ffff 02", true},
		"finished":         {7777, "ea60 02", false},
		"before the login": {2593, "", true},
	} {
		o := everyGame(t)
		o.Protocols = append(o.Protocols, parseProtocol(t, `
			protocol mine { transport tcp; port 7777; endian big; framing length }
			group Packet { length: u16 = size(rest) + 2; tag id: u8 }
			message Last = Packet(1) {}
			message Large = Packet(2) { data: [..]byte }`))
		data := make([]byte, size)
		copy(data, unhex(c.first))
		r, pipe := io.Pipe()
		go func() {
			w := capturetest.NewWriter(pipe, layers.LinkTypeRaw)
			for i := range connections {
				connection := capturetest.NewConn(fmt.Sprintf("10.0.%d.%d:5", i>>8, i&255), fmt.Sprint("192.0.2.2:", c.port))
				w.Write(connection.Open()[1], connection.Send(server, data))
			}
			last := conn(7777)
			w.Write(last.Open()[1], last.Send(server, unhex("0003 01")))
			_ = pipe.Close()
		}()
		var stats runtime.MemStats
		shed := false
		err := capture.Read(r, o, &traffic.Handler{
			Message: func(m *traffic.Message) {
				if m.Name == "Last" {
					runtime.GC()
					runtime.ReadMemStats(&stats)
				}
			},
			Notice: func(n traffic.Notice) { shed = shed || n.Lost && strings.Contains(n.Text, "limit of 32 MiB") },
		})
		if err != nil || stats.HeapAlloc == 0 || stats.HeapAlloc > 64<<20 || shed != c.lost {
			t.Errorf("%s: the heap has %d MiB; connections ended early: %t; %v", name, stats.HeapAlloc>>20, shed, err)
		}
	}
}
