package capture

import (
	"cmp"
	"container/list"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// A table holds a capture's flows. It forgets the longest idle of a kind when it has
// too many of that kind, so that no flood of others pushes a game's flows out.
type table struct {
	Options
	caller  *traffic.Handler
	handler traffic.Handler // follows redirects on the way to the caller

	flows       map[flowKey]*flow
	byStage     [stages]list.List // of *flow, the longest idle first
	now         time.Time
	numbered    int // flows
	connections int
	gapBytes    int // of segments that wait for a gap to fill

	// holding lists the flows that keep bytes for later, the longest idle first.
	holding   list.List
	heldBytes int
	shedFlows int

	redirects map[service]*traffic.Protocol
	payloads  *traffic.Protocol
	other     otherTraffic
}

// maxFlows is how many flows are kept at each stage.
var maxFlows = [stages]int{undecided: 4096, young: 4096, established: 32768, finished: 1024, passedOver: 4096}

// A flowKey names a flow by its ends, the lower first.
type flowKey struct {
	ends [2]netip.AddrPort
	udp  bool
}

// A service is a server's port.
type service struct {
	udp  bool
	port uint16
}

func isUDP(p *traffic.Protocol) bool { return p.Schema().Transport == "udp" }

func newTable(o Options, h *traffic.Handler) *table {
	t := &table{Options: o, caller: h, flows: map[flowKey]*flow{}, redirects: map[service]*traffic.Protocol{}}
	t.handler.Notice = h.Notice
	t.handler.Message = func(m *traffic.Message) {
		if port := m.Extras().Redirect.Port(); port != 0 {
			t.redirects[service{isUDP(m.Connection.Protocol), port}] = m.Connection.Protocol
		}
		h.Message(m)
	}
	return t
}

// add takes a packet. If it is a recording's, protocol is what that says it is in.
func (t *table) add(p *packet, protocol string) {
	t.now = p.time
	key, sender := flowKey{[2]netip.AddrPort{p.from, p.to}, p.tcp == nil}, 0
	if p.from.Compare(p.to) > 0 {
		key.ends, sender = [2]netip.AddrPort{p.to, p.from}, 1
	}
	f := t.flows[key]
	if f != nil && f.endsBefore(p, sender) {
		t.forget(f)
		f = nil
	}
	if f == nil {
		t.numbered++
		f = &flow{flowKey: key, table: t, number: t.numbered, first: sender, client: unknownEnd, recorded: protocol}
		t.flows[key] = f
		t.enter(f, undecided)
	}
	t.byStage[f.stage].MoveToBack(f.place)
	f.add(p, sender)
	t.account(f)
	t.shed()
	for stage := range t.byStage {
		for flows := &t.byStage[stage]; flows.Len() > maxFlows[stage]; {
			t.forget(flows.Front().Value.(*flow))
		}
	}
}

// maxHeldBytes bounds what all flows together keep of unfinished messages and behind
// gaps. It has room for the largest message in each direction of one connection.
const maxHeldBytes = 2 * wire.MaxFrame

// account notes how much a flow holds now.
func (t *table) account(f *flow) {
	t.heldBytes -= f.heldBytes
	f.heldBytes = f.gapBytes
	if f.reader != nil {
		f.heldBytes += f.reader.Held()
	}
	t.heldBytes += f.heldBytes
	switch {
	case f.heldBytes > 0 && f.holdingPlace == nil:
		f.holdingPlace = t.holding.PushBack(f)
	case f.heldBytes > 0:
		t.holding.MoveToBack(f.holdingPlace)
	case f.holdingPlace != nil:
		t.holding.Remove(f.holdingPlace)
		f.holdingPlace = nil
	}
}

// shed ends the longest idle of the flows that hold bytes, until the rest are within the limit.
func (t *table) shed() {
	for t.heldBytes > maxHeldBytes && t.holding.Len() > 1 {
		t.shedFlows++
		t.forget(t.holding.Front().Value.(*flow))
	}
}

func (t *table) enter(f *flow, s stage) {
	if f.place != nil {
		t.byStage[f.stage].Remove(f.place)
	}
	f.stage, f.place = s, t.byStage[s].PushBack(f)
}

func (t *table) forget(f *flow) {
	f.close()
	t.account(f)
	t.byStage[f.stage].Remove(f.place)
	delete(t.flows, f.flowKey)
}

// close ends all flows, in the order in which they began.
func (t *table) close() {
	byNumber := func(a, b *flow) int { return cmp.Compare(a.number, b.number) }
	for _, f := range slices.SortedFunc(maps.Values(t.flows), byNumber) {
		t.forget(f)
	}
	if t.shedFlows > 0 {
		t.caller.Lost("ended %s early, since unfinished messages took more than the limit of %d MiB",
			plural.Of(t.shedFlows, "connection"), maxHeldBytes>>20)
	}
}
