package tap

import (
	"io"
	"net"
	"testing"

	"github.com/retrowire/retrowire/wire"
)

// BenchmarkCost sets what the tap adds to one read or write beside that system call,
// which is the least that a server does for it.
func BenchmarkCost(b *testing.B) {
	data := make([]byte, 64)
	b.Run("write", func(b *testing.B) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			b.Fatal(err)
		}
		defer listener.Close()
		go func() {
			if server, err := listener.Accept(); err == nil {
				defer server.Close()
				_, _ = io.Copy(io.Discard, server)
			}
		}()
		client, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			b.Fatal(err)
		}
		defer client.Close()
		for b.Loop() {
			if _, err := client.Write(data); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("unwatched", func(b *testing.B) {
		for s := (&stream{tap: new(Tap)}); b.Loop(); {
			s.pass(wire.Server, data, false)
		}
	})
	b.Run("watched", func(b *testing.B) {
		s := &stream{tap: new(Tap)}
		w := s.tap.Watch()
		for b.Loop() {
			s.pass(wire.Server, data, false)
			if len(w.events) == 1000 {
				w.events, w.cost = nil, 0 // as Next does, without its pause
			}
		}
	})
}
