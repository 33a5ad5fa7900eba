package dynamic

import (
	"bytes"
	"encoding/binary"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// MarkChecksum starts the mark of a checksum that is wrong. Generated code fails there instead.
const MarkChecksum = "wrong checksum"

// checksummed reads a checksum, and the rest of its block from the bytes that it covers.
func (d *decoder) checksummed(rec *record, s *schema.Checksum, rest schema.Block) {
	n, frame := d.checksum(s)
	if !d.ok() {
		return
	}
	if !s.Trailing {
		rec.node.Children = append(rec.node.Children, n)
	}
	d.block(rec, rest)
	d.leftover(rec)
	d.r.Leave(frame)
	if s.Trailing {
		rec.node.Children = append(rec.node.Children, n)
	}
}

// checksum returns a checksum's node, and confines the reader to what it covers.
func (d *decoder) checksum(s *schema.Checksum) (*Node, wire.Frame) {
	n := d.newNode(s.Name, s.Doc, s.Type)
	frame, found, right := d.r.Checksum(s.Wire())
	if s.Trailing {
		n.Start = d.r.Pos() + d.r.Left()
	}
	n.End, n.Value, n.Computed = n.Start+s.Type.Bits, found, true
	if found != right {
		n.Mark = MarkChecksum + ": it should be " + s.Type.Show(right)
		n.keep(keptSum, sums(found, right))
	}
	return n, frame
}

// sums returns what is kept of a wrong checksum: its value, and the right one.
func sums(found, right uint64) wire.Bits {
	return wholeBytes(binary.BigEndian.AppendUint64(nil, found<<32|right))
}

// checksummed writes the rest of a block with its checksum. One that was seen to be wrong stays
// so for as long as neither it nor what it covers is edited.
func (e *encoder) checksummed(d *draft, s *schema.Checksum, rest schema.Block) {
	given, _ := d.take(s.Name)
	pending := e.w.BeginChecksum(s.Wire())
	start := e.w.Pos()
	e.block(d, rest)
	e.leftover(d, start)
	sum := e.w.Sum(pending)
	found, err := parseInt(s.Type, given)
	if err == nil && bytes.Equal(e.raw[d.pathOf(s.Name)+keptSum].Data, sums(found, sum).Data) {
		sum = found
	}
	e.w.PutChecksum(pending, sum)
}
