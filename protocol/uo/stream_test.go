package uo

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/wire"
)

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	b, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func version(t testing.TB, text string) wire.Version {
	t.Helper()
	v, err := wire.ParseVersion(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func encode(t testing.TB, m wire.Message) []byte {
	t.Helper()
	b, err := m.Append(nil, wire.Context{})
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// feed gives data to s in pieces, and returns the packets that come out.
func feed(s *Stream, from wire.Side, data []byte, pieceSize int) (packets [][]byte, err error) {
	for piece := range slices.Chunk(data, pieceSize) {
		s.Feed(from, piece)
		for {
			packet, err := s.Next(from)
			if err != nil {
				return packets, err
			} else if packet == nil {
				break
			}
			packets = append(packets, bytes.Clone(packet))
		}
	}
	return packets, nil
}

// A link is one connection, with a stream at each end and one in the middle that
// reads and rewrites all that passes.
type link struct {
	*testing.T
	client, proxy, server *Stream
	pieceSize             int
}

// send takes a packet from end to end, and returns the bytes that carried it.
func (l link) send(from wire.Side, packet []byte) []byte {
	l.Helper()
	sender, receiver := l.client, l.server
	if from == wire.Server {
		sender, receiver = receiver, sender
	}
	sent, err := sender.Wrap(nil, from, packet)
	if err != nil {
		l.Fatal(err)
	}
	for _, s := range []*Stream{l.proxy, receiver} {
		if got, err := feed(s, from, sent, l.pieceSize); err != nil || len(got) != 1 || !bytes.Equal(got[0], packet) {
			l.Fatalf("%x arrived as %x, %v", packet, got, err)
		}
	}
	if passed, err := l.proxy.Wrap(nil, from, packet); !bytes.Equal(passed, sent) {
		l.Fatalf("the proxy passed %x on as %x, %v", sent, passed, err)
	}
	return sent
}

func (l link) wantVersion(want wire.Version, wantReported bool) {
	l.Helper()
	for _, s := range []*Stream{l.proxy, l.server} {
		if v, reported := s.Version(); v != want || reported != wantReported || s.Context(wire.Server).Version != want {
			l.Fatalf("the version is %v, reported %v; want %v, %v", v, reported, want, wantReported)
		}
	}
}

func TestALoginPassesThroughAProxyUnchanged(t *testing.T) {
	for _, test := range []struct {
		version, seed, features string
		encrypt                 bool
		guess                   string // at the version, until it is reported
	}{
		{"7.0.95.0", "ef 79fba831 00000007 00000000 0000005f 00000000", "b9 00ff82db", false, ""},
		{"7.0.95.0", "ef 79fba831 00000007 00000000 0000005f 00000000", "b9 00ff82db", true, ""},
		{"6.0.5.1", "ef 79fba8aa 00000006 00000000 00000005 00000001", "b9 82db", true, ""},
		{"5.0.9.1", "", "b9 82db", false, "2.0.4"},
		{"4.0.11c", "", "b9 82db", true, "4.0.11"},
	} {
		for _, pieceSize := range []int{1, 5, 4096} {
			t.Run(fmt.Sprint(test.version, "/", test.encrypt, "/", pieceSize), func(t *testing.T) {
				v := version(t, test.version)
				var proxy, server Relays
				connect := func() link {
					return link{
						t, NewStream(StreamConfig{Version: v, Encrypt: test.encrypt}),
						NewStream(StreamConfig{Relays: &proxy}), NewStream(StreamConfig{Relays: &server}), pieceSize,
					}
				}

				login := connect()
				if test.seed != "" {
					login.send(wire.Client, unhex(t, test.seed))
				}
				packet, _ := loginBytes(t, opening{}, "ann", "pass")
				if sent := login.send(wire.Client, packet); bytes.Contains(sent, []byte("pass")) == test.encrypt {
					t.Errorf("the login went as %q", sent)
				}
				login.send(wire.Client, unhex(t, "a0 0000"))
				relay := unhex(t, "8c 7f000001 0a21 79fba831")
				if sent := login.send(wire.Server, relay); !bytes.Equal(sent, relay) {
					t.Errorf("the relay went as %x", sent)
				}

				game := connect()
				packet, _ = loginBytes(t, opening{seed: 0x79fba831, game: true}, "ann", "pass")
				if sent := game.send(wire.Client, packet); !bytes.HasPrefix(sent, relay[7:]) || len(sent) != 69 {
					t.Errorf("the game login went as %x", sent)
				}
				if test.guess != "" {
					game.wantVersion(version(t, test.guess), false)
				}
				game.send(wire.Server, unhex(t, test.features))
				game.send(wire.Client, encode(t, &ClientVersion{Version: test.version}))
				game.send(wire.Client, encode(t, &ClientVersion{Version: "3.0.0"})) // Only the first counts.
				game.wantVersion(v, true)
				for i := range byte(100) {
					game.send(wire.Client, []byte{0x02, 2, i, 0, 0, 0, 0})
					game.send(wire.Server, []byte{0x22, i, 1})
				}
			})
		}
	}
}

func gameStream(t testing.TB, encrypted bool) *Stream {
	_, sent := loginBytes(t, opening{seed: 0x79fba831, game: true, encrypted: encrypted}, "ann", "pass")
	s := NewStream(StreamConfig{})
	if got, err := feed(s, wire.Client, sent, len(sent)); len(got) != 1 {
		t.Fatalf("got %x, %v", got, err)
	}
	return s
}

func TestServerCompressesAndThenEncrypts(t *testing.T) {
	for encrypted, text := range map[bool]string{false: "6f907f40 6f907f40", true: "a769c7b2 0eefd214"} {
		packet, want, s := unhex(t, "222d01"), unhex(t, text), gameStream(t, encrypted)
		wrapped, _ := s.Wrap(nil, wire.Server, packet)
		wrapped, _ = s.Wrap(wrapped, wire.Server, packet)
		shared := bytes.Repeat(Compress(nil, packet), 2)
		if c := s.ServerCipher(); c != nil {
			c.XORKeyStream(shared, shared)
		}
		if !bytes.Equal(wrapped, want) || !bytes.Equal(shared, want) {
			t.Errorf("Wrap gave %x, and ServerCipher %x; want %x", wrapped, shared, want)
		}
	}
}

func TestEndMarkIsNoBoundary(t *testing.T) {
	sent := Compress(Compress(nil, unhex(t, "55 222d01 73")), unhex(t, "09"))
	if got, err := feed(gameStream(t, false), wire.Server, sent, 1); fmt.Sprintf("%x", got) != "[55 222d01 7309]" {
		t.Errorf("got %x, %v", got, err)
	}
}

func TestServerBytesWaitForTheLogin(t *testing.T) {
	_, login := loginBytes(t, opening{seed: 0x79fba831, game: true, encrypted: true}, "ann", "pass")
	s := NewStream(StreamConfig{})
	if got, err := feed(s, wire.Server, unhex(t, "a769c7b2"), 1); got != nil || err != nil {
		t.Fatalf("before the login: %x, %v", got, err)
	}
	s.Feed(wire.Client, login)
	if got, err := s.Next(wire.Server); !bytes.Equal(got, unhex(t, "222d01")) {
		t.Errorf("after the login: %x, %v", got, err)
	}
	if _, err := feed(NewStream(StreamConfig{}), wire.Server, make([]byte, maxHeld+1), 4096); err == nil {
		t.Error("the server's bytes are held without limit")
	}
}

func TestPacketBeforeTheLogin(t *testing.T) {
	packet, _ := loginBytes(t, opening{}, "ann", "pass")
	sent := append(unhex(t, "ef 7f000001 00000007 00000000 0000005f 00000000 7309"), packet...)
	if got, err := feed(NewStream(StreamConfig{}), wire.Client, sent, 3); len(got) != 3 || !bytes.Equal(got[2], packet) {
		t.Errorf("got %x, %v", got, err)
	}
}

func TestImpossibleLengthEndsTheStream(t *testing.T) {
	for _, length := range []string{"0000", "0001", "0002"} {
		s := gameStream(t, false)
		got, err := feed(s, wire.Client, unhex(t, "7301 ad"+length+"7302"), 100)
		if len(got) != 1 || err == nil || errors.As(err, new(*wire.Error)) || !strings.Contains(err.Error(), "packet 0xad") {
			t.Errorf("length %s: got %x, %v", length, got, err)
		}
		if got, again := feed(s, wire.Client, unhex(t, "7303"), 100); got != nil || !errors.Is(again, err) {
			t.Errorf("length %s: went on with %x, %v", length, got, again)
		}
	}
}

func TestRelayKeyThatBeginsLikeASeedPacket(t *testing.T) {
	var relays Relays
	login := NewStream(StreamConfig{Relays: &relays, Version: version(t, "6.0.9")})
	if _, err := login.Wrap(nil, wire.Server, encode(t, &PlayServerAck{Address: netip.IPv4Unspecified(), Key: 0xef010203})); err != nil {
		t.Fatal(err)
	}
	packet, sent := loginBytes(t, opening{seed: 0xef010203, game: true}, "ann", "pass")
	game := NewStream(StreamConfig{Relays: &relays})
	if got, err := feed(game, wire.Client, sent, 1); len(got) != 1 || !bytes.Equal(got[0], packet) {
		t.Errorf("got %x, %v", got, err)
	}
}

func TestRelaysAreBounded(t *testing.T) {
	var r Relays
	for key := range uint32(2*relaysKept + 1) {
		r.add(key, relayed{})
	}
	_, oldest := r.find(0)
	if _, recent := r.find(relaysKept); oldest || !recent {
		t.Errorf("found the oldest key: %v; a recent one: %v", oldest, recent)
	}
}

func TestWrapRefusesACipherItLacks(t *testing.T) {
	packet, _ := loginBytes(t, opening{}, "ann", "pass")
	for v, says := range map[wire.Version]string{0: "depends on the client's version", version(t, "2.0.3"): "older cipher"} {
		sent, err := NewStream(StreamConfig{Version: v, Encrypt: true}).Wrap(nil, wire.Client, packet)
		if sent != nil || err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("version %v: sent %x, %v", v, sent, err)
		}
	}
}

func TestStreamDoesNotAllocatePerPacket(t *testing.T) {
	s, buffer := gameStream(t, true), make([]byte, 0, 64)
	ack := []byte{0x22, 1, 1}
	if n := testing.AllocsPerRun(200, func() {
		buffer, _ = s.Wrap(buffer[:0], wire.Server, ack)
		s.Feed(wire.Server, buffer)
		if got, err := s.Next(wire.Server); !bytes.Equal(got, ack) {
			t.Fatalf("got %x, %v", got, err)
		}
	}); n != 0 {
		t.Errorf("%v allocations for each packet, want none", n)
	}
}

func TestStreamIsSmall(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for encrypted, limit := range map[bool]int64{false: 1 << 10, true: 7 << 10} {
		streams, before := make([]*Stream, 500), heap()
		for i := range streams {
			streams[i] = gameStream(t, encrypted)
			_, _ = streams[i].Wrap(nil, wire.Server, []byte{0x55})
		}
		each := (heap() - before) / int64(len(streams))
		if t.Logf("encrypted %v: %d bytes", encrypted, each); each > limit {
			t.Errorf("a server's stream holds more than %d bytes", limit)
		}
		runtime.KeepAlive(streams)
	}
}

// FuzzStream holds that it makes no difference where the input is split.
func FuzzStream(f *testing.F) {
	for i := range 4 {
		_, sent := loginBytes(f, opening{seed: 0x79fba831, game: i&1 != 0, encrypted: i&2 != 0, keys: oldestVersion}, "ann", "pass")
		f.Add(append(sent, "\xbd\x00\x095.0.9\x00"...), unhex(f, "6f907f40"), uint8(i))
		f.Add(append(unhex(f, "ef 79fba831 00000002 00000000 00000004 00000000"), sent[4:]...), unhex(f, "8c7f0000010a2101020304"), uint8(i))
	}
	f.Fuzz(func(t *testing.T, fromClient, fromServer []byte, size uint8) {
		read := func(pieceSize int) string {
			s := NewStream(StreamConfig{Relays: new(Relays)})
			requests, clientErr := feed(s, wire.Client, fromClient, pieceSize)
			answers, serverErr := feed(s, wire.Server, fromServer, pieceSize)
			return fmt.Sprintf("%x, %v; %x, %v", requests, clientErr, answers, serverErr)
		}
		if whole, split := read(1<<30), read(int(size)+1); whole != split {
			t.Errorf("whole: %s\nsplit: %s", whole, split)
		}
	})
}

func TestABareSeedMayBeginLikeASeedPacket(t *testing.T) {
	const seed = 0xef00007f // the address 127.0.0.239
	login := encode(t, &AccountLogin{Account: "Ann", Password: "pass"})
	for _, encrypted := range []bool{false, true} {
		for _, pieceSize := range []int{1, 100} {
			sent := opening{seed: seed, encrypted: encrypted, keys: version(t, "5.0.9")}.decrypt(login)
			s := NewStream(StreamConfig{})
			got, err := feed(s, wire.Client, append(unhex(t, "ef00007f"), sent...), pieceSize)
			if err != nil || len(got) != 1 || !bytes.Equal(got[0], login) || s.Seed() != seed {
				t.Errorf("encrypted %t, in pieces of %d: got %x, %v", encrypted, pieceSize, got, err)
			}
		}
	}
}

func TestSystemInfoMayComeBeforeTheGameLogin(t *testing.T) {
	info := encode(t, &SystemInfo{Texts: [4]string{"WEB"}})
	// With some keys, 0xa4 is also how the ciphers begin a login.
	for key := uint32(1); key < 600; key++ {
		login := encode(t, &GameLogin{Key: key, Account: "Ann"})
		sent := slices.Concat(login[1:5], info, login)
		s := NewStream(StreamConfig{})
		got, err := feed(s, wire.Client, sent, 1+int(key)%250)
		if err != nil || len(got) != 2 || !bytes.Equal(got[1], login) || !s.Compressed() || s.Encrypted() {
			t.Fatalf("key %d: got %x, %v", key, got, err)
		}
		passed, _ := s.Wrap(nil, wire.Client, got[0])
		if passed, err := s.Wrap(passed, wire.Client, got[1]); !bytes.Equal(passed, sent) {
			t.Fatalf("key %d: a proxy passes on %x, %v", key, passed, err)
		}
	}
}

func TestClassicUOAs6017HasNoGridInContainers(t *testing.T) {
	for flags, drop := range map[string]string{
		"7fffffff": "08 40000005 0020 0040 00 40000009",
		"0000001f": "08 40000005 0020 0040 00 03 40000009",
	} {
		sent := slices.Concat(
			unhex(t, "00000001"), encode(t, &GameLogin{Key: 1, Account: "Ann"}), encode(t, &ClientVersion{Version: "6.0.1.7"}),
			unhex(t, "bf 000a 000f 0a"+flags+drop+"73 01"))
		got, err := feed(NewStream(StreamConfig{}), wire.Client, sent, len(sent))
		if err != nil || len(got) != 5 || !bytes.Equal(got[3], unhex(t, drop)) {
			t.Errorf("with flags %s: got %x, %v", flags, got, err)
		}
	}
}
