package typescript_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/gen/gentest"
	"github.com/retrowire/retrowire/internal/schema/gen/typescript"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
)

type result struct {
	Passed   int
	Failures []string
}

func (r result) check(t *testing.T, protocol string, cases int) {
	t.Helper()
	if r.Passed != cases {
		t.Errorf("%s: %d of %d cases pass\n%s", protocol, r.Passed, cases, strings.Join(r.Failures, "\n"))
	}
}

func TestGeneratedCode(t *testing.T) {
	w := newWorkspace(t)
	cases := map[string]int{}
	var imports, entries strings.Builder
	for _, codec := range append(gentest.Codecs(t), gentest.Load(t, "testdata/awkward.wire")) {
		name := codec.Protocol.Name
		if cases[name] != 0 {
			t.Fatalf("two protocols are called %s", name)
		}
		w.generate(codec.Protocol)
		cases[name] = gentest.WriteCorpus(t, w.dir, codec)
		fmt.Fprintf(&imports, "import * as %[1]s from \"./%[1]s/index.js\";\n", name)
		fmt.Fprintf(&entries, "%s, ", name)
	}
	t.Log(cases)
	w.write("corpus.ts", imports.String()+`import { type Codec, run } from "./runner.js";
		const codecs: Record<string, Codec> = { `+entries.String()+` };
		export const names = Object.keys(codecs);
		export const check = (name: string, corpus: string) => run(codecs[name]!, corpus);`)
	w.write("mark.ts", documentedExample(t))
	w.bundle("corpus", "browser")

	t.Run("is strict", func(t *testing.T) {
		w := workspace{t, w.dir}
		w.typeCheck()
		w.run(w.path("node_modules/.bin/tsc"), "--project", "worlds") // With the folder's own tsconfig.json.
	})
	t.Run("passes the corpus in Node", func(t *testing.T) {
		out := workspace{t, w.dir}.run("node", "--input-type=module", "--eval", `
			import { readFileSync } from "node:fs";
			import { check, names } from "./corpus.mjs";
			const results = names.map((name) => [name, check(name, readFileSync(name + ".jsonl", "utf8"))]);
			console.log(JSON.stringify(Object.fromEntries(results)));`)
		var results map[string]result
		if err := json.Unmarshal([]byte(out), &results); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		for name, n := range cases {
			results[name].check(t, name, n)
		}
	})
	t.Run("passes the corpus in Chromium", func(t *testing.T) {
		server := httptest.NewServer(http.FileServer(http.Dir(w.dir)))
		defer server.Close()
		page := browsertest.Open(t, server.URL)
		for name, n := range cases {
			browsertest.Eval[result](page, `Promise.all([import("/corpus.mjs"), fetch(%s).then((r) => r.text())])
				.then(([{ check }, corpus]) => check(%s, corpus))`, name+".jsonl", name).check(t, name, n)
		}
	})
	t.Run("refuses mistakes and takes externs", func(t *testing.T) {
		w := workspace{t, w.dir}
		w.run("node", w.bundle("usage", "node"))
	})
	t.Run("marks a cell as the docs show", func(t *testing.T) { markCell(t, workspace{t, w.dir}) })
}

func parse(t *testing.T, declarations string) *schema.Protocol {
	t.Helper()
	p, err := schema.Parse(schema.NewSource("t.wire", `
		protocol t { transport udp; port 7; endian big; framing datagram }
		group Packet { tag id: u8 }
		`+declarations))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestWhatTypeScriptCannotTakeIsNamed(t *testing.T) {
	for declarations, want := range map[string]string{
		`message A = Packet(1) { a_1: u8; a1: u8 }`:                      "a1 needs the name a1, and so does a_1",
		`message A = Packet(1) { to_string: u8 }`:                        "toString, and so does every object",
		`message Uint8Array = Packet(1) {}`:                              "and so does the generated code itself",
		`const lot = 1; type LOT = u8; message A = Packet(1) { a: LOT }`: "LOT needs the name LOT, and so does lot",
	} {
		if _, err := typescript.Files(parse(t, declarations)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", declarations, err, want)
		}
	}
}

func TestOnlyZlibNeedsAPackage(t *testing.T) {
	importsPackage := func(files []gen.File) (found bool) {
		for _, file := range files {
			found = found || strings.Contains(string(file.Content), `from "fflate"`)
		}
		return found
	}
	for attribute, want := range map[string]bool{"": false, "compressed(zlib, 9)": true} {
		files, err := typescript.Files(parse(t, "message A = Packet(1) { a: [..]byte "+attribute+" }"))
		if err != nil || importsPackage(files) != want {
			t.Errorf("with %q it imports fflate: %t (%v)", attribute, !want, err)
		}
	}
}
