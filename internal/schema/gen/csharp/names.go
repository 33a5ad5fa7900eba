package csharp

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

var keywords = strings.Fields(`abstract as base bool break byte case catch char checked class const continue decimal
	default delegate do double else enum event explicit extern false finally fixed float for foreach goto if implicit
	in int interface internal is lock long namespace new null object operator out override params private protected
	public readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true try
	typeof uint ulong unchecked unsafe ushort using virtual void volatile while`)

// inherited are the members that a generated class or record has besides its properties.
var inherited = strings.Fields(`ChangeState Clone Decode DecodeFrom Encode Equals Finalize GetHashCode GetType
	MemberwiseClone PrintMembers ReadBody ReadFrom ReferenceEquals ToString TryEncode WireInfo WriteBody WriteTo`)

// protocolMembers are those of the class Protocol that every schema has.
var protocolMembers = strings.Fields(`Decode DefaultPort Equals FrameSize GetHashCode GetType Identify MemberwiseClone
	Prelude Protocol ReferenceEquals SizeOf ToString TryDecode`)

// pascal turns player_id into PlayerId. C# writes no initialism in capitals.
func pascal(name string) string {
	var out strings.Builder
	for word := range strings.FieldsFuncSeq(name, isSeparator) {
		out.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	if out.Len() == 0 || unicode.IsDigit(rune(out.String()[0])) {
		return "_" + out.String()
	}
	return out.String()
}

func isSeparator(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// property returns the name of a field within a type. C# lets no member have its type's name.
func property(owner, field string) string {
	name := pascal(field)
	if name == owner || slices.Contains(inherited, name) {
		return name + "Value"
	}
	return name
}

// presence returns the name of the property that says whether a block after "if remaining" is there.
func presence(owner string, first *schema.Field) string { return property(owner, "has_"+first.Name) }

func featureName(f *schema.Feature) string { return "Version" + pascal(f.Name) }

func interfaceName(group *schema.Group) string { return "I" + group.Name }

// entryMethod returns the name of the method that reads or writes a message from an entry on.
func entryMethod(verb string, e *plan.Entry) string {
	switch {
	case e.Given:
		return verb + "Given" + e.Group.Name
	case e.Group != nil:
		return verb + "In" + e.Group.Name
	case verb == "Read":
		return "ReadFrom"
	}
	return "WriteTo"
}

// locals hands out the variable names of one method.
type locals map[string]bool

func (l locals) take(name string) string {
	name = pascal(name)
	name = strings.ToLower(name[:1]) + name[1:]
	unique := name
	for i := 2; l[unique]; i++ {
		unique = name + strconv.Itoa(i)
	}
	l[unique] = true
	if slices.Contains(keywords, unique) {
		return "@" + unique
	}
	return unique
}

// fileNames returns a name for each file of the schema. They differ in more than letter case,
// which some file systems ignore.
func fileNames(p *schema.Protocol) (names []string) {
	taken := map[string]bool{}
	for _, file := range p.Files {
		name := pascal(strings.TrimSuffix(filepath.Base(file.Source.Name), ".wire"))
		for taken[strings.ToLower(name)] {
			name += "_"
		}
		taken[strings.ToLower(name)] = true
		names = append(names, name+".cs")
	}
	return names
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func isNamespace(name string) bool {
	return !slices.ContainsFunc(strings.Split(name, "."), func(part string) bool {
		return !identifier.MatchString(part) || slices.Contains(keywords, part) || part == "System"
	})
}

// typeName returns the name of the type that a declaration gives, or "" if it gives none.
func typeName(decl schema.Declared) string {
	switch d := decl.(type) {
	case *schema.Named, *schema.Enum, *schema.Extern, *schema.Message:
		return d.Declaration().Name
	case *schema.Struct:
		if !d.IncludedOnly {
			return d.Name
		}
	case *schema.Group:
		if len(d.Header.Fields()) > 0 {
			return interfaceName(d)
		}
	}
	return ""
}

func typeNames(p *schema.Protocol) map[string]bool {
	names := map[string]bool{}
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			names[typeName(decl)] = true
		}
	}
	return names
}

// wire returns the name of one of the run time's types.
func (g *generator) wire(name string) string { return g.imported(g.namespace+".Wire", name) }

// imported returns the name of another namespace's type, in full where the short one is hidden.
func (g *generator) imported(namespace, name string) string {
	if g.types[name] || g.isHidden(name) {
		return "global::" + namespace + "." + name
	}
	return name
}

// own returns the name by which an expression can reach the static members of a generated type.
func (g *generator) own(name string) string {
	if g.isHidden(name) {
		return "global::" + g.namespace + "." + name
	}
	return name
}

// isHidden reports whether a member hides a type. One that is of that very type does not.
func (g *generator) isHidden(name string) bool {
	memberType, found := g.members[name]
	return found && memberType != name
}

// checkNames reports names that would clash in C#.
func (g *generator) checkNames() error {
	var mistakes schema.Diagnostics
	namespace := func(reserved ...string) gen.Namespace {
		return gen.NewNamespace("C#", &mistakes, "the generated code itself", reserved...)
	}
	types, states := namespace("Protocol", "System", "Wire"), namespace("Unreadable")
	statics := namespace(protocolMembers...)
	for _, root := range g.protocol.Roots {
		states.Claim(root.Name, &root.Decl)
	}
	for _, file := range g.protocol.Files {
		for _, decl := range file.Decls {
			if name := typeName(decl); name != "" {
				types.Claim(name, decl.Declaration())
			}
			for _, name := range staticNames(decl) {
				statics.Claim(name, decl.Declaration())
			}
			g.claimMembers(namespace, decl)
		}
	}
	return mistakes.Err()
}

// staticMembers returns those of the class Protocol that a schema names.
func staticMembers(p *schema.Protocol) map[string]string {
	members := map[string]string{}
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			for _, name := range staticNames(decl) {
				members[name] = ""
			}
		}
	}
	return members
}

// staticNames returns the members that a declaration may add to the class Protocol.
func staticNames(decl schema.Declared) (names []string) {
	switch d := decl.(type) {
	case *schema.Const:
		return []string{pascal(d.Name)}
	case *schema.Feature:
		return []string{featureName(d)}
	case *schema.Group:
		for _, verb := range []string{"Identify", "SizeOf", "ReadNested", "WriteNested", "ReadGiven", "WriteGiven"} {
			names = append(names, verb+d.Name)
		}
	}
	return names
}

func (g *generator) claimMembers(namespace func(reserved ...string) gen.Namespace, decl schema.Declared) {
	var block schema.Block
	methods := slices.Clone(inherited)
	switch d := decl.(type) {
	case *schema.Enum:
		members := namespace()
		for _, m := range d.Members {
			members.Claim(pascal(m.Name), &m.Decl)
		}
		return
	case *schema.Struct:
		block = d.Body
	case *schema.Message:
		block = g.plan.Messages[d].Statements
		for _, e := range g.plan.Messages[d].Entries {
			methods = append(methods, entryMethod("Read", e), entryMethod("Write", e))
		}
	default:
		return
	}
	members, owner := namespace(methods...), decl.Declaration()
	members.Claim(owner.Name, owner)
	for _, field := range block.Fields() {
		members.Claim(property(owner.Name, field.Name), &field.Decl)
		if hasPresence(block, field) {
			members.Claim(presence(owner.Name, field), &field.Decl)
		}
	}
}
