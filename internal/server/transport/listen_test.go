package transport

import (
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/raknet"
)

func needIPv6(t *testing.T) {
	probe, err := net.Listen("tcp6", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6 loopback")
	}
	_ = probe.Close()
}

func TestTheHostDecidesWhichFamiliesAreOpened(t *testing.T) {
	needIPv6(t)
	for host, want := range map[string]struct{ v4, v6 bool }{
		"0.0.0.0": {v4: true}, "::": {v4: true, v6: true}, "::1": {v6: true}, "[::1]": {v6: true},
	} {
		n := NewNetwork()
		n.Host = host
		resolve(t, n)
		listener, err := n.ListenTCP(t.Context(), 0)
		if err != nil {
			t.Fatal(err)
		}
		listening := addrPort(listener.Addr()).Addr()
		_ = listener.Close()
		if v4, v6 := listening.Is4() || listening.IsUnspecified(), listening.Is6(); v4 != want.v4 || v6 != want.v6 {
			t.Errorf("--host %s listens on %v", host, listening)
		}

		udp, err := n.ServeUDP(t.Context(), 0, UDPProtocol{}, slog.New(slog.DiscardHandler))
		if err == nil {
			udp.Close()
		}
		if want.v4 && err != nil || !want.v4 && !errors.Is(err, ErrNeedsIPv4) {
			t.Errorf("with --host %s, RakNet's port gave %v", host, err)
		}
	}
}

func TestRakNetAnswersAtEachAddressOfTheMachine(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a second loopback address as a rule")
	}
	n := NewNetwork()
	n.Host = "0.0.0.0"
	l, _ := serveUDPEcho(t, n)
	second := netip.AddrPortFrom(netip.MustParseAddr("127.0.0.2"), l.Addr().Port())
	conn, err := raknet.Dial(t.Context(), second.String(), raknet.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := conn.Write([]byte("hello")); err != nil {
		t.Fatal(err)
	}
	hear(t, conn, "hello")
}

func TestTheSystemsRefusalOfAPortIsRecognized(t *testing.T) {
	refusal := &net.OpError{Op: "listen", Err: os.NewSyscallError("bind", errAccessDenied)}
	if cause := listenCause(refusal); !errors.Is(cause, ErrPortForbidden) {
		t.Errorf("got %v", cause)
	}
}

func TestEachSystemHasItsOwnAdviceForAFixedPort(t *testing.T) {
	for system, want := range map[string]string{
		"linux":   `sudo setcap cap_net_bind_service=+ep '/opt/it'\''s here'`,
		"darwin":  "--host 0.0.0.0",
		"windows": "excludedportrange",
		"openbsd": "choose another",
	} {
		if advice := forbiddenPortAdvice(system, "/opt/it's here", "choose another"); !strings.Contains(advice, want) {
			t.Errorf("the advice for %s is %q", system, advice)
		}
	}
}
