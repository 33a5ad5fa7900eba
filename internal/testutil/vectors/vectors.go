// Package vectors holds both engines to messages that other programs wrote. It
// is for tests.
//
// The files are not part of this repository: they lie in a folder named shared
// beside it. Without that folder a test skips, unless RETROWIRE_REQUIRE_SHARED
// is set, which makes it fail.
package vectors

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/retrowire/retrowire/wire"
)

// Path returns the path of a shared file, such as "vectors/uo.jsonl".
func Path(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(checkout(t), "..", "shared", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		if os.Getenv("RETROWIRE_REQUIRE_SHARED") != "" {
			t.Fatalf("RETROWIRE_REQUIRE_SHARED is set, and the shared test data is missing: %v", err)
		}
		t.Skipf("the shared test data is not beside this checkout: %v", err)
	}
	return path
}

// checkout returns the module's root folder. A test runs in its package's folder,
// somewhere below that.
func checkout(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the test does not run inside a checkout")
	return ""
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
