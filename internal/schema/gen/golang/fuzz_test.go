package golang_test

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/schema/gen/golang"
	"github.com/retrowire/retrowire/internal/schema/gen/json"
)

var (
	fileSet  = token.NewFileSet()
	packages = importer.ForCompiler(fileSet, "source", nil)
)

func typeCheck(code []byte) error {
	file, err := parser.ParseFile(fileSet, "generated.go", code, 0)
	if err != nil {
		return err
	}
	defer fileSet.RemoveFile(fileSet.File(file.Pos()))
	_, err = (&types.Config{Importer: packages}).Check("generated", fileSet, []*ast.File{file}, nil)
	return err
}

const header = "protocol t { transport udp; port 1; endian big; framing datagram }\n"

// awkward are schemas whose names or emptiness could trip the generator.
var awkward = []string{
	"group G { tag id: u8 }",
	"group G { tag id: u8 }\nmessage A = G(1) { g: G }\nenum E: u8 {}\nstruct S(x: u8) {}",
	`group G { n: u8 = count(s); s: [n]utf8; k: u8; tag id: u8 }
	struct P { pad 1 }
	struct S(range: bool, i: u8, r: u8, len: u8) { type: u8 = count(func); func: [type][2]u8 in 1..2; if range and i > r0 {} }
	const r0 = 1
	message A = G(1) { p: [2]P; item: [2][2][2][2]u8; out: u8; bits: bit }
	message B = G(2) { start: u8 = size(frame); frame: S(range: true, i: 1, r: 2, len: 3); switch k { else {} } }`,
	`group G { tag id: u8 }
	group Empty = G(1) { x: u8; tag kind: u8 }
	message A = G(2) { kind: u8 = tag(all); all: [..]Empty }
	message B = G(3) { n: u8 = count(some); wide: bool; if wide { some: [n]u8 } }
	message C = G(4) { n: u8 = count(a); a: [n]u8; switch n { case 0 {}; case 1..255 { b: u8 in 0..255 } } }`,
}

// FuzzSchema takes any text through the whole compiler. What the checker accepts
// must format to the same schema, and generate Go that type-checks.
func FuzzSchema(f *testing.F) {
	paths, _ := filepath.Glob("../../testdata/rejected/*.wire")
	accepted, _ := filepath.Glob("../../enginetest/everything/*/*.wire")
	for _, path := range slices.Concat(paths, accepted, []string{"../../enginetest/everything/everything.wire"}) {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	for _, text := range awkward {
		if _, err := schema.Parse(schema.NewSource("t.wire", header+text)); err != nil {
			f.Fatal(err)
		}
		f.Add(header + text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		source := schema.NewSource("t.wire", text)
		p, err := schema.Parse(source)
		if err != nil {
			_ = err.Error()
			return
		}
		_ = (&dynamic.Codec{Protocol: p}).CheckExamples()
		checkFormat(t, source, p)
		if golang.CheckNames(p) != nil || strings.Contains(text, "extern") {
			return
		}
		code, err := golang.Single(p, "generated")
		if err == nil {
			err = typeCheck(code)
		}
		if err != nil {
			t.Fatalf("%v\n%s", err, code)
		}
	})
}

func checkFormat(t *testing.T, source *schema.Source, p *schema.Protocol) {
	formatted, err := schema.Format(source)
	if err != nil {
		t.Fatal(err)
	}
	tidy := schema.NewSource("t.wire", formatted)
	if again, _ := schema.Format(tidy); again != formatted {
		t.Fatalf("formatting twice gives\n%s\nand once\n%s", again, formatted)
	}
	q, err := schema.Parse(tidy)
	if err != nil {
		t.Fatal(err)
	}
	before, err := json.Generate(p)
	if after, _ := json.Generate(q); err != nil || string(before) != string(after) {
		t.Fatalf("formatting has changed the schema (%v):\n%s", err, formatted)
	}
}

func TestNamesThatClashInGo(t *testing.T) {
	p, err := schema.Parse(schema.NewSource("t.wire", header+`
		group G { sender: u8 preset(1); tag id: u8 }
		const default_port = 1
		enum Item: u8 { box = 1 }
		struct ItemBox { a_1: u8; a1: u8 }
		message A = G(1) { decode: u8; get_sender: u8 }
		struct NewA {}`))
	if err != nil {
		t.Fatal(err)
	}
	_, err = golang.Files(p, "t")
	for _, name := range []string{"DefaultPort", "ItemBox", "A1", "Decode", "GetSender", "NewA"} {
		if err == nil || !strings.Contains(err.Error(), "needs the name "+name+",") {
			t.Errorf("%s is not reported in: %v", name, err)
		}
	}
}
