package lu

import (
	"slices"

	"github.com/retrowire/retrowire/internal/dissect"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/protocol/lu"
)

// NewTrackerWithFiles is NewTracker for one who has a client's folder. Its database
// tells which components the objects have.
func (Game) NewTrackerWithFiles(dir string) (traffic.Tracker, error) {
	files, err := cdclient.Load(dir)
	return tracker{files}, err
}

// whitelisted are the components that an object keeps when it is constructed with
// componentWhitelist, as models on a property are.
const whitelisted = lu.ComponentSetControllablePhysics | lu.ComponentSetSimplePhysics | lu.ComponentSetDestroyable | lu.ComponentSetRender

// objects are those that one client has been shown.
type objects struct {
	files *cdclient.Database
	sets  map[lu.NetworkID]lu.ComponentSet
}

// explain gives the decoder the components of the object that m is about. Those of
// an object that has one of unknown layout stay bits.
func (o *objects) explain(m *traffic.Message) {
	if o.files == nil || m.Name != "ReplicaConstruction" && m.Name != "ReplicaSerialization" {
		return
	}
	field := m.Tree().Root.Field("network_id")
	if field == nil {
		return
	}
	number, _ := field.Value.(uint64)
	id := lu.NetworkID(number)
	packet, _ := lu.Decode(m.Bytes, m.Context())
	if construction, ok := packet.(*lu.ReplicaConstruction); ok {
		o.sets[id], _ = o.files.ComponentSet(construction.LOT)
		if slices.ContainsFunc(construction.Config.Value.Entries, func(e lu.LDFEntry) bool { return e.Key == "componentWhitelist" && e.Int32 == 1 }) {
			o.sets[id] &= whitelisted
		}
	}
	if set := o.sets[id]; set != 0 {
		m.Amend().Facts = append(slices.Clip(m.Extras().Facts), dissect.Fact{Table: "component_sets", Key: uint16(id), Value: int64(set)})
	}
}
