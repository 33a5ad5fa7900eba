package lu

import (
	"slices"

	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/protocol/lu"
)

// NewTrackerWithFiles is NewTracker for one who has a client's folder. Its database
// tells which components the objects have.
func (Game) NewTrackerWithFiles(dir string) (traffic.Tracker, error) {
	files, err := cdclient.Load(dir)
	return tracker{files}, err
}

// Explain gives the decoder the components of the object that m is about. Those of
// an object that has one of unknown layout stay bits.
func (t tracker) Explain(m *traffic.Message) {
	if t.files == nil || m.Name != "ReplicaConstruction" && m.Name != "ReplicaSerialization" {
		return
	}
	root := m.Tree().Root
	if root.Field("component_set") == nil { // It is a player, or cut short.
		return
	}
	id, _ := root.Field("network_id").Value.(uint64)
	lot, _ := root.Field("lot").Value.(uint64)
	if set, err := t.files.ComponentSet(lu.LOT(lot)); err == nil {
		m.Amend().Facts = append(slices.Clip(m.Extras().Facts), dynamic.Fact{Table: "component_sets", Key: uint16(id), Value: int64(set)})
	}
}
