package promises

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// layers has the parts of the project from the top down. A package belongs to the longest
// prefix that it has, and may import only from its own layer and from those below.
var layers = [][]string{
	{"cmd", "examples", "internal/cmd", "internal/testutil/browsertest", "internal/testutil/vectors"},
	{"extend"},
	{"internal/cli"},
	{"internal/app"},
	{"internal/games"},
	{"internal/bot", "internal/traffic/inspector"},
	{"internal/traffic"},
	{"internal/schema"},
	{"internal/server"},
	{"internal/traffic/tap"},
	{"client"},
	{ // LU's client reads the game's files too.
		"internal/games/lu/assets", "internal/games/lu/cdclient", "internal/games/lu/filewire", "internal/games/lu/level",
		"internal/games/lu/skill",
	},
	{"protocol"},
	{"raknet"},
	{"internal/raknetwire"},
	{"wire", "internal/server/udpsock", "internal/server/rawsock", "internal/files", "internal/plural", "internal/testutil"},
	{"internal/hot"},
}

func within(pkg, dir string) bool { return pkg == dir || strings.HasPrefix(pkg, dir+"/") }

// layerOf returns the index of a package's layer, or -1.
func layerOf(pkg string) int {
	found, longest := -1, ""
	for i, layer := range layers {
		for _, prefix := range layer {
			if within(pkg, prefix) && len(prefix) > len(longest) {
				found, longest = i, prefix
			}
		}
	}
	return found
}

// gameOf returns the game that a package belongs to, if it is one game's own.
func gameOf(pkg string) string {
	for _, parent := range []string{"internal/games/", "client/", "protocol/"} {
		if rest, found := strings.CutPrefix(pkg, parent); found && !within(rest, "internal") {
			game, _, _ := strings.Cut(rest, "/")
			return game
		}
	}
	return ""
}

// load returns the product's packages, without the helpers that only tests import.
func load(t *testing.T, mode packages.LoadMode, pattern string) []*packages.Package {
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Mode: packages.NeedName | mode}, module+pattern)
	if err != nil || packages.PrintErrors(loaded) > 0 || len(loaded) == 0 {
		t.Fatalf("cannot load %s: %v", pattern, err)
	}
	return slices.DeleteFunc(loaded, func(pkg *packages.Package) bool { return strings.HasSuffix(pkg.Name, "test") })
}

func TestImportsRunDownwards(t *testing.T) {
	for _, pkg := range load(t, packages.NeedImports, "...") {
		from := strings.TrimPrefix(pkg.PkgPath, module)
		if layerOf(from) < 0 {
			t.Errorf("%s is in no layer", from)
		}
		for imported := range pkg.Imports {
			to, ours := strings.CutPrefix(imported, module)
			switch {
			case !ours:
			case layerOf(to) < layerOf(from):
				t.Errorf("%s imports %s, which is above it", from, to)
			case gameOf(from) != "" && gameOf(to) != "" && gameOf(from) != gameOf(to):
				t.Errorf("%s imports %s, which is another game's", from, to)
			}
		}
	}
}
