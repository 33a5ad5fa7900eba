package wire_test

import (
	"bytes"
	"compress/zlib"
	"encoding/hex"
	"errors"
	"net/netip"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/wire"
)

func unhex(t *testing.T, text string) []byte {
	t.Helper()
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestKnownBytes(t *testing.T) {
	type (
		R = *wire.Reader
		W = *wire.Writer
	)
	for name, test := range map[string]struct {
		hex   string
		write func(W)
		read  func(R) bool
	}{
		"a bit, then u32 1000": {"f4 01 80 00 00",
			func(w W) { w.Bit(true); w.U32LE(1000) },
			func(r R) bool { return r.Bit("") && r.U32LE("") == 1000 }},
		"64 bits across nine bytes": {"00 20 40 60 80 a0 c0 e1 00",
			func(w W) { w.Pad(3); w.U64BE(0x0102030405060708) },
			func(r R) bool { r.Skip(3, ""); return r.U64BE("") == 0x0102030405060708 }},
		"odd widths": {"00 1f fe fe ff ff",
			func(w W) { w.Uint(1, 12, ""); w.Int(-2, 12, ""); w.IntLE(-2, 24, "") },
			func(r R) bool { return r.Uint(12, "") == 1 && r.Int(12, "") == -2 && r.IntLE(24, "") == -2 }},
		"c16 1":   {"c4", func(w W) { w.Compact(1, 16) }, func(r R) bool { return r.Compact(16, "") == 1 }},
		"c16 72":  {"92 00", func(w W) { w.Compact(72, 16) }, func(r R) bool { return r.Compact(16, "") == 72 }},
		"c16 256": {"00 00 80", func(w W) { w.Compact(256, 16) }, func(r R) bool { return r.Compact(16, "") == 256 }},
		"c32 300": {"c5 80 20", func(w W) { w.Compact(300, 32) }, func(r R) bool { return r.Compact(32, "") == 300 }},
		"LEB128":  {"e5 8e 26", func(w W) { w.LEB(624485) }, func(r R) bool { return r.LEB(32, "") == 624485 }},
		"a reversed address": {"01 00 00 7f",
			func(w W) { w.IPv4LE(netip.MustParseAddr("::ffff:127.0.0.1"), "") },
			func(r R) bool { return r.IPv4LE("").String() == "127.0.0.1" }},
		"modified UTF-8": {"c0 80 c3 a9 ed a0 bd ed b0 a7",
			func(w W) { w.Text(wire.ModifiedUTF8, "\x00é🐧", "") },
			func(r R) bool { return r.Text(wire.ModifiedUTF8, 10, "") == "\x00é🐧" }},
		"half a surrogate pair": {"3d d8 41 00",
			func(w W) { w.Text(wire.UTF16LE, "\xed\xa0\xbdA", "") },
			func(r R) bool { return r.Text(wire.UTF16LE, 2, "") == "\xed\xa0\xbdA" }},
		"unaligned padded text": {"f4 80 00 00",
			func(w W) { w.Bit(true); w.PaddedText(wire.Latin1, "é", 3, 2, "") },
			func(r R) bool { return r.Bit("") && r.PaddedText(wire.Latin1, 3, 2, "") == "é" }},
	} {
		want := unhex(t, test.hex)
		w := wire.NewWriter(nil, wire.Context{})
		test.write(w)
		if got, err := w.Finish(); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: wrote % x, %v", name, got, err)
		}
		if r := wire.NewReader(want, wire.Context{}); !test.read(r) || r.Err() != nil || r.More() {
			t.Errorf("%s: misread (%v)", name, r.Err())
		}
	}
}

func TestReaderKeepsTheFirstErrorWithItsPath(t *testing.T) {
	r := wire.NewReader([]byte{1, 2}, wire.Context{})
	r.Enter()
	r.U8("a")
	r.Enter()
	r.Bit("flag")
	r.U16BE("x")
	r.ExitItem("items", 3)
	r.Enter()
	r.U8("later")
	r.Exit("other")
	r.Exit("outer")
	const want = "outer.items[3].x at offset 1, bit 1: cut short: needs 16 bits, has 7"
	if err := r.Err(); !errors.Is(err, wire.ErrShort) || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestWriterRefusals(t *testing.T) {
	for name, test := range map[string]struct {
		write func(*wire.Writer)
		want  error
	}{
		"a count that would wrap":  {func(w *wire.Writer) { w.Length(256, 8, "f") }, wire.ErrTooLong},
		"a length that would wrap": {func(w *wire.Writer) { w.Patch(w.Reserve(8, "f"), 256) }, wire.ErrTooLong},
		"a wide number":            {func(w *wire.Writer) { w.Int(8, 4, "f") }, wire.ErrTooLong},
		"no room for the NUL":      {func(w *wire.Writer) { w.PaddedText(wire.UTF16LE, "a🐧", 3, 2, "f") }, wire.ErrTooLong},
		"a NUL within":             {func(w *wire.Writer) { w.PaddedText(wire.UTF8, "a\x00b", 9, 9, "f") }, wire.ErrMalformed},
		"not Latin-1":              {func(w *wire.Writer) { w.Text(wire.Latin1, "語", "f") }, wire.ErrMalformed},
		"not UTF-8":                {func(w *wire.Writer) { w.Text(wire.ModifiedUTF8, "\xff", "f") }, wire.ErrMalformed},
		"IPv6":                     {func(w *wire.Writer) { w.IPv4(netip.IPv6Loopback(), "f") }, wire.ErrMalformed},
		"the sentinel within":      {func(w *wire.Writer) { w.Literal("a\x00"); w.Close(0, "\x00", "f") }, wire.ErrMalformed},
	} {
		w := wire.NewWriter([]byte("kept"), wire.Context{})
		test.write(w)
		if b, err := w.Finish(); !errors.Is(err, test.want) ||
			!strings.HasPrefix(err.Error(), "f at offset") || string(b) != "kept" {
			t.Errorf("%s: got %q, %v", name, b, err)
		}
	}
}

func TestClaimsAreCheckedBeforeAllocating(t *testing.T) {
	r := wire.NewReader(make([]byte, 10), wire.Context{})
	if room := r.Room(1<<30, 32); room != 3 {
		t.Errorf("ten bytes get room for %d items of four", room)
	}
	if b := r.Bytes(1<<30, "f"); b != nil || !errors.Is(r.Err(), wire.ErrShort) {
		t.Errorf("got %d bytes, %v", len(b), r.Err())
	}
}

func TestInflateStopsAtItsLimit(t *testing.T) {
	var packed bytes.Buffer
	z := zlib.NewWriter(&packed)
	if _, err := z.Write(make([]byte, 1000)); errors.Join(err, z.Close()) != nil {
		t.Fatal(err)
	}
	for limit, want := range map[int]error{1000: nil, 999: wire.ErrTooLong} {
		r := wire.NewReader(packed.Bytes(), wire.Context{})
		r.Inflate(packed.Len(), limit, "f")
		if !errors.Is(r.Err(), want) || want == nil && r.Left() != 8000 {
			t.Errorf("with a limit of %d: %d bits, %v", limit, r.Left(), r.Err())
		}
	}
}

func TestParseVersion(t *testing.T) {
	for text, want := range map[string]string{"7.0.33.1": "7.0.33.1", "4.0.11C": "4.0.11.3", "4.44": "4.44.0.0", "7.0.x": "", "0": "", "7.70000": "", "1.2.3.4.5": "", "": ""} {
		if v, err := wire.ParseVersion(text); (err != nil) != (want == "") || err == nil && v.String() != want {
			t.Errorf("%q: got %v, %v", text, v, err)
		}
	}
}

func FuzzText(f *testing.F) {
	f.Add([]byte("a\x00\x3d\xd8\x27\xdc\x3d\xd8"), uint8(2))
	f.Add([]byte("\xc0\x80\xed\xa0\xbd\xf0"), uint8(4))
	f.Fuzz(func(t *testing.T, data []byte, which uint8) {
		e := wire.Encoding(which % 5)
		text, err := e.Decode(data)
		if err != nil {
			return
		}
		back, err := e.Append(nil, text)
		if again, _ := e.Decode(back); err != nil || again != text || e.Units(text)*e.UnitSize() != len(back) {
			t.Fatalf("%q comes back as %q, %v", text, again, err)
		}
		// Only modified UTF-8 has more than one way to write a character.
		if e != wire.ModifiedUTF8 && !bytes.Equal(back, data[:len(data)/e.UnitSize()*e.UnitSize()]) {
			t.Fatalf("%x comes back as %x", data, back)
		}
	})
}
