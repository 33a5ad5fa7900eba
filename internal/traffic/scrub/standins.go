package scrub

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
)

// standIns numbers values in the order in which they are met, so a stand-in says
// nothing of its value.
type standIns struct {
	secrets, hosts numbering[string]
	texts          numbering[[sha256.Size]byte] // Hashed, so that memory does not grow by all that is said.
	numbers        numbering[uint64]
	addresses      numbering[netip.Addr]
	// recent holds the latest secrets, which are looked for in other text too.
	recent []string
}

type numbering[T comparable] map[T]uint32

func (n *numbering[T]) of(v T) uint32 {
	if *n == nil {
		*n = numbering[T]{}
	}
	if (*n)[v] == 0 {
		(*n)[v] = uint32(len(*n) + 1)
	}
	return (*n)[v]
}

// Other text is searched for the latest mostSought secrets. One shorter than
// shortestSought would be found in any text, so it is not looked for.
const shortestSought, mostSought = 4, 64

func (s *standIns) secret(text string) string {
	if len(text) >= shortestSought && !slices.Contains(s.recent, text) {
		s.recent = append(s.recent[max(len(s.recent)+1-mostSought, 0):], text)
	}
	return fmt.Sprint("redacted", s.secrets.of(text))
}

// number serves secrets and addresses alike, since a key may come back as a seed.
func (s *standIns) number(v uint64, t schema.Type) uint64 {
	if v == 0 {
		return 0
	}
	return min(uint64(s.numbers.of(v)), schema.IntOf(t).Limits().High)
}

// address gives one from 198.18.0.0/15 or 3fff::/20, which no real host has. Those that
// mean "none" stay.
func (s *standIns) address(a netip.Addr) netip.Addr {
	if !a.IsValid() || a.IsUnspecified() || a == netip.AddrFrom4([4]byte{255, 255, 255, 255}) {
		return a
	}
	n := s.addresses.of(a)
	if a.Is4() {
		return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, 198<<24|18<<16|n%(1<<17))))
	}
	bytes := [16]byte{0x3f, 0xff}
	binary.BigEndian.PutUint32(bytes[12:], n)
	return netip.AddrFrom16(bytes)
}

func (s *standIns) endpoint(e netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(s.address(e.Addr()), e.Port())
}

// host keeps a port that follows the name.
func (s *standIns) host(name string) string {
	if host, port, err := net.SplitHostPort(name); err == nil && strings.Trim(port, "0123456789") == "" {
		return net.JoinHostPort(s.host(host), port)
	}
	if a, err := netip.ParseAddr(name); err == nil {
		return s.address(a).String()
	} else if name == "" {
		return ""
	}
	return fmt.Sprintf("host%d.example", s.hosts.of(strings.ToLower(name)))
}

// inText finds a link's user and host, and what may be an IPv4 or an IPv6 address.
var inText = regexp.MustCompile(`://(?:[^\s/@]*@)?([\w.-]*)|\d+(?:\.\d+){3,}|[[:xdigit:]]*(?::[[:xdigit:]]*){2,}(?:\.\d+){0,3}`)

// text replaces all of a text or, if it is public, the secrets and addresses within it.
func (s *standIns) text(text string, public bool) string {
	if public || text == "" {
		return s.withoutAddresses(s.withoutSecrets(text))
	}
	return fmt.Sprint("text", s.texts.of(sha256.Sum256([]byte(text))))
}

func (s *standIns) withoutAddresses(text string) string {
	return inText.ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, "://") {
			return "://" + s.host(inText.FindStringSubmatch(found)[1])
		} else if a, err := netip.ParseAddr(found); err == nil {
			return s.address(a).String()
		} else if last := strings.LastIndexByte(found, ':'); last >= 0 && strings.Contains(found, ".") { // "1:2:" before IPv4
			return found[:last+1] + s.withoutAddresses(found[last+1:])
		}
		return found
	})
}

// withoutSecrets tries the longest secret first. If one secret is the start of another,
// the rest of the longer would otherwise stay.
func (s *standIns) withoutSecrets(text string) string {
	var found, pairs []string
	for _, secret := range s.recent {
		if strings.Contains(text, secret) {
			found = append(found, secret)
		}
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range found {
		pairs = append(pairs, secret, s.secret(secret))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
