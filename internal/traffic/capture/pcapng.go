package capture

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"strings"
	"time"

	"github.com/gopacket/gopacket/layers"

	"github.com/retrowire/retrowire/internal/traffic"
)

// InterfacePrefix and a protocol's name are what a recording calls an interface
// whose traffic is all in that protocol.
const InterfacePrefix = "retrowire:"

// The blocks of a pcapng file that are read. All others are passed over.
const (
	blockInterface    = 1
	blockOldPacket    = 2
	blockSimplePacket = 3
	blockPacket       = 6
	blockSection      = 0x0a0d0d0a
)

// The options of an interface that are read.
const (
	optionName       = 2
	optionResolution = 9
	optionTimeOffset = 14
)

// maxInterfaces is as many as the oldest kind of packet block can name.
const maxInterfaces = 1 << 16

type pcapngReader struct {
	recordReader
	interfaces []pcapngInterface // of the current section
}

type pcapngInterface struct {
	link           layers.LinkType
	snapLength     uint32
	protocol       string
	ticksPerSecond uint64
	offsetSeconds  int64
}

func readPcapng(r *bufio.Reader, o Options, h *traffic.Handler) error {
	file := &pcapngReader{recordReader: recordReader{r: r}}
	if err := file.readSection(); err != nil {
		return damagedHeader(err)
	}
	return readFrames(file, o, h)
}

func (r *pcapngReader) next() (frame, error) {
	for {
		start, err := r.r.Peek(4)
		if len(start) == 0 {
			return frame{}, err
		} else if err != nil {
			return frame{}, unexpectedIfEOF(err)
		}
		switch kind := r.order.Uint32(start); kind {
		case blockSection:
			err = r.readSection()
		case blockInterface:
			err = r.readInterface()
		case blockPacket, blockOldPacket, blockSimplePacket:
			return r.readPacket(kind)
		default:
			_, err = r.block(0)
		}
		if err != nil {
			return frame{}, err
		}
	}
}

// block reads one block, and returns what lies between its two length fields.
func (r *pcapngReader) block(minSize uint32) ([]byte, error) {
	const headerSize, trailerSize = 8, 4
	header, err := r.body(headerSize)
	if err != nil {
		return nil, err
	}
	size := r.order.Uint32(header[4:])
	if size < headerSize+minSize+trailerSize {
		return nil, fmt.Errorf("a block claims to have only %d bytes", size)
	}
	rest, err := r.body(padded(size - headerSize)) // Some writers leave the padding out of the length.
	if err != nil {
		return nil, err
	}
	body, trailer := rest[:len(rest)-trailerSize], rest[len(rest)-trailerSize:]
	if padded(r.order.Uint32(trailer)) != padded(size) {
		return nil, errors.New("the lengths at the two ends of a block differ")
	}
	return body, nil
}

func padded(size uint32) uint32 { return (size + 3) &^ 3 }

// readSection learns the byte order. Every minor version has the same layout.
func (r *pcapngReader) readSection() error {
	start, err := r.r.Peek(12)
	if err != nil {
		return unexpectedIfEOF(err)
	}
	switch string(start[8:]) {
	case "\x1a\x2b\x3c\x4d":
		r.order = binary.BigEndian
	case "\x4d\x3c\x2b\x1a":
		r.order = binary.LittleEndian
	default:
		return errors.New("a section does not tell its byte order")
	}
	body, err := r.block(16)
	if err != nil {
		return err
	}
	if major := r.order.Uint16(body[4:]); major != 1 {
		return fmt.Errorf("it is pcapng of version %d, and only version 1 is known", major)
	}
	r.interfaces = nil
	return nil
}

func (r *pcapngReader) readInterface() error {
	body, err := r.block(8)
	if err != nil {
		return err
	} else if len(r.interfaces) == maxInterfaces {
		return fmt.Errorf("a section has more than %d interfaces", maxInterfaces)
	}
	i := pcapngInterface{link: layers.LinkType(r.order.Uint16(body)), snapLength: r.order.Uint32(body[4:]), ticksPerSecond: 1e6}
	for options := body[8:]; len(options) >= 4; {
		code, size := r.order.Uint16(options), int(r.order.Uint16(options[2:]))
		value := options[4:min(4+size, len(options))]
		options = options[min(4+int(padded(uint32(size))), len(options)):]
		switch {
		case code == optionName:
			if protocol, recorded := strings.CutPrefix(string(value), InterfacePrefix); recorded {
				i.protocol = protocol
			}
		case code == optionResolution && len(value) == 1:
			i.ticksPerSecond = ticksPerSecond(value[0])
		case code == optionTimeOffset && len(value) == 8:
			i.offsetSeconds = int64(r.order.Uint64(value))
		}
	}
	r.interfaces = append(r.interfaces, i)
	return nil
}

// ticksPerSecond returns a power of ten or, if the top bit is set, of two. It returns 0
// for one that is beyond 64 bits.
func ticksPerSecond(resolution byte) uint64 {
	const binaryBit, maxDecimal = 0x80, 19
	switch {
	case resolution&binaryBit != 0:
		return 1 << (resolution &^ binaryBit)
	case resolution > maxDecimal:
		return 0
	}
	return uint64(math.Pow10(int(resolution)))
}

func (i *pcapngInterface) time(ticks uint64) time.Time {
	if i.ticksPerSecond == 0 {
		return time.Time{}
	}
	high, low := bits.Mul64(ticks%i.ticksPerSecond, uint64(time.Second))
	nanoseconds, _ := bits.Div64(high, low, i.ticksPerSecond)
	return time.Unix(int64(ticks/i.ticksPerSecond)+i.offsetSeconds, int64(nanoseconds)).UTC()
}

func (r *pcapngReader) readPacket(kind uint32) (frame, error) {
	const simpleHeaderSize, headerSize = 4, 20
	body, err := r.block(simpleHeaderSize)
	if err != nil {
		return frame{}, err
	}
	var index uint32
	switch kind {
	case blockPacket:
		index = r.order.Uint32(body)
	case blockOldPacket:
		index = uint32(r.order.Uint16(body))
	}
	if index >= uint32(len(r.interfaces)) {
		return frame{}, badFrameError{fmt.Errorf("the file does not describe its interface, number %d", index)}
	}
	i := &r.interfaces[index]
	f := frame{link: i.link, protocol: i.protocol}
	var captured, original uint32
	switch {
	case kind == blockSimplePacket:
		original, f.data = r.order.Uint32(body), body[simpleHeaderSize:]
		captured = min(original, cmp.Or(i.snapLength, original))
	case len(body) < headerSize:
		return frame{}, badFrameError{errors.New("its block is too short")}
	default:
		f.time = i.time(uint64(r.order.Uint32(body[4:]))<<32 | uint64(r.order.Uint32(body[8:])))
		captured, original, f.data = r.order.Uint32(body[12:]), r.order.Uint32(body[16:]), body[headerSize:]
	}
	if captured > uint32(len(f.data)) {
		return frame{}, badFrameError{fmt.Errorf("it claims %d bytes, and its block has %d", captured, len(f.data))}
	}
	f.data, f.cut = f.data[:captured], cutBytes(original, captured)
	return f, nil
}
