package extend

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/retrowire/retrowire/examples/endless"
	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/internal/traffic/link"
	"github.com/retrowire/retrowire/wire"
)

func newStream() Stream { return endless.NewStream() }

func schemaOf(name, transport, rest string) fs.FS {
	text := "protocol " + name + " { transport " + transport + "; port 1; endian big; framing id }\n"
	text += "group P { tag id: u8 }\n"
	return fstest.MapFS{"a.wire": {Data: []byte(text + rest)}}
}

func TestAGameThatCannotWorkIsRefused(t *testing.T) {
	for want, game := range map[string]Game{
		"no Schema":                      {},
		"no .wire file":                  {Schema: fstest.MapFS{}},
		"a.wire:3:1":                     {Schema: schemaOf("pong", "tcp", "}")},
		"a game named uo already":        {Schema: schemaOf("uo", "tcp", "")},
		"a Stream is only for tcp":       {Schema: schemaOf("pong", "udp", ""), NewStream: newStream},
		"a.wire:3:8: Externs has no Key": {Schema: schemaOf("pong", "tcp", "extern Key")},
	} {
		if _, err := newSpec(game); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := (&spec{game: Game{NewStream: newStream}}).Prelude(); err == nil {
		t.Error("a dissector that would misread the cipher was made")
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func endlessProtocol() *traffic.Protocol {
	game := Game{Schema: endless.Schema, Externs: endless.Externs, NewStream: newStream}
	return must(games.Protocol(must(newSpec(game))))
}

// send returns the bytes that carry a message.
func send(s Stream, m wire.Message) []byte {
	from := m.WireInfo().From
	return must(s.Wrap(nil, from, must(m.Append(nil, s.Context(from)))))
}

var keys = &endless.InitReply{Code: endless.InitCodeOk, Sequence1: 40, ServerMultiple: 6, ClientMultiple: 11}

func TestAProxyTakesOverInMidStream(t *testing.T) {
	facingClient, facingServer := link.NewPair(endlessProtocol())
	original := newStream()
	reply := send(original, keys)
	facingClient.Follow(facingServer.Feed(reply), len(reply))
	first := send(original, &endless.Say{Text: "passed on"})
	facingServer.Follow(facingClient.Feed(first), len(first))

	second := send(original, &endless.Say{Text: "BMX cyan fox"})
	if got := must(facingServer.Append(nil, facingClient.Feed(second)...)); !slices.Equal(got, second) {
		t.Errorf("the proxy writes % x, where the client wrote % x", got, second)
	}
}

func TestMessagesAfterAGapAreGuessed(t *testing.T) {
	var got []string
	r := traffic.NewReader(&traffic.Connection{Protocol: endlessProtocol()}, &traffic.Handler{
		Message: func(m *traffic.Message) { got = append(got, m.Name+" "+m.Extras().Guessed) },
		Notice:  func(traffic.Notice) {},
	})
	s, now := newStream(), time.Now()
	r.Feed(now, wire.Server, send(s, keys))
	lost := send(s, &endless.Said{Text: "lost"})
	r.Feed(now, wire.Server, lost[:3])
	r.Gap(now, wire.Server, len(lost)-3, "the test drops them")
	for _, b := range slices.Concat(send(s, &endless.Walked{}), send(s, &endless.Said{})) {
		r.Feed(now, wire.Server, []byte{b})
	}
	r.Close()
	if want := []string{"InitReply ", "Walked it follows a gap", "Said it follows a gap"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARuleSetsAnExternsNumber(t *testing.T) {
	p := endlessProtocol()
	rule := must(filter.Scope{Protocols: []*traffic.Protocol{p}}.Assignment("Said", "player", "player + 7"))
	var got string
	r := traffic.NewReader(&traffic.Connection{Protocol: p}, &traffic.Handler{Message: func(m *traffic.Message) {
		must(rule.Apply(m))
		got = string(m.AppendJSON(nil, dynamic.Options{}))
	}})
	r.Feed(time.Now(), wire.Server, send(newStream(), &endless.Said{Player: 300}))
	if !strings.Contains(got, `"player":307,`) {
		t.Errorf("the rule gives %s", got)
	}
}
