package typescript

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

// pascal turns player_id into PlayerId. An underscore stays where a name would be nothing without
// it, or would start with a digit.
func pascal(name string) string {
	var out strings.Builder
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
		out.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	if out.Len() == 0 || out.String()[0] <= '9' {
		return "_" + out.String()
	}
	return out.String()
}

// camel turns player_id into playerId, and GMLevel into gmLevel.
func camel(name string) string {
	name = pascal(name)
	capitals := len(name) - len(strings.TrimLeft(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
	if capitals > 1 && capitals < len(name) {
		capitals-- // The last one starts the next word.
	}
	return strings.ToLower(name[:capitals]) + name[capitals:]
}

func constName(c *schema.Const) string     { return strings.ToUpper(c.Name) }
func featureName(f *schema.Feature) string { return "VERSION_" + strings.ToUpper(f.Name) }
func flagName(first *schema.Field) string  { return "has" + pascal(first.Name) }

// tableName names the messages that a field of the group's type may hold.
func tableName(g *schema.Group, given bool) string {
	if given {
		return camel(g.Name) + "ByTag"
	}
	return camel(g.Name) + "Group"
}

// entryName is what follows "read" and "write" in the names of an entry's functions.
func entryName(m *schema.Message, e *plan.Entry) string {
	switch {
	case e.Group == nil:
		return m.Name
	case e.Given:
		return m.Name + "Given" + e.Group.Name
	}
	return m.Name + "In" + e.Group.Name
}

var unsafeInPath = regexp.MustCompile(`[^a-z0-9_-]`)

// moduleOf returns the module for a file of the schema. Its name is safe in a URL, and differs from
// the others' on a file system that ignores case.
func (g *generator) moduleOf(file *schema.File) string {
	stem := func(f *schema.File) string {
		name := strings.TrimSuffix(filepath.Base(f.Source.Name), ".wire")
		return "messages/" + unsafeInPath.ReplaceAllString(strings.ToLower(name), "_")
	}
	i := slices.Index(g.protocol.Files, file)
	if slices.ContainsFunc(g.protocol.Files[:i], func(f *schema.File) bool { return stem(f) == stem(file) }) {
		return stem(file) + "." + strconv.Itoa(i)
	}
	return stem(file)
}

// globals are what the generated code uses of JavaScript's own, and what it declares for any schema.
var globals = strings.Fields("BigInt Math Number Uint8Array DEFAULT_PORT ExternTypes createConnection allMessages")

// keywords cannot be the names of variables.
var keywords = strings.Fields(`arguments await break case catch class const continue debugger default delete do else
	enum eval export extends false finally for function if implements import in instanceof interface let new null
	package private protected public return static super switch this throw true try typeof undefined var void while
	with yield r w m wire externs`)

// inherited are the properties that every object has, so that a field of that name is never absent.
var inherited = strings.Fields(
	"constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf")

// claimNames finds the module of each top-level name, and reports those that clash.
func (g *generator) claimNames() error {
	var mistakes schema.Diagnostics
	namespace := func(owner string, reserved ...string) gen.Namespace {
		return gen.NewNamespace("TypeScript", &mistakes, owner, reserved...)
	}
	g.homes = map[string]string{"externs": externsModule, "ExternTypes": externsModule, "allMessages": groupsModule}
	top := namespace("the generated code itself", globals...)
	for _, file := range g.protocol.Files {
		for _, declared := range file.Decls {
			home, names := g.namesOf(declared)
			for _, name := range names {
				top.Claim(name, declared.Declaration())
				g.homes[name] = cmp.Or(home, g.moduleOf(file))
			}
			switch d := declared.(type) {
			case *schema.Enum:
				members := namespace("")
				for _, member := range d.Members {
					members.Claim(pascal(member.Name), &member.Decl)
				}
			case *schema.Struct:
				g.structShape(d).claim(namespace("every object", inherited...), &mistakes)
			case *schema.Message:
				messageShape(g.plan.Messages[d]).claim(namespace("every object", inherited...), &mistakes)
			}
		}
	}
	g.anyMessage, g.anyState = g.freeName("Message", groupsModule), g.freeName("State", indexModule)
	return mistakes.Err()
}

// freeName declares a name that the schema may well have too, and in that case puts "Any" before it.
func (g *generator) freeName(name, home string) string {
	for g.homes[name] != "" {
		name = "Any" + name
	}
	g.homes[name] = home
	return name
}

// namesOf returns the top-level names that a declaration needs, and their module unless that is its file's.
func (g *generator) namesOf(declared schema.Declared) (home string, names []string) {
	switch d := declared.(type) {
	case *schema.Const:
		names = []string{constName(d)}
	case *schema.Feature:
		names = []string{featureName(d)}
	case *schema.Named, *schema.Enum, *schema.Extern:
		names = []string{declared.Declaration().Name}
	case *schema.Struct:
		if !d.IncludedOnly {
			names = []string{d.Name, "create" + d.Name, "read" + d.Name, "write" + d.Name}
		}
	case *schema.Message:
		names = []string{d.Name, "create" + d.Name}
		for _, e := range g.plan.Messages[d].Entries {
			names = append(names, "read"+entryName(d, e), "write"+entryName(d, e))
		}
	case *schema.Group:
		return groupsModule, []string{d.Name, "identify" + d.Name, tableName(d, false), tableName(d, true)}
	}
	return "", names
}
