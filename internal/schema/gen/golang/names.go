package golang

import (
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// names turns a schema's names into Go's.
type names struct{ initialisms []string }

func namesFor(p *schema.Protocol) names {
	common := strings.Fields("api ascii cdn cpu dns html http id ip json os smtp sql tcp udp ui uri url utf8 uuid xml")
	return names{append(common, p.Initialisms...)}
}

// exported turns player_id into PlayerID.
func (n names) exported(name string) string {
	var out strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
		switch stem := strings.TrimSuffix(word, "s"); {
		case slices.Contains(n.initialisms, word):
			out.WriteString(strings.ToUpper(word))
		case slices.Contains(n.initialisms, stem):
			out.WriteString(strings.ToUpper(stem) + "s")
		default:
			out.WriteString(strings.ToUpper(word[:1]) + word[1:])
		}
	}
	return out.String()
}

// unexported turns player_id into playerID, and GMLevel into gmLevel.
func (n names) unexported(name string) string {
	name = n.exported(name)
	capitals := len(name) - len(strings.TrimLeft(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
	if capitals > 1 && capitals < len(name) {
		capitals-- // the last one starts the next word
	}
	return strings.ToLower(name[:capitals]) + name[capitals:]
}

func (n names) member(e *schema.Enum, m *schema.EnumMember) string {
	return e.Name + n.exported(m.Name)
}

func (n names) feature(f *schema.Feature) string { return "Version" + n.exported(f.Name) }

func (n names) presence(first *schema.Field) string { return "Has" + n.exported(first.Name) }

// locals hands out the variable names of one function.
type locals map[string]bool

func newLocals() locals {
	return locals{"b": true, "c": true, "m": true, "r": true, "w": true, "err": true,
		"wire": true, "math": true, "binary": true, "netip": true}
}

func (l locals) take(name string) string {
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil {
		name += "Value"
	}
	unique := name
	for i := 2; l[unique]; i++ {
		unique = name + strconv.Itoa(i)
	}
	l[unique] = true
	return unique
}

func newNamespace(ds *schema.Diagnostics, owner string, reserved ...string) gen.Namespace {
	return gen.NewNamespace("Go", ds, owner, reserved...)
}

// CheckNames reports, as [schema.Diagnostics], names that would clash in Go.
func CheckNames(p *schema.Protocol) error {
	var ds schema.Diagnostics
	n, top := namesFor(p), newNamespace(&ds, "the generated package itself", "Decode", "DefaultPort", "FrameSize")
	if p.HasStates() {
		top.Claim("NewStream", &p.Decl)
	}
	for _, root := range p.Roots {
		if namesStates(p) {
			top.Claim(stateName(root), &root.Decl)
		}
	}
	for _, file := range p.Files {
		for _, declared := range file.Decls {
			switch decl := declared.Declaration(); d := declared.(type) {
			case *schema.Const:
				top.Claim(n.exported(d.Name), decl)
			case *schema.Feature:
				top.Claim(n.feature(d), decl)
			case *schema.Named, *schema.Extern:
				top.Claim(decl.Name, decl)
			case *schema.Enum:
				top.Claim(d.Name, decl)
				top.Claim(n.nameTable(d), decl)
				for _, m := range d.Members {
					top.Claim(n.member(d, m), &m.Decl)
				}
			case *schema.Group:
				top.Claim(d.Name, decl)
			case *schema.Struct:
				n.claimType(top, decl, d.Body, newNamespace(&ds, ""))
			case *schema.Message:
				methods := []string{"Append", "Decode", "Validate", "WireInfo"}
				for _, f := range sharedHeader(d) {
					methods = append(methods, "Get"+n.exported(f.Name), "Set"+n.exported(f.Name))
				}
				n.claimType(top, decl, plan.Statements(d), newNamespace(&ds, "a method of every message", methods...))
			}
		}
	}
	return ds.Err()
}

func (n names) nameTable(e *schema.Enum) string { return "namesOf" + e.Name }

func (n names) claimType(top gen.Namespace, decl *schema.Decl, block schema.Block, fields gen.Namespace) {
	top.Claim(decl.Name, decl)
	if needsConstructor(block) {
		top.Claim("New"+decl.Name, decl)
	}
	for _, f := range block.Fields() {
		fields.Claim(n.exported(f.Name), &f.Decl)
	}
	for _, first := range presences(block) {
		fields.Claim(n.presence(first), &first.Decl)
	}
}
