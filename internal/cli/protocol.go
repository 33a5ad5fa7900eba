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

func addSchemaFlag(cmd *cobra.Command) *string {
	path := cmd.Flags().String("schema", "", "a .wire `file` of your own")
	cobra.CheckErr(cmd.MarkFlagFilename("schema", "wire"))
	return path
}

// openCodec returns the codec of a built-in game or of a schema file, whichever
// is named.
func openCodec(protocol, schemaPath string) (*dynamic.Codec, error) {
	switch {
	case protocol != "" && schemaPath != "":
		return nil, usageErrorf("name a built-in game or a schema file, not both")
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

// openProtocol is openCodec for reading traffic. A schema file that has a built-in
// game's name gets that game's stream layer.
func openProtocol(protocol, schemaPath string) (*traffic.Protocol, error) {
	codec, err := openCodec(protocol, schemaPath)
	if err != nil {
		return nil, err
	}
	p := &traffic.Protocol{Codec: codec}
	if game, err := games.Find(p.Name()); err == nil {
		p.Tracker = game.NewTracker()
	}
	return p, nil
}

// loadCodec reads a schema file. One that has a built-in game's name, such as an
// edited copy of its schema, gets that game's externs.
func loadCodec(path string) (*dynamic.Codec, error) {
	p, err := schema.Load(path)
	if err != nil {
		return nil, describeFileError(path, err)
	}
	codec := &dynamic.Codec{Protocol: p}
	if game, err := games.Find(p.Name); err == nil {
		codec.Externs = game.Externs()
	}
	return codec, nil
}

func describeFileError(path string, err error) error {
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot read %s: %w", path, files.Cause(err))
	}
	return err
}
