// Package typescript generates readers and writers in TypeScript, as a folder that has its run
// time inside. docs/library/typescript.md describes what users get.
package typescript

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/plan"
)

//go:embed runtime/*.ts
var runtime embed.FS

// The modules that every protocol has, besides one in messages/ for each file of its schema.
const (
	indexModule   = "index"
	groupsModule  = "groups"
	externsModule = "externs"
	runtimeModule = "runtime/index"
	zlibModule    = "runtime/zlib"
)

// A generator holds what all modules of a protocol share.
type generator struct {
	protocol *schema.Protocol
	plan     *plan.Plan
	bounded  map[*schema.Field]bool
	// homes has the module that declares each top-level name.
	homes map[string]string
	// anyMessage and anyState name the unions of all messages and of all states.
	anyMessage, anyState string
}

// Files returns the folder of a protocol. Its errors are [schema.Diagnostics] about what
// TypeScript cannot take.
func Files(p *schema.Protocol) ([]gen.File, error) {
	g := &generator{protocol: p, plan: plan.Lower(p), bounded: gen.BoundedExterns(p)}
	if err := g.claimNames(); err != nil {
		return nil, err
	}
	var files []gen.File
	var exported []string
	add := func(name string, body func(*module)) {
		m := &module{generator: g, name: name, imports: map[string]bool{}, out: &gen.Printer{Indent: "\t"}}
		body(m)
		if m.out.String() != "" {
			files, exported = append(files, g.file(name+".ts", m.text())), append(exported, name)
		}
	}
	for _, file := range p.Files {
		add(g.moduleOf(file), func(m *module) { m.declarations(file) })
	}
	add(groupsModule, (*module).groups)
	add(externsModule, (*module).externs)
	add(indexModule, func(m *module) { m.index(exported) })
	return append(append(files, g.runtime()...), g.file("tsconfig.json", tsconfig)), nil
}

const tsconfig = `{
	"compilerOptions": {
		"strict": true,
		"target": "es2022",
		"module": "nodenext",
		// A reader or a writer is quicker to make if its fields are only assigned.
		"useDefineForClassFields": false,
		"declaration": true,
		"skipLibCheck": true,
		"types": [],
		"rootDir": ".",
		"outDir": "dist"
	},
	"files": ["index.ts"]
}
`

func (g *generator) file(name, text string) gen.File {
	banner := fmt.Sprintf("// %s from the schema of %s. DO NOT EDIT.\n\n", gen.Banner, g.protocol.Name)
	return gen.File{Name: name, Content: []byte(banner + text)}
}

// runtime returns the run time. It leaves zlib out where it can, so that nothing need be installed.
func (g *generator) runtime() (files []gen.File) {
	var index strings.Builder
	names, _ := fs.Glob(runtime, "runtime/*.ts")
	for _, name := range names {
		if name == zlibModule+".ts" && !NeedsZlib(g.protocol) {
			continue
		}
		code, _ := runtime.ReadFile(name)
		files = append(files, g.file(name, string(code)))
		fmt.Fprintf(&index, "export * from %s;\n", importPath(runtimeModule, strings.TrimSuffix(name, ".ts")))
	}
	return append(files, g.file(runtimeModule+".ts", index.String()))
}

// NeedsZlib reports whether a protocol's code imports the package fflate.
func NeedsZlib(p *schema.Protocol) bool {
	return compressesFrames(p) || slices.ContainsFunc(p.Files, func(file *schema.File) bool {
		return slices.ContainsFunc(file.Decls, compressesFields)
	})
}

func compressesFields(declared schema.Declared) bool {
	var block schema.Block
	switch d := declared.(type) {
	case *schema.Struct:
		block = d.Body
	case *schema.Group:
		block = d.Header
	case *schema.Message:
		block = d.Body
	}
	for stmt := range block.All() {
		if f, ok := stmt.(*schema.Field); ok && f.Inflated != 0 {
			return true
		}
	}
	return false
}

func compressesFrames(p *schema.Protocol) bool {
	return slices.ContainsFunc(p.Transitions, func(t *schema.Transition) bool { return t.Threshold != nil })
}

// A module is one file being printed.
type module struct {
	*generator
	name string
	out  *gen.Printer
	// imports has the top-level names that the module uses: true as a value, false only as a type.
	imports map[string]bool
}

func (m *module) line(format string, args ...any) { m.out.Line(format, args...) }

// use returns the name of a function or a constant, and imports it.
func (m *module) use(name string) string {
	m.imports[name] = true
	return name
}

// useType returns the name of a type, and imports it.
func (m *module) useType(name string) string {
	if !m.imports[name] {
		m.imports[name] = false
	}
	return name
}

// wire returns a name of the run time.
func (m *module) wire(name string) string { return m.use("wire") + "." + name }

// text returns the module with its imports.
func (m *module) text() string {
	head := gen.Printer{Indent: "\t"}
	if m.imports["wire"] {
		head.Line("import * as wire from %s;", importPath(m.name, runtimeModule))
	}
	byModule := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(m.imports)) {
		switch home := m.homes[name]; {
		case home == m.name || name == "wire":
		case m.imports[name]:
			byModule[home] = append(byModule[home], name)
		default:
			byModule[home] = append(byModule[home], "type "+name)
		}
	}
	for _, home := range slices.Sorted(maps.Keys(byModule)) {
		head.Line("%s", listed("import { ", byModule[home], " } from "+importPath(m.name, home)+";"))
	}
	return strings.TrimLeft(head.String()+m.out.String(), "\n")
}

// importPath ends in .js, which tsc in all its modes and the bundlers take for the .ts file.
func importPath(from, to string) string {
	switch dir := path.Dir(from); dir {
	case path.Dir(to):
		to = "./" + path.Base(to)
	case ".":
		to = "./" + to
	default:
		to = "../" + to
	}
	return quote(to + ".js")
}

// lineWidth leaves room for a few levels of indentation.
const lineWidth = 108

// listed joins items with commas: on one line if that fits, and otherwise on one line each.
func listed(before string, items []string, after string) string {
	line := before + strings.Join(items, ", ") + after
	switch {
	case len(items) == 0:
		return strings.TrimRight(before, " ") + strings.TrimLeft(after, " ")
	case len(line) <= lineWidth && !strings.Contains(line, "\n"):
		return line
	}
	return strings.TrimRight(before, " ") + "\n" + strings.Join(items, ",\n") + ",\n" + strings.TrimLeft(after, " ")
}

// doc prints a comment of those paragraphs that are not empty.
func (m *module) doc(paragraphs ...string) {
	paragraphs = slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" })
	text := strings.ReplaceAll(strings.Join(paragraphs, "\n\n"), "*/", `*\/`)
	switch {
	case text == "":
	case !strings.Contains(text, "\n"):
		m.out.Verbatim("/** " + text + " */")
	default:
		m.out.Verbatim("/**")
		for line := range strings.SplitSeq(text, "\n") {
			m.out.Verbatim(strings.TrimRight(" * "+line, " "))
		}
		m.out.Verbatim(" */")
	}
}

// begin starts a top-level declaration.
func (m *module) begin(paragraphs ...string) {
	m.line("")
	m.doc(paragraphs...)
}
