package cli

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/gen/golang"
	"github.com/retrowire/retrowire/internal/gen/jsongen"
	"github.com/retrowire/retrowire/internal/schema"
)

func newSchemaGenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gen --target TARGET (--protocol GAME | FILE)",
		Short: "Generate Go codecs, or a description in JSON",
		Long: `Generate Go codecs, or a description in JSON, on standard output or into --out.

For Go, --out is a folder, which gets a NAME_wire.go for each NAME.wire, or one
.go file. The code imports only the standard library and retrowire's package wire.`,
		Example: `  retrowire schema gen --target go mygame.wire --out mygame
  retrowire schema gen --target json --protocol uo`,
		Args:              argsBetween(0, 1),
		ValidArgsFunction: completeSchemas,
	}
	protocol := addProtocolFlag(cmd)
	target := addChoiceFlag(cmd, "target", "", "what to generate", "go", "json")
	out := cmd.Flags().String("out", "", "the `path` to write to (default: standard output)")
	pkg := cmd.Flags().String("package", "", "the Go package's `name` (default: the protocol's)")
	cobra.CheckErr(cmd.MarkFlagRequired("target"))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		codec, err := openCodec(*protocol, cmp.Or(args...))
		if err != nil {
			return err
		}
		p := codec.Protocol
		if *target == "go" {
			noteExterns(cmd, p)
		}
		var content []byte
		switch pkg := cmp.Or(*pkg, p.Name); {
		case *target == "json":
			content, err = jsongen.Generate(p)
		case *out == "" || *out == "-" || filepath.Ext(*out) == ".go":
			content, err = golang.Single(p, pkg)
		default:
			return golang.Write(p, pkg, *out)
		}
		switch {
		case err != nil:
			return err
		case *out == "" || *out == "-":
			_, err = cmd.OutOrStdout().Write(content)
			return err
		case *target == "go":
			return golang.WriteFile(*out, content)
		case filepath.Ext(*out) == ".wire":
			return usageErrorf("--out %s would replace a schema; name a .json file", *out)
		}
		return os.WriteFile(*out, content, 0o666)
	}
	return cmd
}

func noteExterns(cmd *cobra.Command, p *schema.Protocol) {
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			if extern, ok := decl.(*schema.Extern); ok {
				cmd.PrintErrf("%s is an extern: declare it in the same package, as a type whose pointer is a wire.Extern.\n", extern.Name)
			}
		}
	}
}
