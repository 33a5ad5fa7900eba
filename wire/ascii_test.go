package wire

import "testing"

// Text that does not start on a byte's edge takes the general way, so the two can be compared.
func TestTheShorterWayForASCIIReadsAsTheGeneralOne(t *testing.T) {
	samples := []byte{0, 1, 'a', 0x7f, 0x80, 0xc3, 0xd8}
	var try func(text []byte)
	try = func(text []byte) {
		shifted := make([]byte, len(text)+1)
		for i, b := range text {
			shifted[i], shifted[i+1] = shifted[i]|b>>1, b<<7
		}
		for _, e := range []Encoding{UTF8, Latin1, UTF16LE, UTF16BE, ModifiedUTF8} {
			got, gotErr := e.Decode(text)
			want, wantErr := e.decode(span{buf: shifted, shift: 1, len: len(text)})
			if got != want || (gotErr == nil) != (wantErr == nil) {
				t.Fatalf("encoding %d read % x as %q, %v; want %q, %v", e, text, got, gotErr, want, wantErr)
			}
		}
		for _, b := range samples {
			if len(text) < 4 {
				try(append(text, b))
			}
		}
	}
	try(nil)
}
