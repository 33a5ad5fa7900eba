package golang

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/wire"
)

// entryPoints writes what the package has once: its port, Decode and FrameSize.
func (g *generator) entryPoints() {
	p := g.protocol
	g.doc(p.Doc)
	g.line("\n// DefaultPort is the protocol's usual %s port.\nconst DefaultPort = %d",
		strings.ToUpper(p.Transport), p.Port)
	if namesStates(p) {
		g.stateConstants()
	}
	g.decode()
	if p.Framing.Kind == "datagram" {
		return
	}
	g.line("\n// FrameSize is the protocol's [wire.SizeFunc].\nfunc FrameSize(b []byte, c wire.Context) (int, error) {")
	if namesStates(p) {
		g.sizeByState()
	} else {
		g.framing(p.Framing)
	}
	g.line("}")
	if p.HasStates() {
		g.stream()
	}
}

func (g *generator) decode() {
	p := g.protocol
	g.line(`
// Decode identifies and decodes one whole message that c.From has sent. An id
// that this side does not send gives a [*wire.Unknown].
func Decode(b []byte, c %s) (wire.Message, error) {
	if c.From != wire.Client && c.From != wire.Server {
		return nil, wire.ErrNoSender
	}`, g.from(wirePackage, "Context"))
	identify := "identify"
	if !namesStates(p) {
		identify += p.Root.Name
		if from := p.Root.Routes[0].From; from != wire.Both {
			g.line("if c.From != %s {\nm := new(wire.Unknown)\nreturn m, m.Decode(b, c)\n}", sideName(from))
		}
	}
	g.line(`r := wire.NewReader(b, c)
	r.Scout()
	m := %s(r)
	if err := r.Err(); err != nil {
		return nil, err
	}
	if err := m.Decode(b, c); err != nil {
		return nil, err
	}
	return m, nil
}`, identify)
	if namesStates(p) {
		g.identifyByState()
	}
}

// framing writes the statements that return the size of a message.
func (g *generator) framing(f *schema.Framing) {
	for _, magic := range f.Magic {
		g.line("if wire.Contradicts(b, %d, %s) {\nreturn 0, wire.ErrWrongMagic\n}", magic.At, hexString(magic.Bytes))
	}
	if f.Kind == "length" {
		g.frameSize(schema.FrameSize{Length: f.Length})
	} else {
		g.sizeByID(f)
	}
}

func (g *generator) sizeByID(f *schema.Framing) {
	tag := f.Group.Tag
	g.line("if len(b) < %d {\nreturn 0, nil\n}", f.TagAt+tag.Type.Bits/8)
	raw := place{fmt.Sprintf("b[%d]", f.TagAt), "uint8"}
	if tag.Type.Bits > 8 {
		raw = readInt(tag.Type, tag.Name)
		g.line("r := wire.NewReader(%s, c)", spot{"b", f.TagAt}.onward())
	}
	g.line("switch %s {", convert(raw.expr, raw.goType, intType(tag.Type)))
	for _, value := range f.SizedTags() {
		client, server := f.Sizes(value, wire.Client), f.Sizes(value, wire.Server)
		var names []string
		for _, from := range []wire.Side{wire.Client, wire.Server} {
			if member := f.Group.Member(value, from); member != nil {
				names = append(names, member.Name())
			}
		}
		g.documented("case "+gen.TagValue(tag.Type, value)+":", strings.Join(slices.Compact(names), ", "))
		if !slices.EqualFunc(client, server, schema.FrameSize.Equal) {
			g.line("if c.From == wire.Client {")
			g.sizeByVersion(client)
			g.line("}")
		}
		g.sizeByVersion(server)
	}
	if f.Closed {
		g.line("}\nreturn 0, wire.ErrWrongMagic")
	} else {
		g.line("}\nreturn 0, wire.ErrUnknownID")
	}
}

func (g *generator) sizeByVersion(sizes []schema.FrameSize) {
	features := g.protocol.Features
	for _, size := range sizes {
		if size.Since == 0 {
			g.frameSize(size)
			break
		}
		feature := features[slices.IndexFunc(features, func(f *schema.Feature) bool { return f.Since == size.Since })]
		g.line("if c.Version.AtLeast(%s) {", g.feature(feature))
		g.frameSize(size)
		g.line("}")
	}
}

func (g *generator) frameSize(size schema.FrameSize) {
	length := size.Length
	if length == nil {
		g.line("return %d, nil", size.Bytes)
		return
	}
	g.line("return wire.LengthField{At: %d, Width: %d,%s%s Scale: %d, Offset: %d}.FrameSize(b)",
		length.At, length.Width, flag("Little", length.Little), flag("Varint",
			length.Varint), length.Scale, length.Offset)
}
