package golang_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/schema/gen/golang"
)

const userProgram = `package main

import (
	"os"

	"example.com/mine/pong"
	"github.com/retrowire/retrowire/wire"
)

func main() {
	conn := wire.NewConn(os.Stdout, wire.Client, wire.NewFramer(pong.FrameSize), pong.Decode)
	if err := conn.WriteMessage(&pong.Join{Side: pong.SideRight, Name: "Ann"}); err != nil {
		panic(err)
	}
}
`

// The manual's own schema, generated into a module that is not ours.
func TestAUsersModuleBuilds(t *testing.T) {
	root, _ := filepath.Abs("../../../..")
	manual, err := os.ReadFile(filepath.Join(root, "docs", "tools", "schema-language.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(manual), "```wire\n")
	text, _, _ = strings.Cut(text, "```")
	p, err := schema.Parse(schema.NewSource("pong.wire", text))
	if err == nil {
		err = (&dynamic.Codec{Protocol: p}).CheckExamples()
	}
	if err != nil {
		t.Fatal(err)
	}

	dir := t.TempDir()
	for name, content := range map[string]string{
		"main.go": userProgram,
		"go.mod": "module example.com/mine\ngo 1.26.0\nrequire github.com/retrowire/retrowire v0.0.0\n" +
			"replace github.com/retrowire/retrowire => " + strconv.Quote(root),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if err := golang.Write(p, p.Name, filepath.Join(dir, "pong")); err != nil {
		t.Fatal(err)
	}
	run := exec.CommandContext(t.Context(), "go", "run", ".")
	run.Dir, run.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	if out, err := run.CombinedOutput(); err != nil || string(out) != string(p.Message("Join").Examples[0].Bytes) {
		t.Errorf("%v: %q", err, out)
	}
}
