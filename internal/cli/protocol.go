package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
)

// addChoiceFlag adds a flag that takes one of a few words, and completes them.
func addChoiceFlag(cmd *cobra.Command, name, value, usage string, words ...string) *string {
	flag := &choiceFlag{value, words}
	cmd.Flags().Var(flag, name, usage)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)))
	return &flag.value
}

type choiceFlag struct {
	value string
	words []string
}

func (f *choiceFlag) String() string { return f.value }
func (f *choiceFlag) Type() string   { return strings.Join(f.words, "|") }

func (f *choiceFlag) Set(word string) error {
	f.value = strings.ToLower(word)
	if !slices.Contains(f.words, f.value) {
		return errors.New(schema.Suggest(word, f.words, "choose from "+strings.Join(f.words, ", ")))
	}
	return nil
}

func addProtocolFlag(cmd *cobra.Command) *string {
	return addChoiceFlag(cmd, "protocol", "", "a built-in game", games.Names()...)
}

func addSchemaFlag(cmd *cobra.Command) *[]string {
	paths := cmd.Flags().StringArray("schema", nil, "a .wire `file` of your own; may be repeated")
	cobra.CheckErr(cmd.MarkFlagFilename("schema", "wire"))
	return paths
}

var errGameAndSchema = usageErrorf("name a built-in game or a schema file, not both")

// openCodec returns the codec of a built-in game or of a schema file, whichever
// is named.
func openCodec(protocol, schemaPath string) (*dynamic.Codec, error) {
	switch {
	case protocol != "" && schemaPath != "":
		return nil, errGameAndSchema
	case schemaPath != "":
		return loadCodec(schemaPath)
	case protocol == "":
		return nil, errNoProtocol()
	}
	game, err := games.Find(protocol)
	if err != nil {
		return nil, err
	}
	return games.Codec(game)
}

func errNoProtocol() error {
	return usageErrorf("name a game with --protocol %s, or a schema file", strings.Join(games.Names(), "|"))
}

// openProtocols returns what reads the traffic of a built-in game, or of each schema file.
func openProtocols(game string, schemaPaths []string) ([]*traffic.Protocol, error) {
	if len(schemaPaths) == 0 {
		codec, err := openCodec(game, "")
		if err != nil {
			return nil, err
		}
		return []*traffic.Protocol{newProtocol(codec, nil)}, nil
	} else if game != "" {
		return nil, errGameAndSchema
	}
	var protocols []*traffic.Protocol
	for _, path := range schemaPaths {
		file, err := traffic.OpenSchemaFile(path, loadCodec)
		if err != nil {
			return nil, err
		}
		p := newProtocol(file.Codec(), file)
		i := slices.IndexFunc(protocols, func(other *traffic.Protocol) bool { return strings.EqualFold(other.Name(), p.Name()) })
		if i < 0 {
			protocols = append(protocols, p)
		} else if protocols[i].Schema().Pos.Source.Text != p.Schema().Pos.Source.Text { // Else they are files of one schema.
			return nil, usageErrorf("%s and %s are both of a protocol named %s; rename one", protocols[i].File.Path, path, p.Name())
		}
	}
	return protocols, nil
}

// newProtocol gives a schema that has a built-in game's name a tracker of that game, and so its stream layer.
func newProtocol(codec *dynamic.Codec, file *traffic.SchemaFile) *traffic.Protocol {
	p := &traffic.Protocol{Codec: codec, File: file}
	if game, err := games.Find(p.Name()); err == nil {
		p.Tracker = game.NewTracker()
	}
	return p
}

func loadCodec(path string) (*dynamic.Codec, error) {
	p, err := schema.Load(path)
	if err != nil {
		return nil, describeFileError(path, err)
	}
	return newCodec(p), nil
}

// newCodec gives a schema that has a built-in game's name, such as an edited copy of its
// schema, that game's externs.
func newCodec(p *schema.Protocol) *dynamic.Codec {
	codec := &dynamic.Codec{Protocol: p}
	if game, err := games.Find(p.Name); err == nil {
		codec.Externs = game.Externs()
	}
	return codec
}

func describeFileError(path string, err error) error {
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s: %w", path, files.Cause(err))
	}
	return err
}
