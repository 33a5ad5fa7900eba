package proxy_test

import (
	"bytes"
	"io"
	"net"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/traffic/proxy"
	"github.com/retrowire/retrowire/protocol/uo"
)

// eachSetup runs a benchmark on a UO game connection, whose server compresses. The first setup
// is the baseline, which has no interceptor.
func eachSetup(b *testing.B, run func(b *testing.B, client, server uoEnd)) {
	for _, setup := range []struct {
		name  string
		rules []string
	}{
		{"relay", nil},
		{"no-rule", []string{}},
		{"drop-none", []string{`drop text contains "gold"`}},
		{"set-all", []string{`set hue == 52 => hue = 53`}},
	} {
		b.Run(setup.name, func(b *testing.B) {
			upstream, protocol := listen(b), builtIn("uo")
			var via net.Addr
			if setup.rules == nil {
				p := must(proxy.Start(b.Context(), optionsFor(b, protocol, upstream.Addr())))
				defer p.Close()
				via = p.Addr()
			} else {
				via = startChanging(b, protocol, upstream.Addr(), setup.rules...).Addr()
			}
			client, server := loginToUO(b, via, upstream, false)
			check(b, client.SetDeadline(time.Time{}))
			check(b, server.SetDeadline(time.Time{}))
			run(b, client, server)
		})
	}
}

const line = "Well met, traveller. What news from the north?"

func speech(client, server uoEnd) (question, answer []byte) {
	return client.wrap(&uo.UnicodeSpeech{Hue: 52, Language: "ENU", Text: line}),
		server.wrap(&uo.UnicodeMessage{Hue: 52, Language: "ENU", Name: "Ann", Text: line})
}

// BenchmarkSpeech sends one line to the server, and one back.
func BenchmarkSpeech(b *testing.B) {
	eachSetup(b, func(b *testing.B, client, server uoEnd) {
		question, answer := speech(client, server)
		buffer := make([]byte, 4096)
		for b.Loop() {
			must(client.Write(question))
			must(io.ReadFull(server, buffer[:len(question)]))
			must(server.Write(answer))
			must(client.Read(buffer))
		}
		b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(2*b.N), "µs/message")
	})
}

// BenchmarkFlood has the server send lines as fast as the proxy takes them.
func BenchmarkFlood(b *testing.B) {
	const perWrite = 200
	eachSetup(b, func(b *testing.B, client, server uoEnd) {
		_, answer := speech(client, server)
		batch, done := bytes.Repeat(answer, perWrite), make(chan error)
		go func() {
			_, err := io.Copy(io.Discard, client.Conn)
			done <- err
		}()
		b.ResetTimer()
		for range b.N {
			must(server.Write(batch))
		}
		check(b, server.Close())
		check(b, <-done)
		b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(perWrite*b.N), "µs/message")
	})
}
