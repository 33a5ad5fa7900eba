package uo

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/wire"
)

type cipherVector struct {
	Version, Layer   string
	Seed             uint32
	Plain, Encrypted vectors.Hex
}

func (v cipherVector) opening(t *testing.T) (opening, wire.Side) {
	from := wire.Client
	if strings.HasSuffix(v.Layer, "server to client") {
		from = wire.Server
	}
	return opening{seed: v.Seed, game: strings.HasPrefix(v.Layer, "game"), encrypted: true, keys: version(t, v.Version)}, from
}

func cipherVectors(t *testing.T) []cipherVector {
	list := vectors.Lines[cipherVector](t, "vectors/uo-encryption.jsonl")
	if len(list) == 0 {
		t.Fatal("there are no vectors")
	}
	return list
}

func TestCipherVectors(t *testing.T) {
	for _, v := range cipherVectors(t) {
		o, from := v.opening(t)
		for _, size := range []int{1, 7, 256, len(v.Plain)} {
			got, c := bytes.Clone(v.Plain), o.newCipher(from)
			for piece := range slices.Chunk(got, size) {
				c.XORKeyStream(piece, piece)
			}
			if !bytes.Equal(got, v.Encrypted) {
				t.Errorf("%s, %s, in pieces of %d:\ngot  %x\nwant %x", v.Version, v.Layer, size, got, []byte(v.Encrypted))
			}
		}
	}
}

// The key streams are ClassicUO's, for version 7.0.95.0.
func TestKeyStreamsMatchClassicUOs(t *testing.T) {
	for _, test := range []struct {
		game bool
		from wire.Side
		at   int
		want string
	}{
		{false, wire.Client, 0, "9b32e68c39e30ef8"},
		{false, wire.Client, 56, "83bea0afa8abaaaa"},
		{true, wire.Client, 0, "2e0643de1bbc6c54"},
		{true, wire.Client, 256, "662b694829eb651c"},
		{true, wire.Server, 0, "c8f9b8f2617fad54004a9960b33bb3d6"},
		{true, wire.Server, 496, "c8f9b8f2617fad54004a9960b33bb3d6c8f9"},
	} {
		want, keys := unhex(t, test.want), make([]byte, 600)
		o := opening{seed: 0x79fba831, game: test.game, encrypted: true, keys: version(t, "7.0.95.0")}
		o.newCipher(test.from).XORKeyStream(keys, keys)
		if !bytes.HasPrefix(keys[test.at:], want) {
			t.Errorf("%+v: got %x", test, keys[test.at:][:len(want)])
		}
	}
}

// The login cipher's keys depend on the version. This key stream is ClassicUO's too.
func TestLoginKeyStreamOfAnOlderClient(t *testing.T) {
	keys := opening{seed: 0x7e589f52, encrypted: true, keys: version(t, "5.0.9.1")}.decrypt(make([]byte, 62))
	if want := unhex(t, "e30ef8833e604f58d396b4256d49db92"); !bytes.HasSuffix(keys, want) {
		t.Errorf("got %x", keys)
	}
}
