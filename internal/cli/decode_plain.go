package cli

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/hexdump"
	"github.com/retrowire/retrowire/wire"
)

// A plainInput is where the bytes of plain messages come from.
type plainInput struct{ hex, hexFile, rawFile string }

// given returns how many of its flags are.
func (plainInput) given(cmd *cobra.Command) (n int) {
	for _, flag := range []string{"hex", "hex-file", "raw"} {
		if cmd.Flags().Changed(flag) {
			n++
		}
	}
	return n
}

var errNoSender = usageErrorf("say who sent the bytes, with --from client or --from server")

// A plainReader decodes plain messages, which come in parts: the lines of some hex, say.
// Over UDP each part is a datagram. Over TCP a message may go on in the next part.
type plainReader struct {
	output    *decodeOutput
	protocols []*traffic.Protocol
	from      wire.Side
	// live says that more parts may be long in coming, so that each is shown at once.
	live bool

	reader  *traffic.Reader // from the first part on
	pending []byte
}

// read decodes what the one flag that is given names.
func (p *plainReader) read(cmd *cobra.Command, flags plainInput) error {
	path, read := flags.hexFile, p.readHex
	switch changed := cmd.Flags().Changed; {
	case changed("raw"):
		path, read = flags.rawFile, p.readRaw
	case flags.hex == "-":
		path = "-"
	case changed("hex"):
		if err := hexdump.Parts(flags.hex, p.take); err != nil {
			return fmt.Errorf("--hex, %w", err)
		}
		return p.finish()
	}
	in, err := openInput(cmd, path)
	if err != nil {
		return err
	}
	defer in.close()
	return read(in, in)
}

func (p *plainReader) readRaw(in *input, r io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(r, hexdump.MaxBytes+1))
	if err != nil {
		return in.blame(err)
	} else if len(data) > hexdump.MaxBytes {
		return in.blame(hexdump.ErrTooLarge)
	}
	p.take(data)
	return p.finish()
}

// readHex decodes the text r, which comes from in.
func (p *plainReader) readHex(in *input, r io.Reader) (err error) {
	p.live, in.beforeRead = in.isLive(), p.output.printer.Flush
	if p.live {
		err = hexdump.Follow(files.Text(r), p.take)
	} else {
		err = readHexFile(r, p.take)
	}
	if err != nil {
		return in.blame(err)
	}
	return p.finish()
}

func readHexFile(r io.Reader, visit func(part []byte)) error {
	text, err := files.ReadText(r, hexdump.MaxBytes)
	if err != nil {
		return err
	}
	return hexdump.Parts(string(text), visit)
}

func (p *plainReader) take(part []byte) {
	if len(part) == 0 {
		return
	}
	if p.reader == nil {
		protocol, _ := traffic.Choose(p.protocols, func(r *traffic.Reader) { r.SplitWhole(time.Time{}, p.from, part) })
		p.reader = traffic.NewReader(&traffic.Connection{Protocol: protocol}, p.output.handler(p.output.notify))
	}
	switch {
	case p.reader.Connection().Protocol.Schema().Transport == "udp":
		p.reader.Split(time.Time{}, p.from, part)
	case p.live:
		p.pending = p.reader.SplitWhole(time.Time{}, p.from, append(p.pending, part...))
	default:
		p.pending = append(p.pending, part...)
	}
}

func (p *plainReader) finish() error {
	if p.reader == nil {
		return errors.New("the input holds no bytes")
	}
	p.reader.Split(time.Time{}, p.from, p.pending)
	return nil
}
