package capture

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gopacket/gopacket/layers"

	"github.com/retrowire/retrowire/internal/traffic"
)

// gopacket's readers are not used for pcap and pcapng, because they refuse files that
// Wireshark reads, give up at one odd record, and get some timestamp resolutions wrong.

// A frame is one record of a capture. Its data is valid until the next is read.
type frame struct {
	time     time.Time
	link     layers.LinkType
	data     []byte
	cut      int    // how many more bytes it had before the snap length
	protocol string // what a recording says that it is in
}

// A frameReader returns io.EOF after the last frame, and a badFrameError for one that
// it has passed over. Any other error is final.
type frameReader interface{ next() (frame, error) }

type badFrameError struct{ error }

// maxRecord is far above the largest frame that offloading makes, which has 512 KiB.
const maxRecord = 16 << 20

// A recordReader reads a file's records into one buffer.
type recordReader struct {
	r      *bufio.Reader
	order  binary.ByteOrder
	buffer []byte
}

// header reads the start of a record, before which the file may end.
func (r *recordReader) header(size int) ([]byte, error) {
	r.buffer = slices.Grow(r.buffer[:0], size)[:size]
	_, err := io.ReadFull(r.r, r.buffer)
	return r.buffer, err
}

// body reads the rest of a record, and overwrites its header.
func (r *recordReader) body(size uint32) ([]byte, error) {
	if size > maxRecord {
		return nil, fmt.Errorf("it claims to have %d bytes, where the limit is %d MiB", size, maxRecord>>20)
	}
	data, err := r.header(int(size))
	return data, unexpectedIfEOF(err)
}

func unexpectedIfEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// cutBytes allows for the drivers that report an original size below the captured one.
func cutBytes(original, captured uint32) int {
	return int(min(max(original, captured)-captured, maxRecord))
}

// The numbers with which a pcap file starts.
const (
	pcapMicroseconds = 0xa1b2c3d4
	pcapNanoseconds  = 0xa1b23c4d
	pcapModified     = 0xa1b2cd34 // Some routers write this form, with eight more bytes before each frame.
)

// pcapOrder returns the byte order of a pcap file, or nil if start is not that of one.
func pcapOrder(start []byte) binary.ByteOrder {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(start) >= 4 && slices.Contains([]uint32{pcapMicroseconds, pcapNanoseconds, pcapModified}, order.Uint32(start)) {
			return order
		}
	}
	return nil
}

type pcapReader struct {
	recordReader
	link       layers.LinkType
	tick       time.Duration
	headerSize int
}

func readPcap(r *bufio.Reader, o Options, h *traffic.Handler) error {
	file := &pcapReader{recordReader: recordReader{r: r}, tick: time.Microsecond, headerSize: 16}
	header, err := file.body(24)
	if err != nil {
		return damagedHeader(err)
	}
	file.order = pcapOrder(header)
	file.link = layers.LinkType(file.order.Uint32(header[20:]) & 0xffff) // The upper bits tell of checksums.
	switch file.order.Uint32(header) {
	case pcapNanoseconds:
		file.tick = time.Nanosecond
	case pcapModified:
		file.headerSize += 8
	}
	return readFrames(file, o, h)
}

func (r *pcapReader) next() (frame, error) {
	header, err := r.header(r.headerSize)
	if err != nil {
		return frame{}, err
	}
	seconds, ticks := r.order.Uint32(header), r.order.Uint32(header[4:])
	captured, original := r.order.Uint32(header[8:]), r.order.Uint32(header[12:])
	f := frame{time: time.Unix(int64(seconds), int64(ticks)*int64(r.tick)).UTC(), link: r.link, cut: cutBytes(original, captured)}
	f.data, err = r.body(captured)
	return f, err
}

func damagedHeader(err error) error {
	return fmt.Errorf("the capture's header cannot be read: %w", err)
}

// maxBadFrames is how many damaged records are named before they are only counted.
const maxBadFrames = 10

func readFrames(file frameReader, o Options, h *traffic.Handler) error {
	unpacker, table := newUnpacker(), newTable(o, h)
	badFrames := 0
	for number := 1; ; number++ {
		f, err := file.next()
		if err == nil {
			if p := unpacker.unpack(f); p != nil {
				table.add(p, f.protocol)
			}
			continue
		}
		if _, ok := errors.AsType[badFrameError](err); ok {
			badFrames++
			if badFrames <= maxBadFrames {
				h.Lost("packet %d cannot be read: %v", number, err)
			}
			continue
		}
		table.close()
		unpacker.report(h)
		if badFrames > maxBadFrames {
			h.Lost("in all, %d packets cannot be read", badFrames)
		}
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			h.Lost("the capture ends in the middle of packet %d", number)
		case !errors.Is(err, io.EOF):
			return fmt.Errorf("packet %d and all after it cannot be read: %w", number, err)
		}
		return table.report(unpacker.others)
	}
}
