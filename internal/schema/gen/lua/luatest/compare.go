package luatest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/schema/enginetest"
	"github.com/retrowire/retrowire/internal/schema/gen/lua"
	"github.com/retrowire/retrowire/wire"
)

// A Carrier returns the packets of a connection, of which the last holds the message
// alone. They tell the client's version, if that matters.
type Carrier func(m *dynamic.Message) []Packet

// Check holds a dissector to the run-time decoder on examples, random values and
// damaged bytes of every message. Without a carrier, messages are sent as they are.
func Check(t *testing.T, codec *dynamic.Codec, script []byte, carry Carrier) {
	Require(t)
	p := codec.Protocol
	type run struct {
		version wire.Version
		state   string
	}
	runs := map[run][]*dynamic.Message{}
	for _, m := range enginetest.Samples(t, codec, max(3, 300/len(p.Messages))) {
		key := run{state: m.State}
		if carry == nil {
			key.version = m.Version
		}
		if state, _ := p.ParseState(m.State); canStart(p, state, m) {
			runs[key] = append(runs[key], m)
		}
	}
	if carry == nil {
		carry = func(m *dynamic.Message) []Packet { return []Packet{{m.From, m.Bytes}} }
	}
	for key, samples := range runs {
		var flags []string
		if key.version != 0 {
			flags = append(flags, "-o", p.Name+".client_version:"+key.version.String())
		}
		if key.state != "" {
			flags = append(flags, "-o", p.Name+".state:"+key.state)
		}
		connections := make([]Connection, len(samples))
		for i, m := range samples {
			connections[i] = Connection{p.Port, carry(m)}
		}
		frames := Dissect(t, script, p.Name, Capture(t, p.Transport, connections...), flags...)
		for i, m := range samples {
			frames = frames[len(connections[i].Packets)-1:]
			if err := Compare(m, frames[0]); err != nil {
				t.Errorf("%v\nbytes %x, client %s\n%s",
					err, m.Bytes, m.Version, m.AppendText(nil, dynamic.Options{Reveal: true}))
			}
			frames = frames[1:]
		}
	}
}

// canStart reports whether a connection can open with a message in a state. A family is found only
// within other messages, and what a prelude does not know is read in the state after it.
func canStart(p *schema.Protocol, state wire.State, m *dynamic.Message) bool {
	root := p.RootOf(state)
	return !root.Family && (root != p.Prelude || m.Root.Unknown == nil)
}

// Compare says where a frame that holds one message differs from its decoding.
func Compare(m *dynamic.Message, frame Frame) error {
	if m.Err != nil && strings.Contains(m.Err.Error(), "inflate") {
		return nil // Wireshark's zlib gives what it can of a damaged stream, and no error.
	}
	if malformed := frame.Get(m.Protocol+"._malformed") != nil; malformed != (m.Err != nil) {
		return fmt.Errorf("malformed is %t in tshark", malformed)
	} else if malformed {
		return nil
	}
	if got := frame.Get(m.Protocol + "._message"); !slices.Equal(got, []string{m.Root.Value.(string)}) {
		return fmt.Errorf("tshark has the messages %q", got)
	}
	wrong := false
	for _, n := range m.Root.All() {
		wrong = wrong || strings.HasPrefix(n.Mark, dynamic.MarkChecksum)
	}
	if marked := frame.Get(m.Protocol+"._wrong_checksum") != nil; marked != wrong && m.Root.Unknown == nil {
		return fmt.Errorf("wrong checksum is %t in tshark", marked)
	}
	leaves := map[string][]*dynamic.Node{}
	collect(leaves, m.Protocol, "", m.Root)
	for name, nodes := range leaves {
		if got := frame.Get(name); !slices.EqualFunc(nodes, got, same) {
			return fmt.Errorf("%s is %q in tshark", name, got)
		}
	}
	return nil
}

// collect gathers the nodes with a value, by the names that display filters use.
func collect(leaves map[string][]*dynamic.Node, protocol, path string, n *dynamic.Node) {
	switch n.Kind {
	case dynamic.Leaf:
		leaves[path] = append(leaves[path], n)
	case dynamic.Nested:
		if n.Value == dynamic.UnknownName {
			return
		}
		path = lua.Filter(protocol, n.Value.(string))
	default:
	}
	for _, child := range n.Children {
		collect(leaves, protocol, strings.TrimSuffix(path+"."+child.Name, "."), child)
	}
}

func same(n *dynamic.Node, shown string) bool {
	if _, isExtern := n.Type.(*schema.Extern); isExtern {
		return len(shown)+1 == (n.End-n.Start)/8*3
	}
	switch v := n.Value.(type) {
	case uint64:
		t := schema.IntOf(n.Type)
		number, err := t.Parse(shown) // It may be in hex.
		return err == nil && number == v
	case float64: // tshark prints six digits.
		got, err := strconv.ParseFloat(strings.Replace(shown, "-nan", "nan", 1), 64)
		return err == nil && (got == v || math.Abs(got-v) <= math.Abs(v)*1e-5 || math.IsNaN(got) && math.IsNaN(v))
	case string: // Wireshark's strings end at a NUL.
		text, _, _ := strings.Cut(v, "\x00")
		return shown == text || n.Mark != ""
	case []byte:
		return strings.ReplaceAll(shown, ":", "") == cmp.Or(n.UUID(), fmt.Sprintf("%x", v))
	case wire.Bits:
		return strings.ReplaceAll(shown, ":", "") == fmt.Sprintf("%x", v.Data)
	}
	return shown == fmt.Sprint(n.Value)
}
