package inspector_test

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/hexdump"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
	"github.com/retrowire/retrowire/internal/traffic/intercept"
	"github.com/retrowire/retrowire/internal/traffic/proxy"
	"github.com/retrowire/retrowire/internal/traffic/tap"
)

// A proxied site shows a proxy of the toy protocol, between one client and its server.
type proxied struct {
	site
	client, server *net.UDPConn
}

func newProxied(t *testing.T, p *traffic.Protocol) proxied {
	server := must(net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	on, log, protocols := new(tap.Tap), slog.New(slog.DiscardHandler), []*traffic.Protocol{p}
	interceptor := intercept.New(protocols, intercept.Rules{}, on, log)
	in := inspector.ForTap(inspector.Tapped{
		Tap: on, Interceptor: interceptor, Protocols: func() ([]*traffic.Protocol, error) { return protocols, nil },
	})
	if err := in.WatchAlways(); err != nil {
		t.Fatal(err)
	}
	relay := must(proxy.Start(t.Context(), proxy.Options{
		Protocol: "toy", UDP: true, Listen: "127.0.0.1:0", Upstream: server.LocalAddr().String(),
		Tap: on, Log: log, Interceptor: interceptor,
	}))
	client := must(net.Dial("udp4", relay.Addr().String())).(*net.UDPConn)
	t.Cleanup(func() {
		client.Close()
		server.Close()
		relay.Close()
		in.Close()
	})
	return proxied{mount(t, in), client, server}
}

func (s proxied) send(hex string) { must(s.client.Write(must(hexdump.Parse(hex)))) }

func (s proxied) expect(at *net.UDPConn, hex string) {
	s.t.Helper()
	buffer := make([]byte, 100)
	_ = at.SetDeadline(time.Now().Add(testutil.Timeout))
	n, err := at.Read(buffer)
	if got := fmt.Sprintf("%x", buffer[:n]); err != nil || got != strings.ReplaceAll(hex, " ", "") {
		s.t.Fatalf("got %s, %v; want %s", got, err, hex)
	}
}

func box(label string) string { return fmt.Sprintf(`input[aria-label=%q]`, label) }

func (p page) pick(label, value string) {
	selector := fmt.Sprintf(`select[aria-label=%q]`, label)
	p.Wait(`[...document.querySelector(%s)?.options ?? []].some(o => o.value === %s)`, selector, value)
	browsertest.Eval[bool](p.Page, `(e => (e.value = %s, e.dispatchEvent(new Event("change"))))(document.querySelector(%s))`,
		value, selector)
}

func TestPageHoldsEditsAndDrops(t *testing.T) {
	s := newProxied(t, toy)
	p := s.open(inspector.ListPage)
	p.retype(box("Hold"), "Sya"+kb.Enter)
	p.WaitText(".hold .mistake", "Say")
	p.retype(box("Hold"), "not Ping"+kb.Enter)
	p.WaitFor(".holding")

	for _, message := range []string{"03 02 6869", step, login, ping} {
		s.send(message)
	}
	p.waitAll(".held .chip", "Say Step Login")
	p.retype(box("text"), "a/b c"+kb.Enter)
	p.waitAll(".editor .bytes [data-bit]", "03 05 61 2f 62 20 63")
	p.Screenshot("inspector-held")
	p.Press("Send on")
	s.expect(s.server, "03 05 612f622063")

	p.retype(box("facing"), "8"+kb.Enter)
	p.WaitText(".editor-bar .failure", "8 is outside 0..7")
	p.Screenshot("inspector-refused")
	p.retype(box("facing"), "7"+kb.Enter)
	p.waitAll(".editor-bar .failure", "")
	p.Press("Drop")

	p.retype(box("lane"), "4") // It counts although the button is pressed without Enter.
	p.waitNoPassword()
	p.Wait(`![...document.querySelectorAll("input")].some(box => box.value.includes("hunter2"))`)
	p.Press("Send on")
	s.expect(s.server, "04 416e6e00 68756e7465723200 4a4b 04")
	s.expect(s.server, ping)

	p.waitAll(".rows .change", "changed dropped changed")
	p.choose(1)
	p.waitAll(".was", `was "hi"`)
	p.Screenshot("inspector-changed")
	p.Press("Before")
	p.waitAll(".bytes [data-bit]", "03 02 68 69")
	p.choose(3)
	p.waitAll(".was", "was 3")
	p.waitNoPassword()

	s.send(step)
	p.WaitFor(".editor")
	p.Press("Stop holding")
	p.Press("Send all 1")
	s.expect(s.server, step)
	p.WaitGone(".editor")
	s.send(step)
	s.expect(s.server, step)
}

func TestPageComposesAndCopies(t *testing.T) {
	s := newProxied(t, toy)
	s.send(ping)
	s.expect(s.server, ping)
	p := s.open(inspector.ListPage)
	p.choose(1)
	p.Wait(`!document.querySelector(".hold-bar > .button").disabled`)
	p.Press("Send a copy")
	p.retype(box("count"), "0x10"+kb.Enter)
	p.Press("Send")
	s.expect(s.server, "02 00000010")
	p.waitAll(".rows .change", "added")

	p.Press("Compose")
	p.pick("Direction", "server")
	p.waitAll(`[aria-label="Kind of message"] option`, "Message… Ping Say")
	p.pick("Kind of message", "Say")
	p.retype(box("text"), "<b>"+kb.Enter)
	p.waitAll(".editor .bytes [data-bit]", "03 03 3c 62 3e")
	p.Screenshot("inspector-compose")
	p.Press("Send")
	s.expect(s.client, "03 03 3c623e")

	p.Press("Edit bytes")
	p.retype(box("Bytes"), "63 00"+kb.Enter)
	p.WaitText(".editor h2", "Unknown")
	p.Press("Undo")
	p.WaitText(".editor h2", "Say")
	p.waitAll(".rows .change", "added added")
}

func TestPageEditsMoreFieldsThanItShows(t *testing.T) {
	text := toySchema + "message Row = Packet(9) from client { cells: [30]u8 }\n"
	row := must(schema.Parse(schema.NewSource("toy.wire", text)))
	s := newProxied(t, &traffic.Protocol{Codec: &dynamic.Codec{Protocol: row}})
	p := s.open(inspector.ListPage)
	p.retype(box("Hold"), "Row"+kb.Enter)
	p.WaitFor(".holding")
	s.send("09" + strings.Repeat("00", 30))
	p.retype(box("cells[0]"), "1"+strings.Repeat(kb.Tab, 29)+"2")
	browsertest.Eval[int](p.Page, `document.querySelector(".editor .tree").scrollTop = 0`)
	p.WaitGone(box("cells[29]"))
	p.Press("Send on")
	s.expect(s.server, "09 01"+strings.Repeat("00", 28)+"02")
}

func TestChangingIsRefusedWithItsCause(t *testing.T) {
	s := newProxied(t, toy)
	s.send(ping)
	s.expect(s.server, ping)
	for body, want := range map[string]string{
		`{"held": 1}`: "sent on or dropped",
		`{"connection": 2, "from": "client", "compose": "Say"}`:  "closed",
		`{"connection": 1, "from": "both", "compose": "Say"}`:    "client",
		`{"connection": 1, "from": "server", "compose": "Step"}`: "Step",
		`{"connection": 1, "from": "client", "copy": 9}`:         "no such message",
	} {
		if status, answer := s.call(http.MethodPost, "proxy/send", body); status/100 != 4 || !strings.Contains(answer, want) {
			t.Errorf("%s: %d %s", body, status, answer)
		}
	}
	if status, _ := withMessages(t).call(http.MethodGet, "proxy", ""); status != http.StatusNotFound {
		t.Errorf("a capture answers %d", status)
	}
}
