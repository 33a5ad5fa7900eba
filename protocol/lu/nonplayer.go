package lu

import "github.com/retrowire/retrowire/wire"

// Unpack reads the components in the set from the UnknownComponents of a
// [ReplicaConstruction] or, if constructing is false, of a [ReplicaSerialization].
// Bits after the last component are ignored, and an error's offset counts from the first.
func (m *Components) Unpack(bits wire.Bits, set ComponentSet, constructing bool) error {
	*m = Components{}
	r := wire.NewReader(bits.Data, wire.Context{})
	m.read(r, set, constructing)
	if r.Err() == nil && r.Pos() > bits.Len {
		r.Fail("components", wire.ErrShort)
	}
	return r.Err()
}

// DestroyableIn returns the one field in which an object with that set has its health,
// armour and imagination, or nil if it has none.
func (m *Components) DestroyableIn(set ComponentSet) *Destroyable {
	switch {
	case set&(ComponentSetDestroyable|ComponentSetCollectible) != 0:
		return &m.Destroyable
	case set&ComponentSetQuickbuild != 0:
		return &m.QuickbuildDestroyable
	case set&ComponentSetSmashable != 0:
		return &m.SmashableDestroyable
	}
	return nil
}
