// Package filewire holds the layouts of the files in a LEGO Universe client: its catalog,
// its packs, its zones and their levels. It has been tried on files that the tests write,
// and on no real one.
package filewire

import "github.com/retrowire/retrowire/wire"

//go:generate go run ../../../cmd/wiregen

// A Part is any of this package's layouts that takes no version.
type Part interface {
	read(*wire.Reader)
	write(*wire.Writer)
}

// Read fills the part from the start of data, and returns the bytes that follow it.
func Read(data []byte, part Part) (rest []byte, err error) {
	r := wire.NewReader(data, wire.Context{})
	part.read(r)
	if r.Err() != nil {
		return nil, r.Err()
	}
	return data[r.Pos()/8:], nil
}

// Append adds the parts to b.
func Append(b []byte, parts ...Part) ([]byte, error) {
	w := wire.NewWriter(b, wire.Context{})
	for _, part := range parts {
		part.write(w)
	}
	return w.Finish()
}

// In returns the object as a level of that version lays it out.
func (m *Object) In(version uint32) Part { return versionedObject{m, version} }

type versionedObject struct {
	object  *Object
	version uint32
}

func (v versionedObject) read(r *wire.Reader)  { v.object.read(r, v.version) }
func (v versionedObject) write(w *wire.Writer) { v.object.write(w, v.version) }
