// Package enginetest holds a protocol's generated code and the run-time engine
// equal. It works from the schema alone, so a new message needs no new test.
package enginetest

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/corpus"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/schema/gen/golang"
	"github.com/retrowire/retrowire/wire"
)

// Engines are the two ways to code one protocol.
type Engines struct {
	Codec     *dynamic.Codec
	Decode    wire.DecodeFunc
	FrameSize wire.SizeFunc // nil for a protocol of datagrams

	newStream func() *wire.StateStream
}

// Load returns the engines of the schema in fsys. It panics if that has mistakes.
func Load(fsys fs.FS, externs map[string]func() wire.Extern, decode wire.DecodeFunc, size wire.SizeFunc) Engines {
	p, err := schema.LoadFS(fsys)
	if err != nil {
		panic(err)
	}
	return Engines{Codec: &dynamic.Codec{Protocol: p, Externs: externs}, Decode: decode, FrameSize: size}
}

// Run runs every test that follows from the schema. The generated code must be
// in the current folder.
func (e Engines) Run(t *testing.T) {
	t.Run("generated code is fresh", e.fresh)
	t.Run("examples", e.examples)
	Seed(t)
	for _, m := range e.Codec.Protocol.Messages {
		t.Run(m.Name, rapid.MakeCheck(func(t *rapid.T) { e.property(t, m) }))
	}
	if e.Codec.Protocol.HasStates() {
		t.Run("conversations", rapid.MakeCheck(e.conversation))
	}
}

// Seed makes rapid's properties take the same values in every run, unless
// -rapid.seed asks for others.
func Seed(t testing.TB) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := errors.Join(seed.Set("1"), flag.Set("rapid.nofailfile", "true")); err != nil {
			t.Fatal(err)
		}
	}
}

func (e Engines) fresh(t *testing.T) {
	p := e.Codec.Protocol
	files, err := golang.Files(p, p.Name)
	if err != nil {
		t.Fatal(err)
	}
	for i, file := range files {
		if committed, _ := os.ReadFile(file.Name); !bytes.Equal(committed, file.Content) {
			t.Errorf("%s is stale; run go generate ./...", file.Name)
		}
		source := p.Files[i].Source
		if formatted, _ := schema.Format(source); formatted != source.Text {
			t.Errorf("%s is not in the standard layout; run retrowire schema fmt", source.Name)
		}
	}
	if present, _ := filepath.Glob("*" + golang.Suffix); len(present) > len(files) {
		t.Errorf("one of %s has no schema file any more; remove it", present)
	}
}

func (e Engines) examples(t *testing.T) {
	if err := e.Codec.CheckExamples(); err != nil {
		t.Fatal(err)
	}
	for _, m := range e.Codec.Protocol.Messages {
		if len(m.Examples) == 0 {
			t.Errorf("%s has no example, so nothing holds it to exact bytes", m.Name)
		}
		for _, example := range m.Examples {
			ctx := example.Context()
			if got := e.Compare(t, example.Bytes, ctx); got.Err != nil {
				t.Errorf("%s: %v", example.Pos, got.Err)
			}
			e.checkAllocations(t, example, ctx)
		}
	}
}

// property writes random values with the run-time engine, and compares the
// engines on those bytes, on a part of them, and on damaged ones.
func (e Engines) property(t *rapid.T, m *schema.Message) {
	p := e.Codec.Protocol
	random := corpus.NewSampler(e.Codec, rapid.Uint64().Draw(t, "seed"))
	ctx := random.Context(m)
	data, err := random.Encode(m, ctx)
	if err != nil {
		t.Fatal(err)
	}
	whole := e.Compare(t, data, ctx)
	if whole.Err != nil || whole.Root.Value != m.Name {
		t.Fatalf("%s was written as %x, which reads as:\n%s", m.Name, data, describe(whole))
	}
	if size, err := p.FrameSize(data, ctx); err != nil || size != len(data) {
		t.Fatalf("the framing of %x gives %d, %v", data, size, err)
	}
	e.Compare(t, data[:random.IntN(len(data))], ctx)
	e.Compare(t, random.Damage(data), ctx)
}

// Fuzz compares the engines on any bytes, starting from the schema's examples.
func (e Engines) Fuzz(f *testing.F) {
	versions, states := e.Codec.Protocol.Versions(), len(e.Codec.Protocol.Roots)
	for _, m := range e.Codec.Protocol.Messages {
		for _, example := range m.Examples {
			version := slices.IndexFunc(versions, example.Version.AtLeast)
			f.Add(example.Bytes, example.From == wire.Server, uint8(version*states+int(example.State)))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, fromServer bool, layouts uint8) {
		version, state := int(layouts)/states%len(versions), int(layouts)%states
		ctx := wire.Context{From: wire.Client, Version: versions[version], State: wire.State(state)}
		if fromServer {
			ctx.From = wire.Server
		}
		e.Compare(t, data, ctx)
	})
}

// T is what Compare needs of a test.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Compare fails unless the engines agree about data: on the values or on the
// field that fails, on ranges, on the frame's size and on the canonical bytes.
// The run-time engine must also give data back through JSON.
func (e Engines) Compare(t T, data []byte, ctx wire.Context) *dynamic.Message {
	t.Helper()
	m := e.Codec.Decode(data, ctx)
	if err := e.compare(m, ctx); err != nil {
		t.Fatalf("%v\nbytes: %x, version %s\n%s", err, data, ctx.Version, describe(m))
	}
	return m
}

func describe(m *dynamic.Message) []byte { return m.AppendText(nil, dynamic.Options{Reveal: true}) }

func (e Engines) compare(m *dynamic.Message, ctx wire.Context) error {
	if err := e.compareFraming(m.Bytes, ctx); err != nil {
		return err
	}
	if err := e.comparePhases(m.Bytes, ctx); err != nil {
		return err
	}
	line := m.AppendJSON(nil, dynamic.Options{Reveal: true, Numeric: len(m.Bytes)%2 == 0})
	if back, err := e.Codec.EncodeJSON(line); err != nil || !bytes.Equal(back, m.Bytes) {
		return fmt.Errorf("through JSON it comes back as %x (%w)\n%s", back, err, line)
	}
	if back, err := e.encodeTree(m); err != nil || !bytes.Equal(back, m.Bytes) {
		return fmt.Errorf("from its tree it comes back as %x (%w)\n%s", back, err, line)
	}

	generated, err := e.Decode(m.Bytes, ctx)
	if err != nil || m.Err != nil {
		return compareErrors(m, err)
	}
	if err := compareValues(m.Root, generated); err != nil {
		return err
	}
	if path := firstMarked(m.Root, dynamic.MarkChecksum); path != "" {
		return fmt.Errorf("generated code takes %s for right", path)
	}
	if err := compareRanges(m.Root, generated.Validate(ctx)); err != nil {
		return err
	}
	return e.compareCanonical(m, generated, ctx)
}

func (e Engines) encodeTree(m *dynamic.Message) ([]byte, error) {
	line, err := m.Line()
	if err != nil {
		return nil, err
	}
	return e.Codec.Encode(line)
}

func compareErrors(m *dynamic.Message, err error) error {
	failure, failed := errors.AsType[*wire.Error](err)
	switch {
	case !failed:
	case m.Err != nil && failure.Path == m.Err.Path:
		return nil
	case readsOnPastBadText(m, failure), readsOnPastChecksum(m, failure):
		return nil
	}
	return fmt.Errorf("generated code gives the error %w", err)
}

// readsOnPastChecksum reports whether the run-time engine has marked the checksum at which
// generated code fails, or has failed after it.
func readsOnPastChecksum(m *dynamic.Message, generated *wire.Error) bool {
	marked := strings.HasPrefix(markAt(m.Root, generated.Path), dynamic.MarkChecksum)
	return errors.Is(generated, wire.ErrChecksum) && (m.Err != nil || marked)
}

// readsOnPastBadText is readsOnPastChecksum for text that is not valid.
func readsOnPastBadText(m *dynamic.Message, generated *wire.Error) bool {
	return strings.Contains(generated.Error(), "modified UTF-8") &&
		(m.Err != nil || isOddText(markAt(m.Root, generated.Path)))
}

func (e Engines) compareFraming(data []byte, ctx wire.Context) error {
	if e.FrameSize == nil {
		return nil
	}
	got, gotErr := e.FrameSize(data, ctx)
	if want, wantErr := e.Codec.Protocol.FrameSize(data, ctx); got != want ||
		fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
		return fmt.Errorf("the frame's size is %d (%w) to generated code, and %d (%w) at run time",
			got, gotErr, want, wantErr)
	}
	return nil
}

func markAt(root *dynamic.Node, path string) string {
	for at, n := range root.All() {
		if at == path && n.HasValue() {
			return n.Mark
		}
	}
	return ""
}

// firstMarked returns the path of the first field whose mark starts so. It leaves out the headers
// of unknown messages, which generated code keeps only as bytes.
func firstMarked(root *dynamic.Node, mark string) string {
	unknown := map[*dynamic.Node]bool{}
	note := func(n *dynamic.Node) {
		for _, child := range n.Children {
			unknown[child] = unknown[n] || n.Unknown != nil
		}
	}
	note(root)
	for path, n := range root.All() {
		if strings.HasPrefix(n.Mark, mark) && !unknown[n] {
			return path
		}
		note(n)
	}
	return ""
}

func compareRanges(root *dynamic.Node, invalid error) error {
	got, want := "", firstMarked(root, dynamic.MarkOutOfRange)
	if failure, ok := errors.AsType[*wire.Error](invalid); ok {
		got = failure.Path
	}
	if got != want {
		return fmt.Errorf("the first field out of range is %q to generated code, and %q at run time", got, want)
	}
	return nil
}

// compareCanonical compares what the engines write when they have the values alone.
func (e Engines) compareCanonical(m *dynamic.Message, generated wire.Message, ctx wire.Context) error {
	const prefix = "\xa5\x5a\xa5"
	line := m.AppendJSON(nil, dynamic.Options{Reveal: true})
	if i := bytes.LastIndex(line, []byte(`,"raw":{`)); i >= 0 {
		line = append(line[:i], '}')
	}
	want, wantErr := e.Codec.EncodeJSON(line)
	got, err := generated.Append(dirty(prefix), ctx)
	got, kept := bytes.CutPrefix(got, []byte(prefix))
	switch {
	case !kept || err != nil && len(got) > 0:
		return errors.New("generated code has damaged the buffer that it appends to")
	case inexact(m.Root):
	case (err == nil) != (wantErr == nil) || err == nil && !bytes.Equal(got, want):
		return fmt.Errorf("generated code writes %x (%w), and the run-time engine %x (%w)", got, err, want, wantErr)
	}
	return nil
}

// dirty returns a buffer with junk in its spare room, which must not show through.
func dirty(prefix string) []byte {
	return append([]byte(prefix), bytes.Repeat([]byte{0xff}, 256)...)[:len(prefix)]
}
