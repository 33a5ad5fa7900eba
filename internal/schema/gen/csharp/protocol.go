package csharp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/wire"
)

// states prints the only part of the run time that a schema decides.
func (g *generator) states() {
	g.doc("Says which messages one side of a connection may send now.")
	g.block("public enum ConnectionState : byte", func() {
		for _, root := range g.protocol.Roots {
			g.comment("summary", root.Doc)
			g.Line("%s = %d,", root.Name, root.State)
		}
		g.comment("summary", "The schema cannot read this side's further bytes. Whatever arrives is one Unknown.")
		g.Line("Unreadable = %d,", wire.Unreadable)
	})
}

func (g *generator) state(s wire.State) string {
	if root := g.protocol.RootOf(s); root != nil {
		return g.wire("ConnectionState") + "." + root.Name
	}
	return g.wire("ConnectionState") + ".Unreadable"
}

// protocolPart prints what a file adds to the static class Protocol.
func (g *generator) protocolPart(file *schema.File) {
	p, first := g.protocol, file == g.protocol.Files[0]
	if !first && !slices.ContainsFunc(file.Decls, func(d schema.Declared) bool { return staticNames(d) != nil }) {
		return
	}
	g.members, g.inProtocol = staticMembers(p), true
	defer func() { g.members, g.inProtocol = nil, false }()
	if first {
		g.doc(p.Doc)
	} else {
		g.gap()
	}
	g.block("public static partial class Protocol", func() {
		if first {
			g.doc("The protocol's usual " + strings.ToUpper(p.Transport) + " port.")
			g.Line("public const int DefaultPort = %d;", p.Port)
		}
		for _, decl := range file.Decls {
			g.constant(decl)
		}
		if first {
			g.entryPoints()
		}
		for _, decl := range file.Decls {
			if group, ok := decl.(*schema.Group); ok {
				g.groupMethods(g.plan.Groups[group])
			}
		}
	})
}

func (g *generator) constant(decl schema.Declared) {
	switch d := decl.(type) {
	case *schema.Const:
		g.doc(d.Doc)
		g.Line("public const %s %s = %s;", constantType(d.Decimal()), pascal(d.Name), d.Decimal())
	case *schema.Feature:
		g.doc(d.Doc)
		g.Line("public static readonly %s %s = new(%s);",
			g.wire("WireVersion"), featureName(d), strings.ReplaceAll(d.Since.String(), ".", ", "))
	}
}

func constantType(digits string) string {
	switch n, err := strconv.ParseInt(digits, 10, 64); {
	case err != nil:
		return "ulong"
	case n != int64(int32(n)):
		return "long"
	}
	return "int"
}

// entryPoints prints what the run time's part of the class calls.
func (g *generator) entryPoints() {
	p, prelude := g.protocol, "default"
	if p.Prelude != nil {
		prelude = "(" + g.side(p.Prelude.Routes[0].From) + ", " + g.state(p.Prelude.State) + ")"
	}
	g.doc("Who may open a connection with one message of a prelude, and the state for that.")
	g.Line("internal static (%s Sides, %s State) Prelude => %s;", g.wire("Side"), g.wire("ConnectionState"), prelude)

	g.gap()
	g.Line("internal static int SizeOf(%s) => context.State switch\n{", g.bytesAndContext())
	var involved []*schema.Framing // those that need a method
	for _, root := range p.Roots {
		switch f := root.Framing; {
		case f.Kind == "datagram":
		case f.Kind == "length" && len(f.Magic) == 0:
			g.Line("%s => %s,", g.state(root.State), g.size(schema.FrameSize{Length: f.Length}))
		default:
			g.Line("%s => SizeOf%s(b, context),", g.state(root.State), root.Name)
			involved = append(involved, f)
		}
	}
	g.Line("_ => b.Length,\n};")
	for _, f := range involved {
		g.frameSize(f)
	}

	g.gap()
	g.Line("private static %s Identify(ref %s r) => r.Context.State switch\n{", g.wire("Message"), g.wire("Reader"))
	for _, root := range p.Roots {
		guard := g.whenSentBy(root.Routes[0].From, wire.Both, "r.Context")
		g.Line("%s%s => Identify%s(ref r),", g.state(root.State), guard, root.Name)
	}
	g.Line("_ => new %s(),\n};", g.wire("Unknown"))
}

func (g *generator) bytesAndContext() string {
	return "ReadOnlySpan<byte> b, in " + g.wire("Context") + " context"
}

func (g *generator) frameSize(f *schema.Framing) {
	framing := g.wire("Framing")
	g.gap()
	g.block("private static int SizeOf"+f.Group.Name+"("+g.bytesAndContext()+")", func() {
		for _, magic := range f.Magic {
			g.block(fmt.Sprintf("if (%s.Contradicts(b, %d, %s))", framing, magic.At, span(magic.Bytes)), func() {
				g.Line("return %s.WrongMagic;", framing)
			})
		}
		if f.Kind == "length" {
			g.Line("return %s;", g.size(schema.FrameSize{Length: f.Length}))
		} else {
			g.sizeByID(f)
		}
	})
}

func (g *generator) sizeByID(f *schema.Framing) {
	tag, tags := f.Group.Tag, f.SizedTags()
	g.block(fmt.Sprintf("if (b.Length < %d)", f.TagAt+tag.Type.Bits/8), func() { g.Line("return 0;") })
	raw := typed{fmt.Sprintf("b[%d]", f.TagAt), "byte"}
	if tag.Type.Bits != 8 {
		g.Line("var r = new %s(%s);", g.wire("Reader"), from("b", f.TagAt))
		raw = readInt(tag.Type, tag.Name)
	}
	g.Line("return %s switch\n{", switchValue(raw, tag.Type, len(tags)))
	for _, value := range tags {
		client, server := f.Sizes(value, wire.Client), f.Sizes(value, wire.Server)
		if !slices.EqualFunc(client, server, schema.FrameSize.Equal) {
			g.sizeArms(f.Group, value, wire.Client, client, "context.From == "+g.side(wire.Client))
		}
		g.sizeArms(f.Group, value, wire.Server, server)
	}
	if f.Closed {
		g.Line("_ => %s.WrongMagic,\n};", g.wire("Framing"))
	} else {
		g.Line("_ => %s.UnknownId,\n};", g.wire("Framing"))
	}
}

// sizeArms prints the sizes that a tag has for one sender, the newest first.
func (g *generator) sizeArms(
	group *schema.Group, tag uint64, sender wire.Side, sizes []schema.FrameSize, tests ...string,
) {
	name := ""
	for _, side := range []wire.Side{wire.Both, sender} {
		if m := group.Member(tag, side); m != nil {
			name = " // " + m.Name()
		}
	}
	for _, size := range sizes {
		guards, features := slices.Clone(tests), g.protocol.Features
		if i := slices.IndexFunc(features, func(f *schema.Feature) bool { return f.Since == size.Since }); i >= 0 {
			guards = append(guards, g.atLeast("context", features[i]))
		}
		pattern := gen.TagValue(group.Tag.Type, tag)
		if len(guards) > 0 {
			pattern += " when " + strings.Join(guards, " && ")
		}
		g.Line("%s => %s,%s", pattern, g.size(size), name)
	}
}

func (g *generator) size(size schema.FrameSize) string {
	length := size.Length
	if length == nil {
		return strconv.Itoa(size.Bytes)
	}
	call := fmt.Sprintf("%s.ByLength(b, at: %d, bits: %d", g.wire("Framing"), length.At, length.Width*8)
	if length.Little {
		call += ", little: true"
	}
	if length.Varint {
		call += ", varint: true"
	}
	if length.Scale != 1 {
		call += fmt.Sprintf(", scale: %d", length.Scale)
	}
	if length.Offset != 0 {
		call += fmt.Sprintf(", offset: %d", length.Offset)
	}
	return call + ")"
}
