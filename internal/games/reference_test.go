package games_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema/gen/markdown"
)

//go:generate go test -run TestReferenceIsFresh -update

var update = flag.Bool("update", false, "write docs/reference anew")

func TestReferenceIsFresh(t *testing.T) {
	for _, game := range games.All() {
		codec, dir := must(games.Codec(game)), filepath.Join("../../docs/reference", game.Name())
		if *update {
			if err := os.RemoveAll(dir); err != nil {
				t.Fatal(err)
			}
			if err := markdown.Write(codec, dir); err != nil {
				t.Fatal(err)
			}
		}
		pages := markdown.Pages(codec)
		for _, page := range pages {
			if committed, _ := os.ReadFile(filepath.Join(dir, page.Name)); !bytes.Equal(committed, page.Content) {
				t.Errorf("%s of %s is stale; run go generate ./internal/games", page.Name, dir)
			}
		}
		if present, _ := os.ReadDir(dir); len(present) > len(pages) {
			t.Errorf("%s has a page too many; run go generate ./internal/games", dir)
		}
	}
}
