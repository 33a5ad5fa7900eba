package lu_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

const everyTypeText = "t=0:a=b:ë\ni=1:-2\nf=3:0.1\nd=4:1000000000000000000000\nu=5:4294967295\nb=7:1\n" +
	"l=8:-3\no=9:1152921504606846983\ns=13:"

var everyType = []lu.LDFEntry{
	{Key: "t", Type: lu.LDFTypeText, Text: "a=b:ë"},
	{Key: "i", Type: lu.LDFTypeInt32, Int32: -2},
	{Key: "f", Type: lu.LDFTypeFloat32, Float32: 0.1},
	{Key: "d", Type: lu.LDFTypeFloat64, Float64: 1e21},
	{Key: "u", Type: lu.LDFTypeUint32, Uint32: 1<<32 - 1},
	{Key: "b", Type: lu.LDFTypeBool, Bool: true},
	{Key: "l", Type: lu.LDFTypeInt64, Int64: -3},
	{Key: "o", Type: lu.LDFTypeObjectID, ObjectID: 1<<60 + 7},
	{Key: "s", Type: lu.LDFTypeByteText},
}

func TestLDFTextOfEveryType(t *testing.T) {
	if got, err := lu.FormatLDF(everyType...); err != nil || got.Text != everyTypeText {
		t.Errorf("formatted as %q, %v", got.Text, err)
	}
	for _, text := range []string{everyTypeText, "\n" + everyTypeText + "\n"} {
		if got, err := (lu.LDFText{Text: text}).Entries(); err != nil || !reflect.DeepEqual(got, everyType) {
			t.Errorf("parsed as %+v, %v", got, err)
		}
	}
}

func TestLDFTextErrorsNameTheLine(t *testing.T) {
	for line, want := range map[string]string{
		"key":            "expected key=type:value",
		"key=1":          "expected key=type:value",
		"key=int:1":      "expected key=type:value",
		"key=2:1":        "there is no type 2",
		"key=1:":         "the value is no int32",
		"key=1:1.5":      "the value is no int32",
		"k=1:2147483648": "the value is no int32",
		"key=5:-1":       "the value is no uint32",
		"key=3:1e39":     "the value is no float32",
		"key=7:2":        "the value is no bool",
	} {
		_, err := lu.LDFText{Text: "a=1:1\n" + line}.Entries()
		if !errors.Is(err, wire.ErrMalformed) || err.Error() != "LDF line 2: malformed: "+want {
			t.Errorf("%s gives %v", line, err)
		}
	}
}

// A player's text must not be able to add an entry.
func TestFormatLDFRefusesWhatWouldReadDifferently(t *testing.T) {
	for _, entry := range []lu.LDFEntry{{Key: "a=b"}, {Key: "a\nb"}, {Key: "name", Text: "Ann\ngm=1:9"}, {Key: "k", Type: 2}} {
		if got, err := lu.FormatLDF(entry); !errors.Is(err, wire.ErrMalformed) {
			t.Errorf("%+v gives %q, %v", entry, got.Text, err)
		}
	}
}

func TestLDFTextEndsInANULUnlessEmpty(t *testing.T) {
	for text, body := range map[string]string{"": "00000000", "?": "01000000 3f00 0000"} {
		m := &lu.MatchUpdate{Data: lu.LDFText{Text: text}, Type: lu.MatchUpdateTypePlayerReady}
		want := unhex(t, toClient+"1e05"+body+"05000000")
		if got := encode(t, m, fromServer); !bytes.Equal(got, want) {
			t.Errorf("%q is written as %x", text, got)
		}
		if got := decode(t, want, fromServer); !reflect.DeepEqual(got, m) {
			t.Errorf("%q is read as %+v", text, got)
		}
	}
}

func TestLDFBlockOfEveryType(t *testing.T) {
	data := unhex(t, "53 0500 04000000 00 60000000 00 09000000"+
		"02 7400 00 05000000 6100 3d00 6200 3a00 eb00  02 6900 01 feffffff  02 6600 03 cdcccc3d"+
		"02 6400 04 50efe2d6e41a4b44  02 7500 05 ffffffff  02 6200 07 01  02 6c00 08 fdffffffffffffff"+
		"02 6f00 09 0700000000000010  02 7300 0d 00000000")
	m := &lu.CreateCharacter{Data: lu.LDFBlock{Entries: everyType}}
	if got := encode(t, m, fromServer); !bytes.Equal(got, data) {
		t.Errorf("written as\n%x, want\n%x", got, data)
	}
	if got := decode(t, data, fromServer); !reflect.DeepEqual(got, m) {
		t.Errorf("read as %+v", got)
	}
}

// compressedCharacter returns a CreateCharacter whose one entry inflates to size
// bytes, and which claims another size.
func compressedCharacter(t *testing.T, size, claimed int) []byte {
	plain := unhex(t, "01000000 00 0d")
	plain = binary.LittleEndian.AppendUint32(plain, uint32(size-len(plain)-4))
	var packed bytes.Buffer
	z, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	_, err := z.Write(append(plain, make([]byte, size-len(plain))...))
	if err := errors.Join(err, z.Close()); err != nil {
		t.Fatal(err)
	}
	data := binary.LittleEndian.AppendUint32(unhex(t, "53 0500 04000000 00"), uint32(packed.Len()+9))
	data = binary.LittleEndian.AppendUint32(append(data, 1), uint32(claimed))
	return append(binary.LittleEndian.AppendUint32(data, uint32(packed.Len())), packed.Bytes()...)
}

func TestLDFBlockInflatesToALimit(t *testing.T) {
	m := decode(t, compressedCharacter(t, lu.MaxLDF, lu.MaxLDF), fromServer).(*lu.CreateCharacter)
	text := &m.Data.Entries[0].Text
	if len(*text) != lu.MaxLDF-10 {
		t.Errorf("the entry has %d bytes", len(*text))
	}
	*text += "x"
	_, err := m.Append(nil, fromServer)
	wantFailure(t, err, wire.ErrTooLong, "data.entries")

	for _, claimed := range []int{lu.MaxLDF + 1, 100} {
		_, err := lu.Decode(compressedCharacter(t, lu.MaxLDF+1, claimed), fromServer)
		wantFailure(t, err, wire.ErrTooLong, "data.entries")
	}
}

func FuzzLDFText(f *testing.F) {
	for line := range strings.Lines(everyTypeText) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := lu.LDFText{Text: text}.Entries()
		if err != nil {
			return
		}
		formatted, err := lu.FormatLDF(entries...)
		if err != nil {
			t.Fatalf("what was parsed cannot be formatted: %v", err)
		}
		entries, err = formatted.Entries()
		if again, _ := lu.FormatLDF(entries...); err != nil || again != formatted {
			t.Fatalf("%q comes back as %q, %v", formatted.Text, again.Text, err)
		}
	})
}
