package uo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/wire"
)

// loginBytes returns a login packet, and how a connection with a bare seed starts
// with it.
func loginBytes(t testing.TB, o opening, account, password string) (packet, sent []byte) {
	login := NewAccountLogin()
	login.Account, login.Password = account, password
	packet = encode(t, login)
	if o.game {
		packet = encode(t, &GameLogin{Key: o.seed, Account: account, Password: password})
	}
	return packet, append(binary.BigEndian.AppendUint32(nil, o.seed), o.decrypt(packet)...)
}

func TestDetectsClassicUO(t *testing.T) {
	for _, v := range cipherVectors(t) {
		o, from := v.opening(t)
		if from == wire.Server {
			continue
		}
		s := NewStream(StreamConfig{})
		s.Feed(wire.Client, binary.BigEndian.AppendUint32(nil, v.Seed))
		s.Feed(wire.Client, v.Encrypted)
		if got := s.framer.Pending(wire.Client); !bytes.Equal(got, v.Plain) {
			t.Errorf("%s, %s: read as %x", v.Version, v.Layer, got)
		}
		if !s.Encrypted() || s.Compressed() != o.game || s.Seed() != v.Seed {
			t.Errorf("%s, %s: opened as %+v", v.Version, v.Layer, s.opening)
		}
	}
}

// The first byte misleads for some low bytes of the seed, so each is tried.
func TestDetectsWithEverySeed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	credentials := [][2]string{
		{"ann", "pass"}, {"", ""}, {"Zoë", "pässwörd"},
		{strings.Repeat("account", 5)[:30], strings.Repeat("Secret-9", 4)[:30]},
	}
	supported := slices.DeleteFunc(opening{}.appendReleases(nil), func(o opening) bool { return o.keys < oldestVersion })
	for i := range 4 * 4 * 256 {
		o := supported[random.IntN(len(supported))]
		o.seed, o.game, o.encrypted = random.Uint32N(idSeed<<16)<<8|uint32(i%256), i&256 != 0, i&512 != 0
		packet, sent := loginBytes(t, o, credentials[i/1024][0], credentials[i/1024][1])
		s := NewStream(StreamConfig{})
		s.Feed(wire.Client, sent)
		if got, err := s.Next(wire.Client); !bytes.Equal(got, packet) || s.Encrypted() != o.encrypted {
			t.Fatalf("%+v: read as %+v: %q, %v", o, s.opening, got, err)
		}
		if v, reported := s.Version(); o.encrypted && !o.game && (v != o.keys || reported) {
			t.Fatalf("%+v: the version is %v, reported %v", o, v, reported)
		}
	}
}

func TestPlainLoginMayHoldJunk(t *testing.T) {
	packet := append([]byte("\x80ann\x00"), bytes.Repeat([]byte{0xcc}, 57)...)
	s := NewStream(StreamConfig{})
	s.Feed(wire.Client, append(unhex(t, "c0a801aa"), packet...))
	if got, err := s.Next(wire.Client); !bytes.Equal(got, packet) {
		t.Errorf("got %x, %v", got, err)
	}
}

func TestRefusesWhatItCannotRead(t *testing.T) {
	encrypted := func(v string) []byte {
		_, sent := loginBytes(t, opening{seed: 0xc0a80102, encrypted: true, keys: version(t, v)}, "ann", "pass")
		return sent
	}
	for _, test := range []struct {
		name string
		sent []byte
		want error
		says string
	}{
		{"2.0.3", encrypted("2.0.3"), ErrOldCipher, "client 2.0.3.0"},
		{"2.0.0", encrypted("2.0.0"), ErrOldCipher, "client 2.0.0.0"},
		{"1.26.4", encrypted("1.26.4"), ErrOldCipher, "client 1.26.4.0"},
		{"unknown login keys", encrypted("99.77.55"), ErrNoLogin, "older cipher"},
		{"unknown game cipher", unhex(t, "01020304 5e"), ErrNoLogin, "older cipher"},
		{"a browser", []byte("GET / HTTP/1.1\r\n"), ErrNoLogin, "not Ultima Online"},
	} {
		s := NewStream(StreamConfig{})
		s.Feed(wire.Client, test.sent)
		for _, from := range []wire.Side{wire.Client, wire.Client, wire.Server} {
			if got, err := s.Next(from); got != nil || !errors.Is(err, test.want) || !strings.Contains(err.Error(), test.says) {
				t.Errorf("%s, from the %v: got %x, %v", test.name, from, got, err)
			}
		}
	}
}
