package reliable

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/wire"
)

const (
	// minPart is below the size of a part at any MTU that RakNet can be given.
	minPart = 256
	// maxUnreliable is how many unreliable messages may be incomplete at once.
	maxUnreliable = 16
	// idCycle is the fewest frames after which a split id can come round again.
	idCycle = 1 << 17
)

// A joiner puts split messages together. It takes memory for the parts that have
// come, never for those that are announced.
type joiner struct {
	partials   map[uint16]*partial
	unreliable []uint16 // the ids of those that may never complete, oldest first
	cost       int
}

type partial struct {
	kind   splitKind
	number uint32 // of the frame that came first
	parts  []part // in order of arrival
	size   int
}

// A splitKind is what all parts of a message agree on.
type splitKind struct {
	reliability raknetwire.Reliability
	slot        orderSlot
	parts       uint32
}

type part struct {
	position uint32
	payload  wire.Bits
}

func (p *partial) cost() int { return p.size + (len(p.parts)+1)*overhead }

// add takes a part. It returns the whole message if that is now complete.
func (j *joiner) add(f *raknetwire.Frame, maxMessage int) (wire.Bits, error) {
	split := f.Split.Value
	if int64(split.Parts) > int64(maxMessage/minPart+2) {
		return wire.Bits{}, fmt.Errorf("%w: a message in %d parts cannot be within %d bytes",
			ErrLimit, split.Parts, maxMessage)
	}
	p, err := j.partialFor(f)
	if err != nil {
		return wire.Bits{}, err
	}
	p.parts = append(p.parts, part{split.Part, f.Payload})
	p.size += len(f.Payload.Data)
	j.cost += Cost(f.Payload)
	if p.size > maxMessage {
		j.drop(split.ID)
		return wire.Bits{}, tooLarge(maxMessage)
	}
	if len(p.parts) < int(split.Parts) {
		return wire.Bits{}, nil
	}
	j.drop(split.ID)
	return p.join()
}

func (j *joiner) partialFor(f *raknetwire.Frame) (*partial, error) {
	id := f.Split.Value.ID
	kind := splitKind{f.Reliability, orderSlot{f.Channel, f.Index}, f.Split.Value.Parts}
	switch old := j.partials[id]; {
	case old == nil:
	case !old.kind.reliability.IsReliable() && (old.kind != kind || before(old.number+idCycle/2, f.Number)):
		j.drop(id) // It lost a part, and its id is in use again.
	case old.kind != kind:
		return nil, errPartsDisagree
	default:
		return old, nil
	}
	if !f.Reliability.IsReliable() {
		if len(j.unreliable) == maxUnreliable {
			j.dropUnreliable()
		}
		j.unreliable = append(j.unreliable, id)
	}
	if j.partials == nil {
		j.partials = make(map[uint16]*partial)
	}
	p := &partial{kind: kind, number: f.Number}
	j.partials[id] = p
	j.cost += p.cost()
	return p, nil
}

var errPartsDisagree = fmt.Errorf("%w: the parts of a message do not fit together", ErrLimit)

func (p *partial) join() (wire.Bits, error) {
	slices.SortFunc(p.parts, func(a, b part) int { return cmp.Compare(a.position, b.position) })
	whole := wire.Bits{Data: make([]byte, 0, p.size)}
	for i, part := range p.parts {
		if part.position != uint32(i) || part.position >= p.kind.parts || whole.Len%8 != 0 {
			return wire.Bits{}, errPartsDisagree
		}
		whole.Data = append(whole.Data, part.payload.Data...)
		whole.Len += part.payload.Len
	}
	return whole, nil
}

func (j *joiner) drop(id uint16) {
	j.cost -= j.partials[id].cost()
	j.unreliable = slices.DeleteFunc(j.unreliable, func(other uint16) bool { return other == id })
	delete(j.partials, id)
	if len(j.partials) == 0 {
		j.partials = nil // A map never shrinks.
	}
}

// dropUnreliable gives up the oldest incomplete unreliable message, if there is one.
func (j *joiner) dropUnreliable() bool {
	if len(j.unreliable) == 0 {
		return false
	}
	j.drop(j.unreliable[0])
	return true
}
