package lu

import "github.com/retrowire/retrowire/wire"

// Pack returns the components in the set as the Components field of a
// [ReplicaConstruction] or, if constructing is false, of a [ReplicaSerialization].
func (m *Components) Pack(set ComponentSet, constructing bool) (wire.Bits, error) {
	w := wire.NewWriter(nil, wire.Context{})
	m.write(w, set, constructing)
	length := w.Pos()
	data, err := w.Finish()
	if err != nil {
		return wire.Bits{}, err
	}
	return wire.Bits{Data: data, Len: length}, nil
}

// Unpack is the reverse of [Components.Pack]. Bits after the last component are
// ignored, and an error's offset counts from the first.
func (m *Components) Unpack(bits wire.Bits, set ComponentSet, constructing bool) error {
	*m = Components{}
	r := wire.NewReader(bits.Data, wire.Context{})
	m.read(r, set, constructing)
	if r.Err() == nil && r.Pos() > bits.Len {
		r.Fail("components", wire.ErrShort)
	}
	return r.Err()
}
