package level

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/retrowire/retrowire/internal/games/lu/filewire"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

const (
	// loadedByClient is the bit that a client adds to the ids in a level's file.
	loadedByClient lu.ObjectID = 1 << 46
	// playerStartLOT marks the spawn point in zones whose .luz file is too old to have one.
	playerStartLOT lu.LOT = 1931

	chunkAlignment int = 16
)

// A levelFile is a .lvl file whose objects have been found.
type levelFile struct {
	version, revision uint32
	objects           []byte // from their count on; nil if the level has no such chunk
	padding           int    // how many bytes may follow them without being left over
}

// readLevel adds a scene's objects. It fails if it cannot tell where they are.
func (l *loader) readLevel(name string) (revision uint32, err error) {
	data, err := l.read(name)
	if err != nil {
		return 0, err
	}
	find := findUnchunked
	if bytes.HasPrefix(data, []byte("CHNK")) {
		find = findChunked
	}
	file, err := find(data)
	if err != nil || file.objects == nil {
		return file.revision, err
	}
	var count filewire.Count
	rest, err := filewire.Read(file.objects, &count)
	if err != nil {
		return 0, fmt.Errorf("the count of objects: %w", err)
	}

	for i := range count.N {
		var object filewire.Object
		rest, err = filewire.Read(rest, object.In(file.version))
		if err == nil && len(l.Objects) == MaxObjects {
			err = fmt.Errorf("a zone has at most %d objects", MaxObjects)
		}
		if err != nil { // Objects have no sizes, so the later ones cannot be found.
			err = fmt.Errorf("object %d of %d, and all after it: %w", i+1, count.N, err)
			l.leaveOut(&l.Unread.Objects, int(min(count.N-i, MaxObjects)), name, err)
			return file.revision, nil
		}
		if err := l.addObject(&object); err != nil {
			l.leaveOut(&l.Unread.Objects, 1, name, fmt.Errorf("object %d of %d: %w", i+1, count.N, err))
		}
	}
	if len(rest) > file.padding {
		l.LeftOver += len(rest)
	}
	return file.revision, nil
}

func (l *loader) addObject(o *filewire.Object) error {
	place, ok := placement(o.Position, o.Rotation)
	if !ok || !finite(o.Scale) {
		return errNowhere
	}
	if lu.LOT(o.LOT) == playerStartLOT && !l.HasSpawn {
		l.Spawn, l.HasSpawn = place, true
	}
	l.Objects = append(l.Objects, Object{
		ID: lu.ObjectID(o.ID) | loadedByClient, LOT: lu.LOT(o.LOT), Placement: place, Scale: o.Scale,
		Config: Config{o.Config},
	})
	return nil
}

func findUnchunked(data []byte) (levelFile, error) {
	var head filewire.Unchunked
	rest, err := filewire.Read(data, &head)
	file := levelFile{version: uint32(head.Version), revision: head.Revision, objects: rest}
	switch {
	case head.Version != head.VersionAgain:
		return file, errors.New("it is no level, since it starts neither with a chunk nor with its version twice")
	case len(data) >= 4 && (file.version < oldestLevel || file.version > newestLevel):
		return file, unknownVersion(file.version, oldestLevel, newestLevel)
	}
	return file, err
}

func findChunked(data []byte) (file levelFile, err error) {
	body, err := chunk[*filewire.ContentsChunk](data, 0)
	if err != nil {
		return file, err
	}
	var contents filewire.Contents
	if _, err := filewire.Read(body, &contents); err != nil {
		return file, err
	}
	file = levelFile{version: contents.Version, revision: contents.Revision, padding: chunkAlignment - 1}
	if file.version < oldestLevel || file.version > newestLevel {
		return file, unknownVersion(file.version, oldestLevel, newestLevel)
	}
	if contents.Objects != 0 {
		file.objects, err = chunk[*filewire.ObjectsChunk](data, contents.Objects)
	}
	return file, err
}

// chunk returns the data of the chunk at an offset, or as much of it as the file has.
func chunk[Kind filewire.Chunk](data []byte, offset uint32) ([]byte, error) {
	m, err := filewire.Decode(data[min(int64(offset), int64(len(data))):], wire.Context{From: wire.Server})
	if err != nil {
		return nil, fmt.Errorf("the chunk at offset %d: %w", offset, err)
	}
	head, ok := m.(Kind)
	if !ok {
		return nil, fmt.Errorf("the chunk at offset %d is of the wrong kind", offset)
	}
	start, end := int64(head.GetData()), min(int64(offset)+int64(head.GetSize()), int64(len(data)))
	if start < int64(offset) || start > end {
		return nil, fmt.Errorf("the chunk at offset %d has its data outside itself, at %d", offset, start)
	}
	return data[start:end], nil
}
