package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/traffic/capture"
	"github.com/retrowire/retrowire/internal/traffic/hexdump"
	"github.com/retrowire/retrowire/wire"
)

type decodeCommand struct {
	cmd    *cobra.Command
	source *sourceFlags
	plain  plainInput
	from   *string
	output *decodeOutput
}

func newDecodeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "decode [FILE]",
		Short: "Show the messages of a capture, a packet log or some hex",
		Long: `Show a game's messages, field by field.

FILE, or standard input, may be a pcap or pcapng capture, a packet log of an Ultima
Online client or server, a zip of LEGO Universe messages, or this command's own JSON lines.
The game is told by its port or its first bytes.

Plain messages, with no compression, cipher or RakNet framing, may be given as hex
or raw bytes. They need --protocol or --schema, and --from. For a game over UDP
each line of hex is a datagram.`,
		Example: `  retrowire decode session.pcapng
  tcpdump -U -w - port 2593 | retrowire decode - --filter 'from == "client"'
  retrowire decode visit.zip --filter SetCurrency --values loot_type
  retrowire decode session.pcap --schema mygame.wire --port 7777 --stats
  retrowire decode session.pcap --schema mygame.wire --guess >> mygame.wire
  retrowire decode --protocol uo --from server --hex '21 05 05d8 065c 02 fb'`,
		Args: argsBetween(0, 1),
	}
	d := &decodeCommand{cmd: cmd, source: addSourceFlags(cmd), output: addDecodeOutputFlags(cmd)}
	d.from = addChoiceFlag(cmd, "from", "", "who sent plain messages", "client", "server")
	flags := cmd.Flags()
	flags.StringVar(&d.plain.hex, "hex", "", "plain messages, as hex `text`")
	flags.StringVar(&d.plain.hexFile, "hex-file", "", "a `file` of hex; - is standard input")
	flags.StringVar(&d.plain.rawFile, "raw", "", "a `file` of the bytes themselves; - is standard input")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		return quietOnClosedPipe(func() error { return d.run(args) })
	}
	return cmd
}

func (d *decodeCommand) run(args []string) error {
	protocols, err := d.source.protocols()
	if err != nil {
		return err
	}
	if err := d.output.start(protocols); err != nil {
		return err
	}
	switch given := d.plain.given(d.cmd); {
	case given+len(args) > 1:
		return usageErrorf("give only one of FILE, --hex, --hex-file and --raw; hex with spaces needs quotes")
	case given == 1:
		err = d.readPlain(func(p *plainReader) error { return p.read(d.cmd, d.plain) })
	default:
		err = d.readFile(cmp.Or(append(args, "-")...))
	}
	return d.output.finish(err)
}

func (d *decodeCommand) readFile(path string) error {
	in, err := openInput(d.cmd, path)
	if err != nil {
		return err
	}
	defer in.close()
	start := bufio.NewReader(in)
	if *d.from != "" && hexdump.StartsBare(start) { // To tell any other format, much more must have come.
		return d.readPlain(func(p *plainReader) error { return p.readHex(in, start) })
	}
	recorded, err := capture.Open(start)
	if err != nil {
		return in.blame(err)
	}
	switch text := recorded.Unknown(); {
	case text == nil && *d.from != "":
		return usageErrorf("%s tells who sent each message; to see one side's, give --filter 'from == %q'", in.name, *d.from)
	case text == nil:
		return in.blame(recorded.Read(d.source.options, d.output.follow(in)))
	case *d.from != "":
		return d.readPlain(func(p *plainReader) error { return p.readHex(in, text) })
	default:
		unknown, empty := recorded.FormatError(), true
		if err := readHexFile(text, func([]byte) { empty = false }); err != nil {
			return in.blame(fmt.Errorf("%w; nor is it hex: %w", unknown, err))
		} else if empty {
			return in.blame(errors.New("it is empty"))
		}
		return errNoSender
	}
}

// readPlain gives read a reader of plain messages, if the flags say enough for one.
func (d *decodeCommand) readPlain(read func(*plainReader) error) error {
	from := map[string]wire.Side{"client": wire.Client, "server": wire.Server}[*d.from]
	if from == 0 {
		return errNoSender
	} else if !d.source.options.Chosen {
		return errNoProtocol()
	}
	return read(&plainReader{output: d.output, protocols: d.source.options.Protocols, from: from})
}

func wantsColor(out io.Writer) bool {
	return isTerminal(out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
