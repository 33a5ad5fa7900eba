package server

// These tests speak literal bytes over real sockets, with framing and ciphers of
// their own, so that a mistake in the codec cannot hide by being made twice.

import (
	"crypto/md5"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"go.uber.org/goleak"
	"golang.org/x/crypto/twofish" //nolint:staticcheck // The protocol dictates it.

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/servertest"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/uo"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const password = "sesame-1"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// quietOptions keep every creature out of sight, so that a test knows every packet that it gets.
func quietOptions() Options {
	options := DefaultOptions()
	options.Content = "testdata/empty-world"
	return options
}

type shard struct {
	*Server
	*servertest.Host
	t   *testing.T
	dir string
}

func start(t *testing.T, tune ...func(*Options)) *shard {
	t.Helper()
	t.Parallel()
	return startIn(t, t.TempDir(), tune...)
}

func startIn(t *testing.T, dir string, tune ...func(*Options)) *shard {
	t.Helper()
	options := quietOptions()
	for _, f := range tune {
		f(&options)
	}
	s := New(options)
	return &shard{s, servertest.Start(t, dir, s, Migrations()), t, dir}
}

// register makes the account if it is new. Root is an admin.
func (s *shard) register(name string) {
	s.t.Helper()
	_, err := s.env.Accounts.Add(s.t.Context(), "test", name, password, name == "Root")
	if !errors.Is(err, account.ErrTaken) {
		check(s.t, err)
	}
}

func (s *shard) wantLog(text string) {
	s.t.Helper()
	if log := s.FinalLog(); !strings.Contains(log, text) || strings.Contains(log, password) {
		s.t.Errorf("want %q and no password in the log:\n%s", text, log)
	}
}

// expand joins hex, in which "00*3" is three zeros.
func expand(format string, args ...any) string {
	var joined strings.Builder
	for word := range strings.FieldsSeq(fmt.Sprintf(format, args...)) {
		run, times, _ := strings.Cut(word, "*")
		count, _ := strconv.Atoi(times)
		joined.WriteString(strings.Repeat(run, max(count, 1)))
	}
	return joined.String()
}

// padded is a text in a field of so many bytes.
func padded(text string, size int) string {
	return hex.EncodeToString([]byte(text)) + strings.Repeat("00", size-len(text))
}

func utf16z(text string) (digits string) {
	for _, unit := range utf16.Encode([]rune(text + "\x00")) {
		digits += fmt.Sprintf("%04x", unit)
	}
	return digits
}

// sized puts the length behind the id.
func sized(id, format string, args ...any) string {
	body := expand(format, args...)
	return fmt.Sprintf("%s%04x%s", id, 3+len(body)/2, body)
}

// serverPacketSizes has 0 for a packet with a length.
var serverPacketSizes = map[byte]int{
	0x11: 0, 0x1b: 37, 0x1d: 5, 0x20: 19, 0x21: 8, 0x22: 3, 0x3a: 0, 0x4f: 2, 0x53: 2, 0x55: 1, 0x5b: 4, 0x72: 5,
	0x73: 2,
	0x77: 17, 0x78: 0, 0x82: 2, 0x85: 2, 0x86: 0, 0x88: 66, 0x8c: 11, 0x97: 2, 0x98: 0, 0xa8: 0, 0xa9: 0, 0xae: 0,
	0xb9: 5,
	0xbc: 3, 0xbd: 0, 0xbf: 0, 0xc8: 2, 0xd1: 2, 0xf2: 25,
	0x24: 9, 0x25: 21, 0x27: 2, 0x29: 1, 0x2e: 15, 0x3c: 0, 0x54: 12, 0x6c: 19, 0xf3: 26,
}

// A peer is one connection.
type peer struct {
	t       *testing.T
	socket  net.Conn
	serial  string
	old     bool // its 0xb9 has 3 bytes
	huffman *uo.Decompressor
	in, out func() byte // key streams, or nil
	pending []byte
}

func (s *shard) dial() *peer {
	s.t.Helper()
	socket, err := new(net.Dialer).DialContext(s.t.Context(), "tcp", s.listener.Addr().String())
	check(s.t, err)
	s.t.Cleanup(func() { _ = socket.Close() })
	check(s.t, socket.SetDeadline(time.Now().Add(testutil.Timeout)))
	return &peer{t: s.t, socket: socket}
}

func xor(data []byte, keys func() byte) []byte {
	for i := 0; keys != nil && i < len(data); i++ {
		data[i] ^= keys()
	}
	return data
}

func (p *peer) send(format string, args ...any) {
	p.t.Helper()
	data, err := hex.DecodeString(expand(format, args...))
	check(p.t, err)
	_, err = p.socket.Write(xor(data, p.out))
	check(p.t, err)
}

func (p *peer) need(size int) {
	p.t.Helper()
	for chunk := make([]byte, 4096); len(p.pending) < size; {
		n, err := p.socket.Read(chunk)
		check(p.t, err)
		if data := xor(chunk[:n], p.in); p.huffman != nil {
			p.pending = p.huffman.Append(p.pending, data)
		} else {
			p.pending = append(p.pending, data...)
		}
	}
}

// next returns a packet in hex.
func (p *peer) next() string {
	p.t.Helper()
	p.need(1)
	size, known := serverPacketSizes[p.pending[0]]
	switch {
	case !known:
		p.t.Fatalf("an unknown packet: %x", p.pending)
	case p.pending[0] == 0xb9 && p.old:
		size = 3
	case size == 0:
		p.need(3)
		size = int(binary.BigEndian.Uint16(p.pending[1:]))
	}
	p.need(size)
	packet := hex.EncodeToString(p.pending[:size])
	p.pending = p.pending[size:]
	if p.serial != "" && strings.HasPrefix(packet, "4f") { // Dusk and dawn come when they will.
		return p.next()
	}
	return packet
}

// expect takes the next packet. In the pattern ? is any digit, and ~ any number
// of them.
func (p *peer) expect(pattern string, args ...any) string {
	p.t.Helper()
	want, got := expand(pattern, args...), p.next()
	if !regexp.MustCompile("^" + strings.NewReplacer("?", ".", "~", ".*").Replace(want) + "$").MatchString(got) {
		p.t.Fatalf("\n got %s\nwant %s", got, want)
	}
	return got
}

func (p *peer) skipTo(id string) string {
	p.t.Helper()
	for {
		if packet := p.next(); strings.HasPrefix(packet, id) {
			return packet
		}
	}
}

// expectNothing also waits until all that the peer has sent is handled.
func (p *peer) expectNothing() {
	p.t.Helper()
	p.send("73 e5")
	p.expect("73 e5")
}

// drain discards what has been sent to the peer so far.
func (p *peer) drain() {
	p.t.Helper()
	p.send("73 e6")
	p.skipTo("73e6")
}

func (p *peer) expectClose() {
	p.t.Helper()
	if rest, err := io.ReadAll(p.socket); errors.Is(err, os.ErrDeadlineExceeded) || len(rest)+len(p.pending) > 0 {
		p.t.Fatalf("want a close, got %x %x and %v", p.pending, rest, err)
	}
	_ = p.socket.Close()
}

// expectRejection is how a connection ends that is not in the world.
func (p *peer) expectRejection(reason string) {
	p.t.Helper()
	p.expect("82 %s", reason)
	p.expectClose()
}

func (p *peer) say(kind, text string) {
	p.t.Helper()
	p.send("%s", sized("ad", "%s 0034 0003 454e5500 %s", kind, utf16z(text)))
}

func (p *peer) expectSystem(text string) {
	p.t.Helper()
	p.expect("ae ???? ffffffff ffff 01 03b2 0003 454e5500 %s ~%s~", padded("System", 30),
		strings.TrimSuffix(utf16z(text), "0000"))
}

func loginKeys(seed, a, b, c uint32) func() byte {
	k2 := ((((a<<9|b)<<10 | c) ^ ((c * c) << 5)) << 4) ^ b*b ^ b*0x0b000000 ^ c*0x380000 ^ 0x2c13a5fd
	k3 := ((a<<9|c)<<10|b)*8 ^ c*c*0xc00 ^ b*b ^ b*0x6800000 ^ c*0x1c0000 ^ 0xa31d527f
	lo, hi := ((^seed^0x1357)<<16)|((seed^0xaaaa)&0xffff), ((seed^0x43210000)>>16)|((^seed^0xabcdffff)&0xffff0000)
	return func() byte {
		key := byte(lo)
		lo, hi = (lo>>1|hi<<31)^k3, ((((hi>>1|lo<<31)^(k2-1))>>1)|lo<<31)^k2
		return key
	}
}

func gameKeys(key string) (in, out func() byte) {
	secret, _ := hex.DecodeString(strings.Repeat(key, 4))
	cipher, _ := twofish.NewCipher(secret)
	var table [256]byte
	for i := range table {
		table[i] = byte(i)
	}
	renew := func() {
		for i := 0; i < 256; i += 16 {
			cipher.Encrypt(table[i:], table[i:])
		}
	}
	renew()
	digest, read, written := md5.Sum(table[:]), -1, -1
	return func() byte { read++; return digest[read%16] }, func() byte {
		if written++; written > 0 && written%256 == 0 {
			renew()
		}
		return table[written%256]
	}
}

// A build is a kind of client.
type build struct {
	major, minor, revision, patch uint32
	bareSeed, encrypts            bool
}

var modern = build{major: 7, revision: 95}

func (b build) String() string {
	return fmt.Sprintf("%d.%d.%d.%d", b.major, b.minor, b.revision, b.patch)
}

// open starts a login connection.
func (s *shard) open(b build, name, password string) *peer {
	s.t.Helper()
	p := s.dial()
	if b.bareSeed {
		p.send("c0a80107")
	} else {
		p.send("ef c0a80107 %08x %08x %08x %08x", b.major, b.minor, b.revision, b.patch)
	}
	if b.encrypts {
		p.out = loginKeys(0xc0a80107, b.major, b.minor, b.revision)
	}
	p.send("80 %s %s ff", padded(name, 30), padded(password, 30))
	return p
}

// key logs in as far as the relay.
func (s *shard) key(b build, name string) string {
	s.t.Helper()
	s.register(name)
	p := s.open(b, name, password)
	p.expect("a8 002e 5d 0001 0000 %s 00 00 0100007f", padded("retrowire", 32))
	p.send("a0 0000")
	relay := p.expect("8c 7f000001 %04x ??*4", s.listener.Addr().Port())
	check(s.t, p.socket.Close())
	return relay[14:]
}

// redeem starts a game connection.
func (s *shard) redeem(b build, key, name, password string) *peer {
	s.t.Helper()
	p := s.dial()
	p.huffman, p.old = new(uo.Decompressor), b.bareSeed || b.major < 7
	p.send("%s", key)
	if b.encrypts {
		p.in, p.out = gameKeys(key)
	}
	p.send("91 %s %s %s", key, padded(name, 30), padded(password, 30))
	return p
}

// lobby logs in as far as the character list.
func (s *shard) lobby(name string) *peer {
	s.t.Helper()
	p := s.redeem(modern, s.key(modern, name), name, password)
	p.skipTo("a9")
	return p
}

// A draft is the parts of a creation packet, in hex.
type draft struct{ name, race, stats, skills, look, city, slot string }

func man(name string) draft {
	return draft{
		name: name, race: "02", stats: "2d 23 0a", skills: "011e 111e 1b1e 281e",
		look: "03ea 203b 044e 0000 0000", city: "0000", slot: "0000",
	}
}

func (p *peer) create(d draft) {
	p.t.Helper()
	id := map[int]string{12: "00", 16: "f8"}[len(expand("%s", d.skills))]
	p.send("%s edededed ffffffff 00 %s 0000 0000001f 00000001 00*4 00 00*15 %s %s %s %s %s 0000 %s 7f000001 0021 0000",
		id, padded(d.name, 30), d.race, d.stats, d.skills, d.look, d.city, d.slot)
}

func (p *peer) play(slot int) {
	p.t.Helper()
	p.send("5d edededed 00*30 0000 0000001f 00*24 %08x 7f000001", slot)
}

// arrive reads all that brings a player into the world.
func (p *peer) arrive() {
	p.t.Helper()
	p.serial = p.expect("1b ~")[2:10]
	p.skipTo("5b")
}

// britain is where a new character stands, facing south.
const britain = "05d8 065c"

// join puts a new character, with its account's name, into the world.
func (s *shard) join(name string) *peer {
	s.t.Helper()
	p := s.lobby(name)
	p.create(man(name))
	p.arrive()
	return p
}

// meet returns an admin and a player on one tile, with nothing left to read.
func (s *shard) meet() (root, ann *peer) {
	s.t.Helper()
	root, ann = s.join("Root"), s.join("Ann")
	root.expect("78 ???? %s ~", ann.serial)
	return root, ann
}

// command has an admin say a line, and discards what follows for them.
func (p *peer) command(line string) {
	p.t.Helper()
	p.say("00", line)
	p.drain()
}
