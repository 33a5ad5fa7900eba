package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/dissect"
	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/games"
)

// maxLine holds the largest message with its raw and hex forms beside it.
const maxLine = 256 << 20

func newEncodeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "encode",
		Short: "Turn decode's JSON lines back into bytes",
		Long: `Read the lines of decode --format json on standard input, and print a line of hex
for each. Unedited lines give the bytes that were decoded. Lengths are computed,
and a field that has a default may be left out.`,
		Example: `  retrowire decode --protocol uo --from server --hex 220501 --format json |
    jq '.fields.sequence = 6' | retrowire encode`,
		Args: argsBetween(0, 0),
	}
	schemaPath := addSchemaFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		codecs := codecSet{}
		if *schemaPath != "" {
			codec, err := loadCodec(*schemaPath)
			if err != nil {
				return err
			}
			codecs[""], codecs[codec.Protocol.Name] = codec, codec
		}
		return encodeLines(cmd, codecs)
	}
	return cmd
}

// encodeLines goes on after a bad line, so that one run reports them all.
func encodeLines(cmd *cobra.Command, codecs codecSet) error {
	lines := bufio.NewScanner(files.Text(cmd.InOrStdin()))
	lines.Buffer(nil, maxLine)
	lines.Split(scanObjects)
	next, failed := 1, 0
	for lines.Scan() {
		number := next
		if next += 1 + bytes.Count(lines.Bytes(), []byte("\n")); len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		data, err := codecs.encode(lines.Bytes())
		if err != nil {
			failed++
			cmd.PrintErrf("retrowire: line %d: %v\n", number, err)
		} else if err := report(cmd, "%x", data); err != nil {
			return err
		}
	}
	switch {
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than the limit of %d MiB", next, maxLine>>20)
	case lines.Err() == nil && failed > 0:
		return errReported
	}
	return lines.Err()
}

// scanObjects splits into lines, but keeps together an object that jq has spread
// from a "{" on its own line to a "}" at the start of another.
func scanObjects(data []byte, atEOF bool) (advance int, token []byte, err error) {
	advance, token, err = bufio.ScanLines(data, atEOF)
	if string(token) != "{" {
		return advance, token, err
	}
	end := bytes.Index(data, []byte("\n}")) + 1
	if end == 0 && !atEOF {
		return 0, nil, nil
	}
	if advance, token, err = bufio.ScanLines(data[end:], atEOF); token == nil {
		return 0, nil, err
	}
	return end + advance, data[:end+len(token)], err
}

// A codecSet holds codecs by protocol name, and loads a game's when it is first met.
type codecSet map[string]*dissect.Codec

func (set codecSet) encode(text []byte) ([]byte, error) {
	line, err := dissect.ParseLine(text)
	if err != nil {
		return nil, err
	}
	if set[line.Protocol] == nil {
		game, err := games.Find(line.Protocol)
		if err != nil {
			return nil, fmt.Errorf(`"protocol": %w, or give --schema`, err)
		}
		if set[line.Protocol], err = games.Codec(game); err != nil {
			return nil, err
		}
	}
	return set[line.Protocol].Encode(line)
}
