// Package luatest runs generated dissectors in the real tshark. Since tshark exits
// with 0 after a Lua error, it compares the fields with the run-time decoder's.
package luatest

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/testutil"
)

// Require is [testutil.FindProgram] for tshark.
func Require(t testing.TB) {
	t.Helper()
	testutil.FindProgram(t, "tshark")
}

// A Frame is the values of each field that a dissector found in one frame.
type Frame map[string][]string

// Get returns the values of the field that display filters know by that name.
func (f Frame) Get(name string) []string {
	protocol, _, _ := strings.Cut(name, ".")
	return f[protocol+"_"+strings.ReplaceAll(name, ".", "_")]
}

// Dissect returns what a dissector makes of each frame of a capture file.
func Dissect(t testing.TB, script []byte, protocol, capture string, flags ...string) []Frame {
	t.Helper()
	Require(t)
	home := t.TempDir()
	path := filepath.Join(home, "dissector.lua")
	if err := os.WriteFile(path, script, 0o600); err != nil {
		t.Fatal(err)
	}
	var complaints bytes.Buffer
	tshark := exec.CommandContext(t.Context(), "tshark",
		append(flags, "-n", "-X", "lua_script:"+path, "-r", capture, "-T", "ek", "-J", protocol+" text")...)
	tshark.Env, tshark.Stderr = append(os.Environ(), "HOME="+home, "XDG_CONFIG_HOME="+home), &complaints
	out, err := tshark.Output()
	if err != nil || bytes.Contains(complaints.Bytes(), []byte("Lua")) {
		t.Fatalf("tshark: %v\n%s", err, &complaints)
	}
	var frames []Frame
	for line := range bytes.Lines(out) {
		var record struct{ Layers map[string]any }
		if err := json.Unmarshal(line, &record); err != nil || bytes.Contains(line, []byte("Lua Error")) {
			t.Fatalf("frame %d: %v\n%s", len(frames)+1, err, line)
		}
		if record.Layers != nil {
			frame := Frame{}
			frame.add("", record.Layers[protocol])
			frames = append(frames, frame)
		}
	}
	return frames
}

func (f Frame) add(key string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			f.add(key, inner)
		}
	case []any:
		for _, item := range value {
			f.add(key, item)
		}
	case string:
		f[key] = append(f[key], value)
	default:
		text, _ := json.Marshal(value)
		f[key] = append(f[key], string(text))
	}
}

// Messages returns the names of the messages in some frames, each after its sender.
func Messages(protocol string, frames []Frame) (names []string) {
	for _, frame := range frames {
		for i, name := range frame.Get(protocol + "._message") {
			names = append(names, frame.Get(protocol + "._from")[i]+" "+name)
		}
	}
	return names
}
