package traffic

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/wire"
)

// A versionCheck is what one side keeps in order to notice that its messages are being
// cut to the sizes of the wrong client version.
type versionCheck struct {
	// shown is the messages given out since a segment last ended between two, and
	// before is the name of the one before them.
	shown  []byte
	before string
	// held is messages that are not given out yet. Their segments ended within a message,
	// but would have ended between two under another version. size is their bytes and the
	// pending ones, and segments is how many segments have been like that.
	held           []Message
	size, segments int
}

// maxShown bounds the bytes that are kept to explain a loss of framing.
const maxShown = 64 << 10

// checkVersion reports whether it has taken over one side's latest frames, either to hold
// them back or to report that the version is wrong.
func (r *Reader) checkVersion(s *side, frames []Message, invalid bool) bool {
	d, pending := &s.versionCheck, r.stream.Pending(s.from)
	if len(r.conn.Protocol.Schema().Features) == 0 || !invalid && (len(pending) == 0 || len(pending) > maxShown) {
		*d = versionCheck{}
		return false
	}
	fresh := join(nil, frames, pending)
	if len(fresh) == d.size && !invalid { // Nothing has come since the last check.
		return true
	}
	odd := !invalid && len(fresh) < maxShown && r.fitsAnotherVersion(s, fresh)
	if (invalid || odd && d.segments == convincingRun) && r.reportWrongVersion(s, frames) {
		return true
	} else if odd {
		for i := len(d.held); i < len(frames); i++ {
			d.held = append(d.held, frames[i].Clone())
		}
		d.size, d.segments = len(fresh), d.segments+1
		return true
	}
	d.held, d.size, d.segments = nil, 0, 0
	if len(d.shown) == 0 || len(d.shown) > maxShown {
		d.shown, d.before = nil, s.last
	}
	d.shown = append(d.shown, fresh[:len(fresh)-len(pending)]...)
	return false
}

func join(b []byte, frames []Message, pending []byte) []byte {
	for i := range frames {
		b = append(b, frames[i].Bytes...)
	}
	return append(b, pending...)
}

// fitsAnotherVersion reports whether some version's sizes add up to exactly these bytes.
func (r *Reader) fitsAnotherVersion(s *side, plain []byte) bool {
	p := r.conn.Protocol
	return slices.ContainsFunc(p.versions(), func(version wire.Version) bool {
		rest := plain
		for len(rest) > 0 {
			size, err := p.Schema().FrameSize(rest, wire.Context{From: s.from, Version: version})
			if err != nil || size == 0 || size > len(rest) {
				return false
			}
			rest = rest[size:]
		}
		return true
	})
}

// reportWrongVersion is called when one side's latest frames make no sense. If they would
// under other client versions, it delivers those up to the first that is cut
// differently, says so, and leaves the rest to resync.
func (r *Reader) reportWrongVersion(s *side, frames []Message) bool {
	shown := s.versionCheck.shown
	plain := join(slices.Clone(shown), frames, r.stream.Pending(s.from))
	used := wire.Context{From: s.from, Version: r.Version()}
	layouts := r.conn.Protocol.versions()
	fitting := r.fittingVersions(plain, used, layouts)
	if fitting == nil {
		return false
	}
	other := wire.Context{From: s.from, Version: layouts[fitting[0]]}
	at, usedSize, otherSize := r.divergence(plain, used, other)
	next := len(shown)
	for i := 0; i < len(frames) && next < at; i++ {
		r.deliver(&frames[i])
		next += len(frames[i].Bytes)
	}
	if at < len(shown) { // Some that were cut wrongly have been shown already.
		s.last = s.versionCheck.before
		for message := range r.conn.Protocol.Codec.Split(plain[:at], used) {
			s.last, _ = r.handler.scratch.decoder.Identify(r.conn.Protocol.Codec, message, used)
		}
	}
	name, _ := r.handler.scratch.decoder.Identify(r.conn.Protocol.Codec, plain[at:at+otherSize], other)
	r.lost("the %s's stream lost its framing%s: %s was taken to have %s, as for %s. With %d it would have held, "+
		"as for clients %s; name the client's with --client-version",
		s.from, lastGood(s.last), name, plural.Of(usedSize, "byte"), describeClient(used.Version),
		otherSize, describeVersions(layouts, fitting))

	r.stream.Skip(s.from, 0)
	v := &resync{why: "the client's version seems to be wrong", bytes: plain[max(next, at+otherSize):]}
	s.resync, s.versionCheck = v, versionCheck{}
	v.addStarts(0, true)
	if r.findStart(s, false) && !r.deliverFromStart(s) {
		r.endResync(s)
	}
	return true
}

func describeClient(v wire.Version) string {
	if v == 0 {
		return "the newest client"
	}
	return "client " + v.String()
}

func lastGood(message string) string {
	if message == "" {
		return ""
	}
	return " (the last good message is " + message + ")"
}

// fittingVersions returns the indexes of the layouts that frame more of the bytes than the
// one in use, and leave nothing invalid. Those that end on a whole message win.
func (r *Reader) fittingVersions(plain []byte, used wire.Context, layouts []wire.Version) []int {
	var whole, open []int
	reached := r.measureRun(plain, used, true)
	for i, version := range layouts {
		other := wire.Context{From: used.From, Version: version}
		run := r.measureRun(plain, other, true)
		at, _, _ := r.divergence(plain, used, other)
		switch {
		case run.broken || run.size <= at || run.messages < reached.messages && run.size < len(plain):
		case run.size == len(plain):
			whole = append(whole, i)
		case run.messages > reached.messages:
			open = append(open, i)
		}
	}
	if whole != nil {
		return whole
	}
	return open
}

// divergence finds the first message to which two contexts give different sizes.
// If there is none, at is past the bytes.
func (r *Reader) divergence(plain []byte, a, b wire.Context) (at, sizeA, sizeB int) {
	for schema := r.conn.Protocol.Schema(); at < len(plain); at += sizeA {
		sizeA, _ = schema.FrameSize(plain[at:], a)
		sizeB, _ = schema.FrameSize(plain[at:], b)
		if sizeA != sizeB {
			return at, sizeA, sizeB
		} else if sizeA == 0 {
			break
		}
	}
	return len(plain), 0, 0
}

// describeVersions spells some of the layouts, which are given newest first.
func describeVersions(layouts []wire.Version, chosen []int) string {
	var ranges []string
	for len(chosen) > 0 {
		n := 1
		for n < len(chosen) && chosen[n] == chosen[n-1]+1 {
			n++
		}
		switch newest, oldest := chosen[0], chosen[n-1]; {
		case newest == 0:
			ranges = append(ranges, fmt.Sprintf("from %v on", layouts[oldest]))
		case oldest == len(layouts)-1:
			ranges = append(ranges, fmt.Sprintf("before %v", layouts[newest-1]))
		default:
			ranges = append(ranges, fmt.Sprintf("from %v and before %v", layouts[oldest], layouts[newest-1]))
		}
		chosen = chosen[n:]
	}
	return strings.Join(ranges, ", or ")
}

// InferVersion gives a logged message, whose size is certain and whose client is not, the
// newest version under which it has that size and decodes.
func (r *Reader) InferVersion(m *Message) {
	fits := func(version wire.Version) bool {
		size, _ := r.tryMessage(m.Bytes, wire.Context{From: m.From, Version: version}, true)
		return size == len(m.Bytes)
	}
	if fits(0) {
		return
	}
	layouts := r.conn.Protocol.versions()
	if i := slices.IndexFunc(layouts, fits); i > 0 {
		m.Version = layouts[i]
		m.Amend().Note = fmt.Sprintf("read as from a client before %v, whose layout it fits", layouts[i-1])
	}
}
