package lu_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func readAMF3(data []byte) (any, error) {
	var a lu.AMF3
	r := wire.NewReader(data, wire.Context{})
	a.ReadWire(r)
	return a.Value, r.Err()
}

func writeAMF3(value any) ([]byte, error) {
	w := wire.NewWriter(nil, wire.Context{})
	(&lu.AMF3{Value: value}).WriteWire(w)
	return w.Finish()
}

func named(name string, value any) wire.Field { return wire.Field{Name: name, Value: value} }

var knownAMF3 = []struct {
	hex   string
	value any
}{
	{"00", lu.AMF3Undefined{}},
	{"01", nil},
	{"02", false},
	{"03", true},
	{"04 00", int32(0)},
	{"04 7f", int32(0x7f)},
	{"04 8100", int32(0x80)},
	{"04 ff7f", int32(0x3fff)},
	{"04 818000", int32(0x4000)},
	{"04 ffff7f", int32(0x1fffff)},
	{"04 80c08000", int32(0x200000)},
	{"04 bfffffff", int32(1<<28 - 1)},
	{"04 ffffffff", int32(-1)},
	{"04 c0808000", int32(-1 << 28)},
	{"05 000000000000f83f", 1.5},
	{"06 01", ""},
	{"06 09 5a6fc3ab", "Zoë"},
	{"09 01 01", &lu.AMF3Array{}},
	{"09 01 0f 76697369626c65 03 01", &lu.AMF3Array{Named: []wire.Field{named("visible", true)}}},
	{"09 05 037a 01 0361 09 03 01 02 01 04 07 06 0378", &lu.AMF3Array{
		Named: []wire.Field{named("z", nil), named("a", &lu.AMF3Array{Dense: []any{false}})},
		Dense: []any{int32(7), "x"},
	}},
}

func TestAMF3KnownBytes(t *testing.T) {
	for _, c := range knownAMF3 {
		data := unhex(t, c.hex)
		if got, err := readAMF3(data); err != nil || !reflect.DeepEqual(got, c.value) {
			t.Errorf("%s is read as %#v, %v", c.hex, got, err)
		}
		if got, err := writeAMF3(c.value); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%#v is written as %x, %v; want %s", c.value, got, err, c.hex)
		}
		for size := range data {
			_, err := readAMF3(data[:size])
			wantFailure(t, err, wire.ErrShort, "")
		}
	}
}

func TestAMF3StringReferences(t *testing.T) {
	// The key k is string 0 and the value v string 1. The empty string gets no number.
	got, err := readAMF3(unhex(t, "09 05 036b 0601 00 06 0376 01 0602 0600"))
	want := &lu.AMF3Array{Named: []wire.Field{named("k", ""), named("k", "v")}, Dense: []any{"v", "k"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAMF3WritesALargeIntegerAsADouble(t *testing.T) {
	for value, want := range map[int32]string{1 << 28: "05 000000000000b041", -1<<28 - 1: "05 000000010000b0c1"} {
		if got, err := writeAMF3(value); err != nil || !bytes.Equal(got, unhex(t, want)) {
			t.Errorf("%d is written as %x, %v", value, got, err)
		}
	}
}

func TestAMF3RefusesWhatItCannotHold(t *testing.T) {
	for _, text := range []string{"0a 0b 01 01", "06 00", "09 00", "09 01 036b 0602 01"} {
		_, err := readAMF3(unhex(t, text))
		wantFailure(t, err, wire.ErrMalformed, "")
	}
	for _, value := range []any{7, []any{}, &lu.AMF3Array{Named: []wire.Field{named("", true)}}} {
		_, err := writeAMF3(value)
		wantFailure(t, err, wire.ErrMalformed, "")
	}
}

func TestAMF3Depth(t *testing.T) {
	nested := func(depth int) []byte { return unhex(t, strings.Repeat("09 03 01", depth)+"01") }
	deepest, err := readAMF3(nested(lu.MaxAMF3Depth))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := writeAMF3(deepest); err != nil || !bytes.Equal(got, nested(lu.MaxAMF3Depth)) {
		t.Errorf("the deepest value is written as %x, %v", got, err)
	}

	for _, depth := range []int{lu.MaxAMF3Depth + 1, 100_000} {
		_, err = readAMF3(nested(depth))
		wantFailure(t, err, wire.ErrTooLong, "")
	}
	loop := new(lu.AMF3Array)
	loop.Dense = []any{loop, loop}
	for _, value := range []any{&lu.AMF3Array{Dense: []any{deepest}}, loop} {
		_, err = writeAMF3(value)
		wantFailure(t, err, wire.ErrTooLong, "")
	}
}

// Two bytes can stand for a whole string, which a small message must not turn
// into gigabytes of output.
func TestAMF3TextLimitCountsReferences(t *testing.T) {
	const size = lu.MaxAMF3Text / 16
	repeated := func(times int) []byte {
		data := append([]byte{0x09, byte(times<<1 | 1), 0x01}, unhex(t, "06 80c08001")...)
		data = append(data, make([]byte, size)...)
		return append(data, bytes.Repeat([]byte{0x06, 0x00}, times-1)...)
	}
	value, err := readAMF3(repeated(16))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := writeAMF3(value); err != nil {
		t.Error(err)
	}

	_, err = readAMF3(repeated(17))
	wantFailure(t, err, wire.ErrTooLong, "")
	_, err = writeAMF3(&lu.AMF3Array{Dense: []any{value, "x"}})
	wantFailure(t, err, wire.ErrTooLong, "")
}

func TestAMF3ReportAndAssign(t *testing.T) {
	value := &lu.AMF3Array{
		Named: []wire.Field{named("n", int32(2)), named("list", &lu.AMF3Array{Dense: []any{0.5, "x"}})},
		Dense: []any{true},
	}
	report := []wire.Field{named("n", 2.0), named("list", []any{0.5, "x"}), named("", []any{true})}
	if got := (&lu.AMF3{Value: value}).Report(); !reflect.DeepEqual(got, report) {
		t.Errorf("the report is %#v", got)
	}
	var assigned lu.AMF3
	if err := assigned.Assign(report); err != nil || !reflect.DeepEqual(assigned.Value, value) {
		t.Errorf("assigning gives %+v, %v", assigned.Value, err)
	}
}

func FuzzAMF3(f *testing.F) {
	for _, c := range knownAMF3 {
		f.Add(unhex(f, c.hex))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		value, err := readAMF3(data)
		if err != nil {
			return
		}
		written, err := writeAMF3(value)
		if err != nil {
			t.Fatalf("what was read cannot be written: %v", err)
		}
		// Bytes are compared, rather than values, since NaN does not equal itself.
		value, err = readAMF3(written)
		if again, _ := writeAMF3(value); err != nil || !bytes.Equal(again, written) {
			t.Fatalf("%x comes back as %x, %v", written, again, err)
		}
	})
}
