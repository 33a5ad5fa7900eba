package terrain

import (
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"math/bits"
)

// A UOP file is an archive that knows its members only by the hashes of their
// names. A map's members are chunks of what would be its MUL file.
const (
	uopMagic  = "MYP\x00"
	chunkSize = 4096 * landBlockSize
	// mostMembers is far more than a map has, and ends a loop of tables.
	mostMembers = 1 << 16
)

type uopHeader struct {
	Magic      [4]byte
	_, _       uint32 // version and signature
	FirstTable int64
}

type uopTable struct {
	Count int32
	Next  int64 // 0 after the last
}

type uopMember struct {
	Offset                            int64 // 0 if unused
	HeaderSize, StoredSize, PlainSize int32
	NameHash                          uint64
	_                                 uint32 // checksum
	Compression                       uint16
}

// The values of uopMember.Compression.
const (
	uopPlain = 0
	uopZlib  = 1
)

// unpackLand joins the chunks, up to the first that is missing or not full.
func unpackLand(f file, number int) (landSource, error) {
	members, err := readMembers(f)
	if err != nil {
		return landSource{}, err
	}
	var chunks []io.Reader
	var size int64
	for size <= mostTiles*mostTiles/blockCells*landBlockSize {
		member, ok := members[hashName(fmt.Sprintf("build/map%dlegacymul/%08d.dat", number, len(chunks)))]
		if !ok {
			break
		}
		chunk, plainSize, err := member.open(f)
		if err != nil {
			return landSource{}, err
		}
		chunks = append(chunks, io.LimitReader(chunk, min(plainSize, chunkSize)))
		size += min(plainSize, chunkSize)
		if plainSize < chunkSize {
			break
		}
	}
	return landSource{f, io.MultiReader(chunks...), size}, nil
}

func (m uopMember) open(f file) (contents io.Reader, size int64, err error) {
	stored, err := f.section(m.Offset+int64(m.HeaderSize), int64(m.StoredSize))
	switch {
	case err != nil:
		return nil, 0, err
	case m.Compression == uopPlain:
		return stored, stored.Size(), nil
	case m.Compression != uopZlib:
		return nil, 0, f.errorf("a chunk has the unknown compression %d", m.Compression)
	}
	contents, err = zlib.NewReader(stored)
	if err != nil {
		return nil, 0, f.errorf("damaged: %w", err)
	}
	return contents, max(0, int64(m.PlainSize)), nil
}

func readMembers(f file) (map[uint64]uopMember, error) {
	var header uopHeader
	if err := f.decode(0, &header); err != nil {
		return nil, err
	}
	if string(header.Magic[:]) != uopMagic {
		return nil, f.errorf("not a UOP file")
	}
	members := make(map[uint64]uopMember)
	room := int32(mostMembers)
	for table := (uopTable{Next: header.FirstTable}); table.Next != 0; {
		at := table.Next
		if err := f.decode(at, &table); err != nil {
			return nil, err
		}
		if table.Count < 0 || table.Count >= room {
			return nil, f.errorf("damaged: its tables do not end within %d entries", mostMembers)
		}
		room -= table.Count + 1
		listed := make([]uopMember, table.Count)
		if err := f.decode(at+int64(binary.Size(table)), listed); err != nil {
			return nil, err
		}
		for _, member := range listed {
			if member.Offset != 0 {
				members[member.NameHash] = member
			}
		}
	}
	return members, nil
}

func (f file) decode(offset int64, value any) error {
	section, err := f.section(offset, int64(binary.Size(value)))
	if err != nil {
		return err
	}
	if err := binary.Read(section, binary.LittleEndian, value); err != nil {
		return f.errorf("%w", err)
	}
	return nil
}

// hashName is Bob Jenkins's hashlittle2, with seeds of 0, of a name that is not
// empty.
func hashName(name string) uint64 {
	const a, b, c = 0, 1, 2
	seed := 0xdeadbeef + uint32(len(name))
	v := [3]uint32{seed, seed, seed}
	for {
		var words [12]byte
		name = name[copy(words[:], name):]
		for i := range v {
			v[i] += binary.LittleEndian.Uint32(words[4*i:])
		}
		if name == "" {
			break
		}
		for i, rotation := range [...]int{4, 6, 8, 16, 19, 4} {
			this, next, last := &v[(a+i)%3], &v[(b+i)%3], &v[(c+i)%3]
			*this = (*this - *last) ^ bits.RotateLeft32(*last, rotation)
			*last += *next
		}
	}
	for i, rotation := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		this, last := &v[(c+i)%3], v[(b+i)%3]
		*this = (*this ^ last) - bits.RotateLeft32(last, rotation)
	}
	return uint64(v[b])<<32 | uint64(v[c])
}
