package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/retrowire/retrowire/internal/dissect"
	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/hexdump"
	"github.com/retrowire/retrowire/wire"
)

func newDecodeCommand() *cobra.Command {
	var input plainInput
	var options dissect.Options
	cmd := &cobra.Command{
		Use:   "decode [FILE]",
		Short: "Show the fields of a game's messages",
		Long: `Show the fields of plain messages: no compression, cipher or RakNet framing.

The bytes come from --hex, --hex-file or --raw; otherwise hex is read from FILE
or standard input. Hex may be plain, source code, or a dump from xxd, hexdump -C
or Wireshark. Several messages of a TCP game may follow each other.`,
		Example: `  retrowire decode --protocol uo --from server --hex '21 05 05d8 065c 02 fb'
  xxd packet.bin | retrowire decode --schema mygame.wire --from client --format json`,
		Args: argsBetween(0, 1),
	}
	protocol, schemaPath := addProtocolFlag(cmd), addSchemaFlag(cmd)
	from := addChoiceFlag(cmd, "from", "", "who sent the messages", "client", "server")
	format := addChoiceFlag(cmd, "format", "text", "a field tree, or a line of JSON for each message", "text", "json")
	flags := cmd.Flags()
	flags.StringVar(&input.hex, "hex", "", "the bytes, as hex `text`")
	flags.StringVar(&input.hexFile, "hex-file", "", "a `file` of hex; - is standard input")
	flags.StringVar(&input.rawFile, "raw", "", "a `file` of the bytes themselves; - is standard input")
	version := flags.String("client-version", "", "the client's `version`, where layouts depend on it (default: the newest)")
	flags.BoolVar(&options.Numeric, "numeric", false, "show enums and flags as numbers")
	flags.BoolVar(&options.Reveal, "reveal", false, "show passwords and keys, and in JSON the whole message as hex")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, err := decodeContext(*from, *version)
		if err != nil {
			return err
		}
		codec, err := openCodec(*protocol, *schemaPath)
		if err != nil {
			return err
		}
		data, err := input.read(cmd, args)
		if err != nil {
			return err
		}
		options.Color = wantsColor(cmd.OutOrStdout())
		return printMessages(cmd.OutOrStdout(), codec.DecodeAll(data, ctx), *format, options)
	}
	return cmd
}

func decodeContext(from, version string) (ctx wire.Context, err error) {
	ctx = wire.Context{From: wire.Client, Session: new(wire.Session)}
	switch from {
	case "":
		return ctx, usageErrorf("say who sent the bytes, with --from client or --from server")
	case "server":
		ctx.From = wire.Server
	}
	if version != "" {
		if ctx.Version, err = wire.ParseVersion(version); err != nil {
			return ctx, usageErrorf("--client-version: %v", err)
		}
	}
	return ctx, nil
}

func wantsColor(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func printMessages(out io.Writer, messages iter.Seq[*dissect.Message], format string, options dissect.Options) error {
	w := bufio.NewWriter(out)
	var first error
	count, failed := 0, 0
	for m := range messages {
		b := w.AvailableBuffer()
		switch count++; {
		case format == "json":
			b = append(m.AppendJSON(b, options), '\n')
		case count > 1:
			b = m.AppendText(append(b, '\n'), options)
		default:
			b = m.AppendText(b, options)
		}
		if _, err := w.Write(b); err != nil {
			return err
		}
		if m.Err != nil {
			failed++
			first = cmp.Or(first, fmt.Errorf("message %d (%s) did not decode: %w", count, m.Root.Value, m.Err))
		}
	}
	if failed > 1 {
		first = fmt.Errorf("%w; nor did %d more", first, failed-1)
	}
	return errors.Join(w.Flush(), first)
}

// A plainInput is where the bytes of plain messages come from.
type plainInput struct{ hex, hexFile, rawFile string }

func (in plainInput) read(cmd *cobra.Command, args []string) (data []byte, err error) {
	changed := cmd.Flags().Changed
	sources := len(args)
	for _, flag := range []string{"hex", "hex-file", "raw"} {
		if changed(flag) {
			sources++
		}
	}
	switch {
	case sources > 1:
		return nil, usageErrorf("give only one of FILE, --hex, --hex-file and --raw; hex with spaces needs quotes")
	case changed("hex") && in.hex != "-":
		if data, err = hexdump.Parse(in.hex); err != nil {
			err = fmt.Errorf("--hex, %w", err)
		}
	case changed("raw"):
		data, err = readInput(cmd, in.rawFile, readRaw)
	case changed("hex-file"):
		data, err = readInput(cmd, in.hexFile, readHex)
	default:
		data, err = readInput(cmd, cmp.Or(append(args, "-")...), readHex)
	}
	if err == nil && len(data) == 0 {
		err = errors.New("the input holds no bytes")
	}
	return data, err
}

func readInput(cmd *cobra.Command, path string, read func(io.Reader) ([]byte, error)) ([]byte, error) {
	in, name := cmd.InOrStdin(), "standard input"
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, describeFileError(path, err)
		}
		defer func() { _ = file.Close() }()
		in, name = file, path
	} else if file, ok := in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		cmd.PrintErrln("Paste the input, and end it with Ctrl-D (on Windows, Ctrl-Z and Enter).")
	}
	data, err := read(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, files.Cause(err))
	}
	return data, nil
}

func readRaw(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, hexdump.MaxBytes+1))
	if len(data) > hexdump.MaxBytes {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", hexdump.MaxBytes>>20)
	}
	return data, err
}

func readHex(r io.Reader) ([]byte, error) {
	text, err := files.ReadText(r, hexdump.MaxBytes)
	if err != nil {
		return nil, err
	}
	return hexdump.Parse(string(text))
}
