// Package vectors holds both engines to messages that other programs wrote. It
// is for tests.
//
// The files are not part of this repository: they lie in a folder named shared
// beside it. Without that folder a test skips, or with CI set, fails.
package vectors

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/retrowire/retrowire/wire"
)

// Path returns the path of a shared file, such as "vectors/uo.jsonl".
func Path(t testing.TB, name string) string {
	t.Helper()
	_, self, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(self), "..", "..", "..", "..", "shared", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("CI needs the shared test data: %v", err)
		}
		t.Skipf("the shared test data is not beside this checkout: %v", err)
	}
	return path
}

// Lines returns the JSON objects of a shared file that has one on each line.
func Lines[T any](t testing.TB, name string) []T {
	t.Helper()
	text, err := os.ReadFile(Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	var lines []T
	objects := json.NewDecoder(bytes.NewReader(text))
	for objects.UseNumber(); objects.More(); {
		var line T
		if err := objects.Decode(&line); err != nil {
			t.Fatalf("%s, line %d: %v", name, len(lines)+1, err)
		}
		lines = append(lines, line)
	}
	return lines
}

// A Vector is a message's bytes and some of its values. The names in it are not
// the schema's.
type Vector struct {
	From, Message, Version, Note string
	Hex                          Hex
	Values                       map[string]any
}

// Hex is bytes that JSON gives as hex.
type Hex []byte

// UnmarshalText implements [encoding.TextUnmarshaler].
func (h *Hex) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

// Context returns the context in which the vector is coded.
func (v Vector) Context() wire.Context {
	ctx := wire.Context{From: wire.Client}
	if v.From == "server" {
		ctx.From = wire.Server
	}
	ctx.Version, _ = wire.ParseVersion(v.Version) // none is the newest
	return ctx
}
