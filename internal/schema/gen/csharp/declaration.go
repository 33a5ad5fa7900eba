package csharp

import (
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
)

func (g *generator) named(t *schema.Named) {
	base, value := intType(t.Base), property(t.Name, "value")
	g.doc(t.Doc)
	g.block(fmt.Sprintf("public readonly partial record struct %s(%s %s)", t.Name, base, value), func() {
		g.Line("public static implicit operator %s(%s value) => new(value);\n", t.Name, base)
		g.Line("public static implicit operator %s(%s value) => value.%s;\n", base, t.Name, value)
		g.Line("public override string ToString() => %s.ToString();", value)
	})
}

func (g *generator) enum(t *schema.Enum) {
	g.doc(t.Doc)
	if slices.ContainsFunc(t.Members, func(m *schema.EnumMember) bool { return m.Flag }) {
		g.Line("[Flags]")
	}
	g.block("public enum "+t.Name+" : "+intType(t.Base), func() {
		for _, m := range t.Members {
			g.comment("summary", m.Doc)
			if m.Flag {
				g.Line("%s = %#x,", pascal(m.Name), m.Value)
			} else {
				g.Line("%s = %s,", pascal(m.Name), t.Base.Format(m.Value))
			}
		}
	})
}

func (g *generator) extern(t *schema.Extern) {
	g.doc(t.Doc, "It is plain bytes, until a part of this class that you write overrides Read and Write.")
	g.Line("public sealed partial class %s : %s;", t.Name, g.wire("Extern"))
}

func (g *generator) structure(st *schema.Struct) {
	if st.IncludedOnly {
		return
	}
	kind, readonly := "sealed partial class", ""
	if isRecord(&schema.StructRef{Struct: st}) {
		kind, readonly = "partial record struct", "readonly "
	}
	g.doc(st.Doc)
	g.block("public "+kind+" "+st.Name, func() {
		g.properties(st.Name, st.Body)

		r := g.reader(st.Name, st.Body, st.Params)
		g.gap()
		g.block(fmt.Sprintf("internal %s ReadFrom(%s)", st.Name, r.signature(st.Params)), func() {
			r.ops(g.plan.Structs[st])
			g.Line("return this;")
		})

		w := g.writer(st.Name, st.Body, st.Params)
		g.gap()
		g.block(fmt.Sprintf("internal %svoid WriteTo(%s)", readonly, w.signature(st.Params)), func() {
			w.ops(g.plan.Structs[st])
		})
	})
}

// properties prints the fields of a layout, and notes them as the members of the class at hand.
func (g *generator) properties(owner string, block schema.Block) {
	members := map[string]string{}
	for _, name := range inherited {
		members[name] = ""
	}
	for _, field := range block.Fields() {
		members[property(owner, field.Name)] = g.propertyType(field.Type)
	}
	g.members = members

	conditions := block.Conditions()
	for _, field := range block.Fields() {
		name, notes := property(owner, field.Name), fieldNotes(field)
		if hasPresence(block, field) {
			g.doc("Whether the message goes on with " + name + ".")
			g.Line("public bool %s { get; set; }", presence(owner, field))
			notes = append(notes, "Written only if "+presence(owner, field)+" is set.")
		}
		if when := conditions[field.Name]; when != "" {
			notes = append(notes, "Only if "+when+".")
		}
		g.doc(field.Doc, notes...)
		initializer := g.initializer(field)
		if initializer != "" {
			initializer = " = " + initializer + ";"
		}
		g.Line("public %s %s { get; set; }%s", g.propertyType(field.Type), name, initializer)
	}
}

// hasPresence reports whether a field is the first of a block after "if remaining".
func hasPresence(block schema.Block, field *schema.Field) bool {
	for stmt := range block.All() {
		if s, ok := stmt.(*schema.IfRemaining); ok && s.First.Name == field.Name {
			return true
		}
	}
	return false
}
