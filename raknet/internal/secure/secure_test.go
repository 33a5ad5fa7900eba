package secure

import (
	"bytes"
	"encoding/hex"
	"slices"
	"testing"

	"github.com/retrowire/retrowire/internal/raknetwire"
)

var testCipher = NewCipher(Key([]byte("sixteen byte key")))

const text = "The same bytes under the same key, again"

// seenOnTheWire is the start of text, by its length, as the real RakNet encrypts it.
var seenOnTheWire = map[int]string{
	1:  "7df708faaddde0d55a5b205e09c64ec2",
	10: "5697dc37af66e05151637b7c65e5175f",
	11: "a8d857b0ebb53f295f2fc6ca181c194d2372a1ec3a9e90c05b8c993a4f894a5b",
	40: "ff036800c33c1c1c4e5fc1791b43903b27b3e2fa2f5289881c1d2d6273a3f5cfbb1e4e82f13dac5237e14d336524ea72",
}

func TestOpenReadsRakNet(t *testing.T) {
	for size, sealed := range seenOnTheWire {
		b, _ := hex.DecodeString(sealed)
		if got := testCipher.Open(slices.Clone(b)); string(got) != text[:size] {
			t.Errorf("got %q, want %q", got, text[:size])
		}
		if ours := testCipher.Seal([]byte(text[:size])); len(ours) != len(b) {
			t.Errorf("%d bytes grow to %d, where RakNet's grow to %d", size, len(ours), len(b))
		}
		for i := range b {
			damaged := slices.Clone(b)
			damaged[i] ^= 1
			if testCipher.Open(damaged) != nil || testCipher.Open(slices.Clone(b[:i])) != nil {
				t.Errorf("%s opens though it is damaged or cut at %d", sealed, i)
			}
		}
	}
}

func TestKeysHaveNoZeroByte(t *testing.T) {
	for range 1000 { // One random key in 16 has a zero byte.
		if key := newKey(); slices.Contains(key[:], 0) {
			t.Fatalf("RakNet would cut the key %x short", key)
		}
	}
}

func TestUnusableRSAKeysAreRefused(t *testing.T) {
	for _, challenge := range []raknetwire.SecuredConnectionResponse{
		{Exponent: 1<<32 - 1},
		{Exponent: 3, Modulus: [32]byte{secretSize - 1: 0xff}},
		{Modulus: [32]byte{31: 0xff}},
	} {
		if _, _, err := Answer(&challenge); err == nil {
			t.Errorf("%+v is answered", challenge)
		}
	}
}

func FuzzCipher(f *testing.F) {
	for size := range 50 {
		f.Add(bytes.Repeat([]byte{byte(size)}, size))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		testCipher.Open(slices.Clone(data))
		if got := testCipher.Open(testCipher.Seal(slices.Clone(data))); !bytes.Equal(got, data) {
			t.Errorf("%x comes back as %x", data, got)
		}
	})
}
