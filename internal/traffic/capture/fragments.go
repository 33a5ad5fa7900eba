package capture

import (
	"bytes"
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/gopacket/gopacket/layers"
)

// Fragments wait as long as Linux lets them, unless this many bytes have come since.
const fragmentLife, maxFragmentBytes = 30 * time.Second, 8 << 20

// A defragmenter puts the fragments of IPv4 and IPv6 packets together. The zero value
// is ready.
type defragmenter struct {
	packets   map[fragmentedID]*fragmented
	swept     time.Time
	added     int // bytes since the last sweep
	abandoned int
}

// A fragmentedID is what the fragments of one packet share.
type fragmentedID struct {
	from, to netip.Addr
	protocol layers.IPProtocol
	id       uint32
}

type fragment struct {
	id     uint32
	offset int
	more   bool
	data   []byte
}

// A fragmented is one packet. It is kept after it is whole, so that a late copy of a
// fragment is not taken for the start of another.
type fragmented struct {
	started time.Time
	parts   []fragment // in order
	size    int        // 0 until the last part has come
	whole   []byte
}

// add returns the whole payload if this fragment completes it.
func (d *defragmenter) add(now time.Time, p ipPayload, f fragment) []byte {
	const overhead = 256
	d.added += len(p.data) + overhead
	d.sweep(now)

	f.data = slices.Clone(p.data)
	id := fragmentedID{p.from, p.to, p.protocol, f.id}
	packet := d.packets[id]
	switch {
	case packet == nil:
	case now.Sub(packet.started) > fragmentLife:
		d.forget(id)
	case packet.whole != nil && bytes.HasPrefix(after(packet.whole, f.offset), f.data):
		return nil
	case packet.whole != nil: // The id is in use again.
		d.forget(id)
	}
	if d.packets[id] == nil {
		packet = &fragmented{started: now}
		d.packets[id] = packet
	}
	if !f.more {
		packet.size = f.offset + len(f.data) + p.cut
	}
	packet.insert(f)
	return packet.whole
}

func (p *fragmented) insert(f fragment) {
	at, found := slices.BinarySearchFunc(p.parts, f, func(a, b fragment) int { return cmp.Compare(a.offset, b.offset) })
	if !found {
		p.parts = slices.Insert(p.parts, at, f)
	} else if len(f.data) > len(p.parts[at].data) {
		p.parts[at] = f
	}
	if !p.complete() {
		return
	}
	p.whole = make([]byte, p.size)
	for _, part := range p.parts {
		copy(after(p.whole, part.offset), part.data)
	}
	p.parts = nil
}

func (p *fragmented) complete() bool {
	end := 0
	for i := 0; end < p.size && i < len(p.parts) && p.parts[i].offset <= end; i++ {
		end = max(end, p.parts[i].offset+len(p.parts[i].data))
	}
	return p.size > 0 && end >= p.size
}

// sweep forgets the packets that are too old or, if too much has come, all that were
// there at the sweep before.
func (d *defragmenter) sweep(now time.Time) {
	if d.packets == nil {
		d.packets = map[fragmentedID]*fragmented{}
	}
	full := d.added > maxFragmentBytes
	if !full && now.Sub(d.swept) <= fragmentLife {
		return
	}
	for id, packet := range d.packets {
		if now.Sub(packet.started) > fragmentLife || full && !packet.started.After(d.swept) {
			d.forget(id)
		}
	}
	d.added, d.swept = 0, now
}

func (d *defragmenter) forget(id fragmentedID) {
	if d.packets[id].whole == nil {
		d.abandoned++
	}
	delete(d.packets, id)
}

// unfinished forgets all packets, and returns how many have never become whole.
func (d *defragmenter) unfinished() int {
	for id := range d.packets {
		d.forget(id)
	}
	return d.abandoned
}
