package raknet_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"slices"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

// A capture is traffic between two ends of the real RakNet, with what they delivered.
type capture struct {
	Client    netip.AddrPort
	RakNetIDs map[string][]int
	Messages  []struct {
		From, SHA256 string
		Bits         int
	}
	datagrams []captured
}

type captured struct {
	from    wire.Side
	payload []byte
}

func loadCapture(t *testing.T, name string) (c capture) {
	t.Helper()
	about, err := os.ReadFile(vectors.Path(t, "captures/lu-raknet-"+name+".json"))
	check(t, err)
	check(t, json.Unmarshal(about, &c))
	file, err := os.Open(vectors.Path(t, "captures/lu-raknet-"+name+".pcap"))
	check(t, err)
	defer file.Close()
	reader, err := pcapgo.NewReader(file)
	check(t, err)
	for {
		data, _, err := reader.ReadPacketData()
		if errors.Is(err, io.EOF) {
			return c
		}
		check(t, err)
		udp := gopacket.NewPacket(data, reader.LinkType(), gopacket.Default).Layer(layers.LayerTypeUDP).(*layers.UDP)
		from := wire.Server
		if uint16(udp.SrcPort) == c.Client.Port() {
			from = wire.Client
		}
		c.datagrams = append(c.datagrams, captured{from, udp.Payload})
	}
}

func TestObserverReadsRealCaptures(t *testing.T) {
	for _, name := range []string{"login", "world", "split", "loss", "wrong-password", "secure"} {
		t.Run(name, func(t *testing.T) {
			c := loadCapture(t, name)
			var observer raknet.Observer
			ids, got, want := map[string][]int{}, map[string][]string{}, map[string][]string{}
			encrypted := false
			for _, d := range c.datagrams {
				messages, err := observer.Feed(d.from, d.payload)
				encrypted = errors.Is(err, raknet.ErrEncrypted)
				if !encrypted {
					check(t, err)
				}
				for _, m := range messages {
					if from := d.from.String(); m.IsTransport() {
						ids[from] = append(ids[from], int(m.Data[0]))
					} else {
						got[from] = append(got[from], fmt.Sprintf("%d bits, %x", m.Bits, sha256.Sum256(m.Data)))
					}
				}
			}
			for _, m := range c.Messages {
				want[m.From] = append(want[m.From], fmt.Sprintf("%d bits, %s", m.Bits, m.SHA256))
			}
			for _, from := range []string{"client", "server"} {
				if !slices.Equal(got[from], want[from]) {
					t.Errorf("the %s's messages:\n got %q\nwant %q", from, got[from], want[from])
				}
				if !slices.Equal(ids[from], c.RakNetIDs[from]) {
					t.Errorf("the %s's own ids: got %v, want %v", from, ids[from], c.RakNetIDs[from])
				}
			}
			if encrypted != (name == "secure") || observer.Held() != 0 {
				t.Errorf("encrypted: %v; %d bytes are still held", encrypted, observer.Held())
			}
		})
	}
}

func TestObserverShowsAGap(t *testing.T) {
	c := loadCapture(t, "split")
	aPart := slices.IndexFunc(c.datagrams, func(d captured) bool { return len(d.payload) > 1400 })
	var observer raknet.Observer
	for _, d := range slices.Delete(c.datagrams, aPart, aPart+1) {
		_, err := observer.Feed(d.from, d.payload)
		check(t, err)
	}
	if observer.Held() < 90_000 {
		t.Errorf("%d bytes are held, though a message of 100 KB lacks a part", observer.Held())
	}
}

func FuzzObserver(f *testing.F) {
	f.Add(unhex(connectionRequest), unhex("94800000630000000000"))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		observer := raknet.Observer{MaxMessage: 1000}
		for _, datagram := range [][]byte{first, second} {
			messages, _ := observer.Feed(wire.Client, datagram)
			for _, m := range messages {
				if m.Bits == 0 || len(m.Data) != (m.Bits+7)/8 || len(m.Data) > 1000 ||
					m.Reliability > raknet.UnreliableSequenced {
					t.Fatalf("delivered %+v", m)
				}
			}
		}
	})
}
