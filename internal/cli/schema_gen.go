package cli

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/internal/schema/gen/csharp"
	"github.com/retrowire/retrowire/internal/schema/gen/golang"
	"github.com/retrowire/retrowire/internal/schema/gen/json"
	"github.com/retrowire/retrowire/internal/schema/gen/markdown"
	"github.com/retrowire/retrowire/internal/schema/gen/typescript"
)

func newSchemaGenCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gen --target TARGET (--protocol GAME | FILE)",
		Short: "Generate codecs, a reference, a Wireshark dissector or JSON",
		Long: `Generate something from a schema, on standard output or into --out.

  go          Codecs. --out is a folder, which gets a NAME_wire.go for each NAME.wire,
              or one .go file. They import only the standard library and package wire.
  typescript  Codecs for Node and browsers. --out is a folder, whose index.ts has
              decode and encode. A schema with zlib needs the package fflate.
  csharp      Codecs for .NET 8 and later. --out is a folder, which gets a project
              that needs no package.
  markdown    The reference. --out is a folder, which gets a README.md and a NAME.md
              for each NAME.wire, or one .md file.
  lua         A dissector for Wireshark 4.0 and later. --out is a file.
  json        A description for other tools. --out is a file.`,
		Example: `  retrowire schema gen --target go mygame.wire --out mygame
  retrowire schema gen --target typescript --protocol zhelper --out src/zhelper
  retrowire schema gen --target csharp --protocol uo --out Uo --package Acme.Uo
  retrowire schema gen --target lua --protocol uo --out uo.lua`,
		Args:              argsBetween(0, 1),
		ValidArgsFunction: completeSchemas,
	}
	protocol := addProtocolFlag(cmd)
	target := addChoiceFlag(cmd, "target", "", "what to generate",
		"go", "typescript", "csharp", "markdown", "lua", "json")
	out := cmd.Flags().String("out", "", "the `path` to write to (default: standard output)")
	pkg := cmd.Flags().String("package", "", "the `name` of the Go package or C# namespace (default: the protocol's)")
	cobra.CheckErr(cmd.MarkFlagRequired("target"))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		codec, err := openCodec(*protocol, cmp.Or(args...))
		if err != nil {
			return err
		}
		g, toStdout := newGenerator(*target, codec, *pkg), *out == "" || *out == "-"
		switch ext := filepath.Ext(*out); {
		case ext == ".wire":
			return usageErrorf("--out %s would replace a schema; name a %s file", *out, g.ext)
		case g.single == nil && (toStdout || ext == g.ext):
			return usageErrorf("--target %s writes several files; name a folder with --out", *target)
		}
		for _, note := range notes(*target, codec.Protocol) {
			cmd.PrintErrln(note)
		}
		if !toStdout && filepath.Ext(*out) != g.ext && g.saveFolder != nil {
			return g.saveFolder(*out)
		}
		content, err := g.single()
		if err != nil {
			return err
		}
		if !toStdout {
			return g.saveFile(*out, content)
		}
		_, err = cmd.OutOrStdout().Write(content)
		return err
	}
	return cmd
}

// A generator gives one target as a single file, as a folder of them, or either way.
type generator struct {
	ext        string
	single     func() ([]byte, error)
	saveFile   func(path string, content []byte) error
	saveFolder func(dir string) error
}

func newGenerator(target string, codec *dynamic.Codec, pkg string) generator {
	p := codec.Protocol
	switch target {
	case "go":
		pkg = cmp.Or(pkg, p.Name)
		return generator{
			".go", func() ([]byte, error) { return golang.Single(p, pkg) },
			golang.WriteFile, func(dir string) error { return golang.Write(p, pkg, dir) },
		}
	case "typescript":
		return folderOf(".ts", func() ([]gen.File, error) { return typescript.Files(p) })
	case "csharp":
		return folderOf(".cs", func() ([]gen.File, error) { return csharp.Files(p, pkg) })
	case "markdown":
		return generator{
			".md", func() ([]byte, error) { return markdown.Single(codec), nil },
			markdown.WriteFile, func(dir string) error { return markdown.Write(codec, dir) },
		}
	case "lua":
		return generator{".lua", func() ([]byte, error) { return games.Dissector(p) }, files.Publish, nil}
	}
	return generator{".json", func() ([]byte, error) { return json.Generate(p) }, files.Publish, nil}
}

func folderOf(ext string, generate func() ([]gen.File, error)) generator {
	return generator{ext: ext, saveFolder: func(dir string) error {
		generated, err := generate()
		if err != nil {
			return err
		}
		return gen.Save(dir, generated)
	}}
}

// notes says what the user has yet to add to a target's output.
func notes(target string, p *schema.Protocol) (notes []string) {
	advice := map[string]string{
		"go":         "declare it in the same package, as a type whose pointer is a wire.Extern.",
		"typescript": "add your own code to externs. Until then it is raw bytes, or an error if it has no size.",
		"csharp":     "override its Read and Write. Until then it is raw bytes, or an error if it has no size.",
	}[target]
	for _, extern := range gen.Externs(p) {
		if advice != "" {
			notes = append(notes, extern.Name+" is an extern: "+advice)
		}
	}
	if target == "typescript" && typescript.NeedsZlib(p) {
		notes = append(notes, "This schema has zlib, so its code needs: npm install fflate")
	}
	return notes
}
