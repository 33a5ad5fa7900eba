package schema_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

var update = flag.Bool("update", false, "rewrite the messages beside the rejected schemas")

const header = "protocol t { transport tcp; port 1; endian big; framing id }\ngroup Packet { tag id: u8 }\n"

func parse(text string) (*schema.Protocol, error) {
	return schema.Parse(schema.NewSource("t.wire", text))
}

// Each schema in testdata/rejected has its messages in a .txt file beside it.
func TestRejected(t *testing.T) {
	paths, _ := filepath.Glob("testdata/rejected/*.wire")
	if len(paths) == 0 {
		t.Fatal("there are no schemas to reject")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			source, err := schema.ReadSource(path)
			if err != nil {
				t.Fatal(err)
			}
			source.Name = filepath.Base(path)
			_, err = schema.Parse(source)
			if err == nil {
				t.Fatal("it was accepted")
			}
			got, golden := err.Error()+"\n", strings.TrimSuffix(path, ".wire")+".txt"
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			want, _ := os.ReadFile(golden)
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("(-want +got; -update accepts)\n%s", diff)
			}
		})
	}
}

func TestLimits(t *testing.T) {
	var doubling, chain strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, "struct S%d { a: S%d; b: S%[2]d }\n", i, i+1)
	}
	for i := range 500 {
		fmt.Fprintf(&chain, "struct S%d { a: S%d }\n", i, i+1)
	}
	var heavy, misspelt strings.Builder
	_, lastDoublings, _ := strings.Cut(doubling.String(), "struct S48")
	heavy.WriteString("struct S48" + lastDoublings + "struct S60 {}\n")
	for i := range 300 {
		fmt.Fprintf(&heavy, "struct T%d { a: S48 }\n", i)
		fmt.Fprintf(&misspelt, "struct Name%d { a: Nmae%[1]d }\n", i)
	}
	for name, test := range map[string]struct{ text, want string }{
		"many heavy structs": {heavy.String(), "more than 500000 fields"},
		"many mistakes":      {misspelt.String(), "stopped after 200 mistakes"},
		"nested types":       {"type a = " + strings.Repeat("[1]", 10000) + "u8", "nested more than 64 deep"},
		"nested blocks":      {"struct A { a: bit\n" + strings.Repeat("if a {\n", 10000), "nested more than 64 deep"},
		"long condition":     {"struct A { a: bit; if a" + strings.Repeat(" or a", 10000) + " {} }", "nested more than 64 deep"},
		"doubling structs":   {doubling.String() + "struct S60 {}", "more than 20000 fields"},
		"doubling includes":  {strings.NewReplacer("a: ", "include ", "b: ", "include ").Replace(doubling.String()) + "struct S60 {}", "more than 20000 fields"},
		"chain of structs":   {chain.String() + "struct S500 {}", "within more than 64 other"},
		"not a schema":       {strings.Repeat("? ", 100000), "stopped after 200 mistakes"},
		"not text":           {"\xff\xfe", "not UTF-8"},
	} {
		if _, err := parse(header + test.text); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %.300v, want %q", name, err, test.want)
		}
	}
}

func TestLoadFindsTheOtherFiles(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.wire":  "\ufeff" + strings.ReplaceAll(header, "\n", "\r\n"),
		"part.WIRE":  "protocol t\nmessage A = Packet(1) {}\n",
		"other.wire": "protocol other\nnonsense",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"main.wire", "part.WIRE"} {
		p, err := schema.Load(filepath.Join(dir, name))
		if err != nil || p.Message("A") == nil || len(p.Files) != 2 {
			t.Errorf("from %s: %v", name, err)
		}
	}
}

func TestFrameSize(t *testing.T) {
	p, err := parse(header + `
		feature wide = client >= 6.0.1.7
		message Drop = Packet(8) from client { pad 13; if wide { grid: u8 } }
		message Ask = Packet(9) from client { pad 1 }
		message Tell = Packet(9) from server { length: u16 = size(rest) + 3; text: [..]utf8 }
		reserved Packet(20..21) { pad 4 }`)
	if err != nil {
		t.Fatal(err)
	}
	old := wire.NewVersion(6, 0, 1, 6)
	for _, test := range []struct {
		data string
		ctx  wire.Context
		size int
		err  error
	}{
		{"", wire.Context{From: wire.Client}, 0, nil},
		{"\x08", wire.Context{From: wire.Client}, 15, nil},
		{"\x08", wire.Context{From: wire.Client, Version: old + 1}, 15, nil},
		{"\x08", wire.Context{From: wire.Client, Version: old}, 14, nil},
		{"\x08", wire.Context{From: wire.Server}, 15, nil},
		{"\x09", wire.Context{From: wire.Client}, 2, nil},
		{"\x09\x01", wire.Context{From: wire.Server}, 0, nil},
		{"\x09\x01\x02", wire.Context{From: wire.Server}, 258, nil},
		{"\x09\x00\x02", wire.Context{From: wire.Server}, 0, wire.ErrMalformed},
		{"\x15", wire.Context{From: wire.Server}, 5, nil},
		{"\x16", wire.Context{From: wire.Server}, 0, wire.ErrUnknownID},
	} {
		if size, err := p.FrameSize([]byte(test.data), test.ctx); size != test.size || !errors.Is(err, test.err) {
			t.Errorf("%x, %+v: got %d, %v; want %d, %v", test.data, test.ctx, size, err, test.size, test.err)
		}
	}
}

func TestFormat(t *testing.T) {
	const untidy = "\n\n// About.  \r\nprotocol   t{transport tcp;port 1;endian big;framing id}\n\n\n" + `
enum E:u8{
a=1 // First.
    longer = -2// Second.
}
struct A ( w : bool ) {

  // Above.
n:u8=count( items )*2-1
  items : [ n ] [ .. ] u8 in 0 .. 9 , -1
if not(w or n==1){ p : P default( { x : - 1 } ) }else{pad .. 3}   // Beside.
      // Last.

}`
	const want = `// About.
protocol t { transport tcp; port 1; endian big; framing id }

enum E: u8 {
	a      = 1  // First.
	longer = -2 // Second.
}
struct A(w: bool) {
	// Above.
	n:     u8 = count(items) * 2 - 1
	items: [n][..]u8 in 0..9, -1
	if not (w or n == 1) { p: P default({x: -1}) } else { pad ..3 } // Beside.
	// Last.
}
`
	got, err := schema.Format(schema.NewSource("t.wire", untidy))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got)\n%s", err, diff)
	}
	if _, err := schema.Format(schema.NewSource("t.wire", header+"struct {")); err == nil {
		t.Error("a file with a syntax error was formatted")
	}
}

func TestBlocksNestAsDeepAsTheLimitSays(t *testing.T) {
	nested := func(ifs int) error {
		_, err := parse(header + "struct A { a: bit\n" + strings.Repeat("if a {\n", ifs) + "b: [2]u8\n" + strings.Repeat("}\n", ifs+1))
		return err
	}
	if err := nested(63); err != nil {
		t.Errorf("64 blocks: %v", err)
	}
	if err := nested(64); err == nil || !strings.Contains(err.Error(), "more than 64 deep") {
		t.Errorf("65 blocks: %v", err)
	}
}
