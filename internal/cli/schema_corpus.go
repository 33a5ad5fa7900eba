package cli

import (
	"bufio"
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/schema/corpus"
)

func newSchemaCorpusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "corpus (--protocol GAME | FILE)",
		Short: "Write test cases for a codec of your own, as JSON lines",
		Long: `Write test cases for a codec or a generator of your own, as JSON lines on standard
output: the schema's examples; random messages, whole, cut short and damaged; and
streams of messages. Each case has its bytes, and the values or the error that they
must give. docs/library/generators.md describes the format.`,
		Example:           `  retrowire schema corpus --protocol uo > uo.jsonl`,
		Args:              argsBetween(0, 1),
		ValidArgsFunction: completeSchemas,
	}
	protocol := addProtocolFlag(cmd)
	samples := cmd.Flags().Uint16("samples", 10, "the `number` of random values for each message, and of streams for each state")
	seed := cmd.Flags().Uint64("seed", 1, "the `number` from which the random values follow")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		codec, err := openCodec(*protocol, cmp.Or(args...))
		if err != nil {
			return err
		}
		out := bufio.NewWriter(cmd.OutOrStdout())
		unsampled, err := corpus.Write(out, codec, corpus.Options{Samples: int(*samples), Seed: *seed})
		if err != nil {
			return err
		}
		if unsampled != nil {
			cmd.PrintErrln("These messages have only their examples, since no random value could be encoded:",
				strings.Join(unsampled, ", "))
		}
		return out.Flush()
	}
	return cmd
}
