package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
)

func newEncodeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "encode",
		Short: "Turn decode's JSON lines back into bytes",
		Long: `Read the lines of decode --format json on standard input, and print a line of hex
for each. Unedited lines give the bytes that were decoded. Lengths are computed,
and a field that has a default may be left out. A JSON array of them is read too.`,
		Example: `  retrowire decode --protocol uo --from server --hex 220501 --format json |
    jq '.fields.sequence = 6' | retrowire encode`,
		Args: argsBetween(0, 0),
	}
	schemaPaths := addSchemaFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		codecs := codecSet{}
		if len(*schemaPaths) > 0 {
			protocols, err := openProtocols("", *schemaPaths)
			if err != nil {
				return err
			}
			for _, p := range protocols {
				codecs[p.Name()] = p.Codec
			}
			if len(protocols) == 1 { // A line then need not name it.
				codecs[""] = protocols[0].Codec
			}
		}
		if isTerminal(cmd.InOrStdin()) {
			cmd.PrintErrln(pasteAdvice)
		}
		return encodeLines(cmd, codecs)
	}
	return cmd
}

// encodeLines goes on after a bad line, so that one run reports them all.
func encodeLines(cmd *cobra.Command, codecs codecSet) error {
	failed := false
	err := dynamic.EachLine(files.Text(cmd.InOrStdin()), func(number int, text []byte) error {
		data, err := codecs.encode(text)
		if err == nil {
			return report(cmd, "%x", data)
		}
		failed = true
		cmd.PrintErrf("retrowire: line %d: %v\n", number, err)
		return nil
	})
	if err == nil && failed {
		return errReported
	}
	return err
}

// A codecSet holds codecs by protocol name, and loads a game's when it is first met.
type codecSet map[string]*dynamic.Codec

func (set codecSet) encode(text []byte) ([]byte, error) {
	line, err := dynamic.ParseLine(text)
	if err != nil {
		return nil, err
	}
	if set[line.Protocol] == nil {
		game, err := games.Find(line.Protocol)
		if err != nil {
			return nil, fmt.Errorf(`"protocol": %w, or give --schema`, err)
		}
		set[line.Protocol], err = games.Codec(game)
		if err != nil {
			return nil, err
		}
	}
	return set[line.Protocol].Encode(line)
}
