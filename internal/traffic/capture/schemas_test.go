package capture_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/capture"
	"github.com/retrowire/retrowire/internal/traffic/capture/capturetest"
)

func TestSchemasOfOnePortAreToldApartByTheirBytes(t *testing.T) {
	withMagic := func(name, magic string) *traffic.Protocol {
		return parseProtocol(t, fmt.Sprintf(`
			protocol %s { transport tcp; port 6112; endian big; framing length }
			group Packet { magic: u8 = %s; tag id: u8; length: u8 = size(rest) }
			message %s = Packet(1) from both { x: u8 }`, strings.ToLower(name), magic, name))
	}
	o := capture.Options{Chosen: true, Protocols: []*traffic.Protocol{withMagic("Chat", "0xff"), withMagic("Game", "0xf7")}}
	for _, port := range []int{6112, 7000} {
		game := conn(port)
		chat := capturetest.NewConn("192.0.2.1:50001", fmt.Sprint("192.0.2.2:", port))
		file := pcap(game.Open(), talk(game, "> f701", "> 0105", "< f7010106"), chat.Open(), talk(chat, "> ff010107"))
		readWith(t, file, o).expect("1>Game 1<Game 2>Chat")
		o.Ports = []uint16{7000}
	}
}

func TestTheHintNamesTheServersPort(t *testing.T) {
	for _, test := range []struct {
		clientPort, serverPort int
		serverFirst            bool
	}{
		{44501, 60030, false},
		{1045, 7777, false},
		{51234, 7777, true},
		{1045, 53, true},
	} {
		c := capturetest.NewConn(fmt.Sprint("192.0.2.1:", test.clientPort), fmt.Sprint("192.0.2.2:", test.serverPort))
		datagrams := packets{c.Datagram(client, unhex("abcd")), c.Datagram(server, unhex("ef"))}
		if test.serverFirst {
			datagrams = datagrams[1:]
		}
		contains(t, fmt.Sprint(read(t, pcap(datagrams)).err), fmt.Sprintf("The ports are UDP %d (", test.serverPort),
			fmt.Sprint("--port ", test.serverPort))
	}
}
