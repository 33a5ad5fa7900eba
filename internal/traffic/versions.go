package traffic

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/wire"
)

// blameVersion is called when one side's latest frames make no sense. If they would
// under other client versions, it delivers those up to the first that is cut
// differently, says so, and leaves the rest to salvage.
func (r *Reader) blameVersion(s *side, frames []Message) bool {
	schema := r.conn.Protocol.Schema()
	if len(schema.Features) == 0 {
		return false
	}
	plain := slices.Clone(s.recent)
	for i := range frames {
		plain = append(plain, frames[i].Bytes...)
	}
	plain = append(plain, r.stream.Pending(s.from)...)

	used := wire.Context{From: s.from, Version: r.Version()}
	layouts := schema.Versions()
	holding := r.holding(plain, used, layouts)
	if holding == nil {
		return false
	}
	other := wire.Context{From: s.from, Version: layouts[holding[0]]}
	at, usedSize, otherSize := r.divergence(plain, used, other)
	next := len(s.recent)
	for i := 0; i < len(frames) && next < at; i++ {
		r.deliver(&frames[i])
		next += len(frames[i].Bytes)
	}
	name, _ := r.handler.scratch.decoder.Identify(r.conn.Protocol.Codec, plain[at:at+otherSize], other)
	r.lost("the %s's stream lost its framing%s: %s was taken to have %s, as for client %v. With %d it would have held, "+
		"as for clients %s; name the client's with --client-version",
		s.from, lastGood(s.last), name, Plural(usedSize, "byte"), used.Version, otherSize, describeVersions(layouts, holding))

	r.stream.Skip(s.from, 0)
	v := &salvage{why: "the client's version seems to be wrong", bytes: plain[max(next, at+otherSize):]}
	s.salvage, s.recent = v, nil
	if v.propose(0, true); r.seek(s, false) && !r.follow(s) {
		r.endSalvage(s)
	}
	return true
}

func lastGood(message string) string {
	if message == "" {
		return ""
	}
	return " (the last good message is " + message + ")"
}

// holding returns the indexes of the layouts that frame more of the bytes than the
// one in use, and leave nothing senseless. Those that end on a whole message win.
func (r *Reader) holding(plain []byte, used wire.Context, layouts []wire.Version) []int {
	var whole, open []int
	reached := r.run(plain, used, true)
	for i, version := range layouts {
		other := wire.Context{From: used.From, Version: version}
		run := r.run(plain, other, true)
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
		if sizeB, _ = schema.FrameSize(plain[at:], b); sizeA != sizeB {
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

// Fit gives a logged message, whose size is certain and whose client is not, the
// newest version under which it has that size and decodes.
func (r *Reader) Fit(m *Message) {
	fits := func(version wire.Version) bool {
		size, _ := r.try(m.Bytes, wire.Context{From: m.From, Version: version}, true)
		return size == len(m.Bytes)
	}
	if fits(0) {
		return
	}
	layouts := r.conn.Protocol.Schema().Versions()
	if i := slices.IndexFunc(layouts, fits); i > 0 {
		m.Version = layouts[i]
		m.Amend().Note = fmt.Sprintf("read as from a client before %v, whose layout it fits", layouts[i-1])
	}
}
