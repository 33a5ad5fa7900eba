package capture

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/klauspost/compress/zstd"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/traffic"
)

// A format reads one kind of input.
type format func(*bufio.Reader, Options, *traffic.Handler) error

// sniffSize is how far into a text its first packet is looked for.
const sniffSize = 256 << 10

const (
	convert = "convert it with Wireshark's editcap: editcap -F pcapng IN OUT"
	unpack  = "unpack it first"
)

// foreignFormats are those that are not read, but named.
var foreignFormats = []struct{ magic, name, remedy string }{
	{"snoop\x00\x00\x00", "a Sun snoop capture", convert},
	{"GMBU", "a Microsoft Network Monitor capture", convert},
	{"RTSS", "a Microsoft Network Monitor capture", convert},
	{"XCP\x00", "a NetXray or Sniffer capture", convert},
	{"TRSNIFF data", "a Sniffer capture", convert},
	{"\x7fver", "an OmniPeek capture", convert},
	{"ObserverPktBuffer", "an Observer capture", convert},
	{"\x05VNF", "a Visual Networks capture", convert},
	{"iptrace ", "an AIX iptrace capture", convert},
	{"\x04\x22\x4d\x18", "compressed with LZ4", unpack + ", or " + convert},
	{"\xfd7zXZ\x00", "compressed with xz", unpack},
	{"BZh91AY", "compressed with bzip2", unpack},
	{"7z\xbc\xaf\x27\x1c", "a 7-Zip archive", unpack},
	{"Rar!\x1a\x07", "a RAR archive", unpack},
}

// open tells the format of r. A zip is read by zip, which is nil within another.
func open(r io.Reader, zip format) (*Input, error) {
	in, err := decompress(bufio.NewReaderSize(r, sniffSize))
	if err != nil {
		return nil, err
	}
	magic, err := in.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case pcapOrder(magic) != nil:
		return &Input{in, readPcap}, nil
	case string(magic) == "\n\r\r\n":
		return &Input{in, readPcapng}, nil
	case string(magic) == "PK\x03\x04", string(magic) == "PK\x05\x06":
		return &Input{in, zip}, nil
	}
	start, _ := in.Peek(in.Buffered())
	for _, f := range foreignFormats {
		if bytes.HasPrefix(start, []byte(f.magic)) {
			return nil, fmt.Errorf("it is %s; %s", f.name, f.remedy)
		}
	}
	return openText(bufio.NewReaderSize(files.Text(in), sniffSize))
}

// decompress takes off gzip or Zstandard, if r starts as either does.
func decompress(r *bufio.Reader) (*bufio.Reader, error) {
	const maxWindow = 128 << 20 // The zstd program allows no more, unless it is told to.
	var plain io.Reader
	var err error
	switch magic, _ := r.Peek(4); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		plain, err = gzip.NewReader(r)
	case string(magic) == "\x28\xb5\x2f\xfd":
		// With a concurrency of 1 it starts no goroutine, and needs no Close.
		plain, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	default:
		return r, nil
	}
	if err != nil {
		return nil, fmt.Errorf("its compression header is damaged: %w", err)
	}
	return bufio.NewReaderSize(plain, sniffSize), nil
}

// A bug report may hold other JSON beside its log, such as a client's settings.
var (
	jsonStart = regexp.MustCompile(`(?m)^\s*(\[\s*)?\{\s*"\w+"\s*:`)
	jsonOurs  = regexp.MustCompile(`"protocol"\s*:`)
)

// openText looks no further than it must, since a pipe may be slow.
func openText(text *bufio.Reader) (*Input, error) {
	for {
		_, err := text.Peek(text.Buffered() + 1)
		start, _ := text.Peek(text.Buffered())
		object := jsonStart.FindIndex(start)
		ended := errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull)
		switch {
		case object != nil && jsonOurs.Match(start) && !holdsLog(start[:object[0]]):
			return &Input{text, readLines}, nil
		case holdsLog(start):
			return &Input{text, readLog}, nil
		case ended && object != nil:
			return &Input{text, readLines}, nil
		case ended:
			return &Input{r: text}, nil
		case err != nil:
			return nil, err
		}
	}
}
