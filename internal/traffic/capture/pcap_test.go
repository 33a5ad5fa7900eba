package capture_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/capture"
	"github.com/retrowire/retrowire/internal/traffic/capture/capturetest"
	"github.com/retrowire/retrowire/internal/traffic/scrub"
)

const greeting = "1>Handshake 1<HandshakeResponse"

func greet(c *capturetest.Conn) packets {
	return slices.Concat(c.Open(), talk(c, zhelperHello, "< 01ff03"), c.Close())
}

func gzipped(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(data)
	_ = w.Close()
	return b.Bytes()
}

// zipped takes names and contents in turn.
func zipped(files ...string) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for file := range slices.Chunk(files, 2) {
		f, _ := w.Create(file[0])
		_, _ = f.Write([]byte(file[1]))
	}
	_ = w.Close()
	return b.Bytes()
}

func pcapng(name string, all packets) []byte {
	var b bytes.Buffer
	w, _ := pcapgo.NewNgWriter(&b, layers.LinkTypeEthernet)
	index, _ := w.AddInterface(pcapgo.NgInterface{Name: name, LinkType: layers.LinkTypeRaw})
	for _, p := range all {
		_ = w.WritePacket(gopacket.CaptureInfo{Timestamp: time.Unix(1, 0), InterfaceIndex: index, Length: len(p),
			CaptureLength: len(p)}, p)
	}
	_ = w.Flush()
	return b.Bytes()
}

func TestCompressedAndCutFiles(t *testing.T) {
	old, ng := pcap(greet(conn(4000))), pcapng("eth0", greet(conn(4000)))
	for _, file := range [][]byte{old, ng, gzipped(old), gzipped(ng), zipped("a/my.pcap", string(old), "__MACOSX/._my.pcap", "x")} {
		read(t, file).expect(greeting)
	}
	for _, file := range [][]byte{old[:len(old)-1], old[:len(old)-40], old[:len(old)-45], ng[:len(ng)-9]} {
		read(t, file).expect(greeting, "ends in the middle of packet 8")
	}
	whole := gzipped(old)
	read(t, whole[:len(whole)-6]).expect(greeting, "ends in the middle")
	contains(t, fmt.Sprint(read(t, old[:10]).err), "header")
	contains(t, fmt.Sprint(read(t, old[:24]).err), "no TCP or UDP packets")
	contains(t, fmt.Sprint(read(t, []byte("GIF89a")).err), "not a pcap")
}

func TestRecordingNamesItsProtocol(t *testing.T) {
	c := conn(2593)
	all := append(c.Open(), talk(c, "< 02ff")...)
	read(t, pcapng("retrowire:zhelper", all)).expect("1<Reset")
	c = conn(4000)
	contains(t, fmt.Sprint(read(t, pcapng("retrowire:mine", append(c.Open(), talk(c, "< 02ff")...))).err), `"mine"`, "--schema")
}

func fragments(p capturetest.Packet) (parts packets) {
	const size = 16
	ip := gopacket.NewPacket(p, layers.LayerTypeIPv4, gopacket.Default).NetworkLayer().(*layers.IPv4)
	for at := 0; at < len(ip.Payload); at += size {
		part := *ip
		part.FragOffset = uint16(at / 8)
		if at+size < len(ip.Payload) {
			part.Flags = layers.IPv4MoreFragments
		}
		parts = append(parts, capturetest.Serialize(&part, gopacket.Payload(ip.Payload[at:min(at+size, len(ip.Payload))])))
	}
	return parts
}

func TestIPv4Fragments(t *testing.T) {
	all := greet(conn(4000))
	parts := fragments(all[3])
	slices.Reverse(parts)
	read(t, pcap(all[:3], parts[:1], parts, all[4:])).expect(greeting)
	read(t, pcap(greet(conn(6510)), parts[1:])).expect(greeting, "1 IP packet could not be put together")
}

// A capture on "any", or of a mirrored port, has each frame twice.
func TestRepeatedFragments(t *testing.T) {
	all := greet(conn(4000))
	parts := fragments(all[3])
	var doubled packets
	for _, part := range parts {
		doubled = append(doubled, part, part)
	}
	read(t, pcap(all[:3], doubled, all[4:])).expect(greeting)
	read(t, pcap(all[:3], parts, all[4:], parts[:2])).expect(greeting)

	// These have the same id, and are no repeats though they end alike.
	datagram := func(first byte) packets {
		return fragments(conn(53).Datagram(client, append([]byte{first}, make([]byte, 31)...)))
	}
	read(t, pcap(datagram(1), datagram(1)[2:], datagram(2)), 53).expect("1>Payload 1>Payload")
	read(t, pcap(datagram(1), datagram(2)[:2]), 53).expect("1>Payload", "1 IP packet could not be put together")
}

func TestOtherTraffic(t *testing.T) {
	web := conn(80)
	other := slices.Concat(web.Open(), talk(web, "> 474554", "< 323030"), packets{conn(53).Datagram(client, []byte("who?"))})
	if r := read(t, pcap(other, greet(conn(4000)))).expect(greeting,
		"6 packets of other traffic: TCP 80 (5 packets), UDP 53 (1 packet)"); r.lost {
		t.Error("other traffic counts as lost")
	}
	contains(t, fmt.Sprint(read(t, pcap(other)).err), "TCP 80 (5 packets)", "--port 80", "--protocol")

	r := read(t, pcap(other, greet(conn(4000))), 80, 53).expect("1>Payload 1<Payload 2>Payload", "TCP 4000")
	contains(t, r.json(dynamic.Options{}), `"from":"server","message":"Payload","size":3,"fields":{"data":"323030"}`)
	read(t, pcap(other, greet(conn(4000))), 4000).expect(greeting, "TCP 80")
}

func parseProtocol(t *testing.T, text string) *traffic.Protocol {
	p, err := schema.Parse(&schema.Source{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	return &traffic.Protocol{Codec: &dynamic.Codec{Protocol: p}}
}

func ownGame(t *testing.T, transport, framing string) capture.Options {
	p := parseProtocol(t, fmt.Sprintf(`
		protocol mine { transport %s; port 7777; endian big; framing %s }
		group Packet { tag id: u8 }
		message Move = Packet(1) from both { x: u16 }`, transport, framing))
	return capture.Options{Chosen: true, Protocols: []*traffic.Protocol{p}}
}

func TestOwnSchema(t *testing.T) {
	c, o := conn(4000), ownGame(t, "tcp", "id")
	file := pcap(c.Open(), talk(c, "< 0100", "< 05 010006", "> 010007"))
	contains(t, fmt.Sprint(readWith(t, file, o).err), "TCP 4000", "--port N")
	o.Ports = []uint16{4000}
	readWith(t, file, o).expect("1<Move 1<Move 1>Move")

	c, o = conn(7777), ownGame(t, "udp", "datagram")
	datagrams := packets{c.Datagram(server, unhex("010005")), c.Datagram(client, unhex("0207"))}
	readWith(t, pcap(datagrams), o).expect("1<Move 1>Unknown")
	readWith(t, snapped(30, datagrams), o).expect("1<Move! 1>Unknown", "1 byte from the server: cut off")
}

func FuzzRead(f *testing.F) {
	c := conn(6650)
	f.Add(pcap(greet(conn(4000)), talk(c, "< 07ff0d02416c09")))
	f.Add(pcapng("retrowire:uo", uoSession(f, "5.0.9.1", false, "220501")))
	f.Add(pcap(packets{conn(1001).Datagram(client, unhex("0900"))}, fragments(conn(1001).Datagram(server, make([]byte, 32)))))
	f.Add(zipped("1_2005-50123_[25].bin", "\x25\x02\x00"))
	f.Add(linked(1, macs+"8100 0007 8864 1100 0001 0100 0057", greet(ipv6Conn())))
	f.Add([]byte("client->server Packet len=2 id=0x73\n0000 73 01\nClient: a: Unhandled packet 0x73\n0000 73 01"))
	f.Add([]byte(classicUO + razor))
	f.Add([]byte(read(f, []byte(classicUO)).json(dynamic.Options{})))
	if file, err := os.ReadFile("../../../../shared/captures/lu-raknet-login.pcap"); err == nil {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, m := range read(t, file).messages {
			m.AppendText(nil, dynamic.Options{})
			if line := m.AppendJSON(nil, dynamic.Options{}); !json.Valid(line) {
				t.Errorf("not JSON: %s", line)
			}
			_, _ = new(scrub.Scrubber).Scrub(&m)
		}
	})
}
