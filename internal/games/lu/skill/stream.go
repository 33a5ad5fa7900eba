package skill

import (
	"fmt"
	"math"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// A stream either reads or writes, so that each template's layout is stated only once. Its
// methods take the value to write, and return that or the value read.
type stream struct {
	r     *wire.Reader
	w     *wire.Writer
	trace *[]string // if not nil, gathers what is read
}

func (s stream) writing() bool { return s.w != nil }

func (s stream) err() error {
	if s.writing() {
		return nil
	}
	return s.r.Err()
}

func traced[T any](s stream, name string, value T) T {
	if s.trace != nil && s.err() == nil {
		*s.trace = append(*s.trace, fmt.Sprintf("%s=%v", name, value))
	}
	return value
}

func (s stream) bit(name string, value bool) bool {
	if s.writing() {
		s.w.Bit(value)
		return value
	}
	return traced(s, name, s.r.Bit(name))
}

func (s stream) uint(name string, bits int, value uint64) uint64 {
	if s.writing() {
		s.w.UintLE(value, bits, name)
		return value
	}
	return s.r.UintLE(bits, name)
}

func (s stream) u8(name string, value uint8) uint8 {
	return traced(s, name, uint8(s.uint(name, 8, uint64(value))))
}

func (s stream) u32(name string, value uint32) uint32 {
	return traced(s, name, uint32(s.uint(name, 32, uint64(value))))
}

func (s stream) f32(name string, value float32) float32 {
	return traced(s, name, math.Float32frombits(uint32(s.uint(name, 32, uint64(math.Float32bits(value))))))
}

func (s stream) id(name string, value lu.ObjectID) lu.ObjectID {
	return traced(s, name, lu.ObjectID(s.uint(name, 64, uint64(value))))
}
