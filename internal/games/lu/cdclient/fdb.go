package cdclient

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/retrowire/retrowire/wire"
)

// An FDB file is a tree of little-endian 32-bit words, joined by offsets:
//
//	file     count, -> tables: each is -> heading, -> body
//	heading  count, -> name, -> columns: each is kind, -> name
//	body     count, -> buckets: each is -> link
//	link     -> row, -> next link
//	row      count, -> cells: each is kind, value or -> value

const nowhere = math.MaxUint32 // a pointer to nothing

// The kinds of cell.
const (
	kindNull     = 0
	kindInt32    = 1
	kindFloat    = 3
	kindText     = 4
	kindBool     = 5
	kindInt64    = 6
	kindLongText = 8
)

// A cell is one value of a row.
type cell struct {
	kind    uint32
	integer int64
	float   float32
	text    []byte // Latin-1
}

// An fdb reads a file, and keeps its first error. After that it reads nothing.
type fdb struct {
	data []byte
	err  error
	// budget is how many more bytes may be read. Parts may share what they point to,
	// and without it a small file could stand for a vast one.
	budget int64
}

func newFDB(data []byte) *fdb { return &fdb{data: data, budget: 16 * int64(len(data))} }

func (f *fdb) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *fdb) bytes(at uint32, n int64) []byte {
	f.budget -= n
	if end := int64(at) + n; end > int64(len(f.data)) {
		f.fail(fmt.Errorf("the file is cut short, or is no FDB file: it has %d bytes, and needs %d", len(f.data), end))
	} else if f.budget < 0 {
		f.fail(errors.New("the file's pointers lead to the same bytes again and again"))
	}
	if f.err != nil {
		return nil
	}
	return f.data[at:][:n]
}

// words is a run of words. Those past its end are nowhere.
type words []byte

func (w words) len() int { return len(w) / 4 }

func (w words) at(i int) uint32 {
	if i >= w.len() {
		return nowhere
	}
	return binary.LittleEndian.Uint32(w[4*i:])
}

// words returns count groups of size words each.
func (f *fdb) words(at, count uint32, size int64) words {
	if at == nowhere {
		return nil
	}
	return f.bytes(at, 4*size*int64(count))
}

// list follows a count and a pointer to that many groups of size words each.
func (f *fdb) list(at uint32, size int64) words {
	head := f.words(at, 1, 2)
	return f.words(head.at(1), head.at(0), size)
}

func (f *fdb) text(at uint32) []byte {
	if at == nowhere || f.bytes(at, 1) == nil {
		return nil
	}
	text, _, _ := bytes.Cut(f.data[at:], []byte{0})
	f.bytes(at, int64(len(text))+1)
	return text
}

func latin1(text []byte) string {
	s, _ := wire.Latin1.Decode(text) // Any byte is Latin-1.
	return s
}

// heading returns the names of a table and of its columns.
func (f *fdb) heading(at uint32) (name string, columns []string) {
	head := f.words(at, 1, 3)
	name = latin1(f.text(head.at(1)))
	pairs := f.words(head.at(2), head.at(0), 2)
	for i := 0; i < pairs.len(); i += 2 {
		columns = append(columns, latin1(f.text(pairs.at(i+1))))
	}
	return name, columns
}

// eachRow calls use with the rows of a table's body, in a slice that it reuses.
func (f *fdb) eachRow(body uint32, use func([]cell) error) {
	var row []cell
	visited := make(map[uint32]bool)
	buckets := f.list(body, 1)
	for i := range buckets.len() {
		for at := buckets.at(i); at != nowhere && f.err == nil; {
			if visited[at] {
				f.fail(fmt.Errorf("a pointer loops back to the row at offset %d", at))
			}
			visited[at] = true
			link := f.words(at, 1, 2)
			pairs := f.list(link.at(0), 2)
			row = row[:0]
			for j := 0; j < pairs.len(); j += 2 {
				row = append(row, f.cell(pairs.at(j), pairs.at(j+1)))
			}
			if f.err == nil && link.at(0) != nowhere {
				f.err = use(row)
			}
			at = link.at(1)
		}
	}
}

func (f *fdb) cell(kind, word uint32) cell {
	c := cell{kind: kind}
	switch kind {
	case kindNull:
	case kindInt32:
		c.integer = int64(int32(word))
	case kindBool:
		c.integer = int64(uint8(word))
	case kindFloat:
		c.float = math.Float32frombits(word)
	case kindInt64:
		if halves := f.words(word, 1, 2); halves != nil {
			c.integer = int64(binary.LittleEndian.Uint64(halves))
		}
	case kindText, kindLongText:
		c.text = f.text(word)
	default:
		f.fail(fmt.Errorf("a value is of the unknown type %d", kind))
	}
	return c
}
