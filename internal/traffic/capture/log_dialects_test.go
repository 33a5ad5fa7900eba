package capture_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// rows writes a dump with an offset in the given form, and the given filler for missing bytes.
func rows(offset, filler string, data []byte) string {
	var text strings.Builder
	for at := 0; at < len(data); at += 16 {
		row := data[at:min(at+16, len(data))]
		shown := strings.Map(func(r rune) rune { return max(r, '.') }, strings.ToValidUTF8(string(row), "."))
		fmt.Fprintf(&text, offset+"% X%s  %s\n", at, row, strings.Repeat(filler, 16-len(row)), shown)
	}
	return text.String()
}

func plainRows(data []byte) string { return rows("%04X   ", "   ", data) }

func side(from wire.Side, ifClient, ifServer string) string {
	if from == client {
		return ifClient
	}
	return ifServer
}

func arrow(from wire.Side) string { return side(from, "Client -> Server", "Server -> Client") }

func TestLogsOfOtherPrograms(t *testing.T) {
	const step, speech = "02 03 09 00000000", "03 0012 00 0034 0003 4142204344204546 21 00"
	for name, write := range map[string]func(from wire.Side, b []byte) string{
		"POL": func(from wire.Side, b []byte) string {
			return fmt.Sprintf("%s: %#x, %d bytes\n%s\n", arrow(from), b[0], len(b), rows("%04x ", "   ", b))
		},
		"Sphere": func(from wire.Side, b []byte) string {
			heading := side(from, "client->server", "server->client")
			return fmt.Sprintf("%s Packet len=%d id=%#02x [2021/05/06 07:08:09]\n%s\n", heading, len(b), b[0], plainRows(b))
		},
		"SpyUO's hex": func(from wire.Side, b []byte) string {
			return fmt.Sprintf(" %s - 7:08:09.10 (command: 0x%X, length: 0x%X)\n%s\n", side(from, "Send", "Recv"), b[0],
				len(b), rows("%04X: ", " --", b))
		},
		"SpyUO's list": func(from wire.Side, b []byte) string {
			return fmt.Sprintf("Type - Packet (%02X) - %s\nMessage - Unknown message\nTime - 7:08:09.10\nRel time - 0.00s\nPacket - % X\nLength - %d\n\n",
				b[0], side(from, "Send", "Receive"), b, len(b))
		},
		"with frequencies": func(from wire.Side, b []byte) string {
			return fmt.Sprintf("07:08:09.10 %s: 0x%02X (Name), frequ: 1, len: 0x%02X\n%s\n", arrow(from), b[0], len(b),
				rows("%04X: ", "   ", b))
		},
		"old ClassicUO, with decimal ids": func(from wire.Side, b []byte) string {
			return fmt.Sprintf("%s   -   ID %d   Length: %d\n%s\n", arrow(from), b[0], len(b), plainRows(b))
		},
		"old ClassicUO, with the length of its buffer": func(from wire.Side, b []byte) string {
			return fmt.Sprintf("%s   -   ID %02X   Length: 4096\n%s\n", arrow(from), b[0], plainRows(b))
		},
	} {
		log := write(client, unhex(step)) + write(server, unhex("220901")) + write(client, unhex(speech))
		for form, text := range map[string]string{
			"as written": log,
			"CRLF":       strings.ReplaceAll(log, "\n", "\r\n"),
			"commented":  "// " + strings.ReplaceAll(log, "\n", "\n// "),
		} {
			t.Run(name+"/"+form, func(t *testing.T) {
				lines := read(t, []byte(text)).expect("1>MovementRequest 1<MovementAcknowledgment 1>ASCIISpeech").json(dynamic.Options{})
				contains(t, lines, `"text":"AB CD EF!"}}`, `"sequence":9`)
				if strings.Contains(log, "7:08:09") {
					contains(t, lines, `"time":"07:08:09`)
				}
			})
		}
	}
}

func TestOldClassicUOHidesLogins(t *testing.T) {
	const log = "Client -> Server   -   ID 128   Length: 62\n[ACCOUNT CREDENTIALS HIDDEN]\n\n" +
		"Client -> Server   -   ID 91   Length: 65\n[ACCOUNT CREDENTIALS HIDDEN]\n"
	contains(t, read(t, []byte(log)).expect("1>AccountLogin 2>GameLogin").json(dynamic.Options{}), `"size":62`, `"size":65`)
}

func TestSphereLogsWhatItHasReceivedMoreThanOnce(t *testing.T) {
	entry := func(heading, digits string) string {
		b := unhex(digits)
		return fmt.Sprintf("%sclient->server Packet len=%d id=%#02x [2021/05/06 07:08:09]\n%s\n", heading, len(b), b[0],
			plainRows(b))
	}
	const ping, use = "7301", "060000002a"
	log := entry("", ping+use) + entry("sub-packet ", ping+use) + entry("sub-packet ", use) + entry("", ping+use)
	read(t, []byte(log)).expect("1>PingRequest 1>UseRequest 1>PingRequest 1>UseRequest")
	read(t, []byte(entry("sub-packet ", use))).expect("1>UseRequest")
	read(t, []byte(entry("", ping+use[:4])+entry("", ping+use))).expect("1>PingRequest 1>UseRequest! 1>UseRequest")
}

func TestRunUOLogOfUnhandledPackets(t *testing.T) {
	entry := func(b []byte) string {
		return fmt.Sprintf("Client: 192.0.2.7: Unhandled packet 0x%02X\n%s\n\n", b[0], plainRows(b))
	}
	pooled := make([]byte, 4096)
	copy(pooled, append(unhex("bf 0006 7777 01"), "left by another client"...))
	r := read(t, []byte(entry(unhex("060000002a 7301"))+entry(pooled))).expect("1>UseRequest 1>PingRequest 1>Unknown")
	if last := r.messages[len(r.messages)-1]; len(last.Bytes) != 6 {
		t.Errorf("the pooled buffer gives %x", last.Bytes)
	}
}
