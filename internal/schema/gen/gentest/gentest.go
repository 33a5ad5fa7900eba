// Package gentest gives the tests of a generator every schema of the project, each with
// its corpus.
package gentest

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/corpus"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
)

// Root is the path of the repository from a generator's folder, where its tests run.
const Root = "../../../.."

// Codecs returns the built-in games, the schemas that have every construct, and the examples.
func Codecs(t testing.TB) []*dynamic.Codec {
	t.Helper()
	var codecs []*dynamic.Codec
	for _, pattern := range []string{
		"protocol/*", "internal/schema/enginetest/*", "internal/schema/enginetest/*/*", "examples/*",
	} {
		paths, _ := filepath.Glob(filepath.Join(Root, pattern, "*.wire"))
		for _, path := range paths {
			if !slices.ContainsFunc(codecs, func(c *dynamic.Codec) bool { return hasFile(c.Protocol, path) }) {
				codecs = append(codecs, Load(t, path))
			}
		}
	}
	if len(codecs) <= len(games.Names()) {
		t.Fatalf("only %d schemas are below %s", len(codecs), Root)
	}
	return codecs
}

func hasFile(p *schema.Protocol, path string) bool {
	return slices.ContainsFunc(p.Files, func(f *schema.File) bool { return f.Source.Name == path })
}

// Load returns the codec of a schema, with the externs that a built-in game of its name has.
func Load(t testing.TB, path string) *dynamic.Codec {
	t.Helper()
	p, err := schema.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	codec := &dynamic.Codec{Protocol: p}
	if game, err := games.Find(p.Name); err == nil {
		codec.Externs = game.Externs()
	}
	return codec
}

// WriteCorpus saves a protocol's corpus as NAME.jsonl in a folder, and returns the number
// of its cases. A schema with few messages gets more samples of each.
func WriteCorpus(t testing.TB, dir string, codec *dynamic.Codec) (cases int) {
	t.Helper()
	const samplesInAll, fewest = 1500, 8
	p := codec.Protocol
	var text bytes.Buffer
	options := corpus.Options{Samples: max(fewest, samplesInAll/len(p.Messages)),
		Seed: 1, Examples: othersBytes(t, p.Name)}
	if _, err := corpus.Write(&text, codec, options); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, p.Name+".jsonl"), text.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return bytes.Count(text.Bytes(), []byte("\n"))
}

// othersBytes returns a game's messages as other programs wrote them, if the shared test data is
// beside the checkout.
func othersBytes(t testing.TB, game string) (examples []*schema.Example) {
	t.Helper()
	if _, err := os.Stat(filepath.Join(Root, "..", "shared")); err != nil {
		return nil
	}
	files := map[string][]string{
		"lu": {"lu-messages", "lu-session"}, "uo": {"uo"}, "worlds": {"worlds"}, "zhelper": {"zhelper"},
	}
	for _, name := range files[game] {
		for _, v := range vectors.Lines[vectors.Vector](t, "vectors/"+name+".jsonl") {
			examples = append(examples,
				&schema.Example{From: v.Context().From, Version: v.Context().Version, Bytes: v.Hex})
		}
	}
	return examples
}
