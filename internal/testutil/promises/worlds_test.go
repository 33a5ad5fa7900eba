package promises

import (
	"go/ast"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// outsideWorld has what the rules of a game must not import. Without these, a test of
// the rules needs no socket and no disk.
var outsideWorld = []string{
	"net", "net/http", "os", "database/sql", module + "raknet",
	module + "internal/server/transport", module + "internal/server/host",
	module + "internal/server/store", module + "internal/server/journal",
}

// unrepeatable has the functions that would keep a world from running the same way twice.
var unrepeatable = map[string][]string{
	"time": {"Now", "Since", "Until", "Sleep", "After", "AfterFunc", "Tick", "NewTimer", "NewTicker"},
	"rand": {"N", "Int", "IntN", "Int32N", "Int64N", "Uint32", "Uint64", "UintN", "Float32", "Float64", "Perm", "Shuffle"},
}

func TestWorldsHoldOnlyRules(t *testing.T) {
	var games []string
	for _, pkg := range load(t, packages.NeedImports|packages.NeedSyntax|packages.NeedFiles, "internal/games/...") {
		name := strings.TrimPrefix(pkg.PkgPath, module)
		if !within(name, path.Join("internal/games", gameOf(name), "world")) {
			continue
		}
		games = append(games, gameOf(name))
		for imported := range pkg.Imports {
			if slices.Contains(outsideWorld, imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		for _, file := range pkg.Syntax {
			for node := range ast.Preorder(file) {
				if use, ok := node.(*ast.SelectorExpr); ok && isUnrepeatable(use) {
					t.Errorf("%v: take %s.%s from the world's scheduler", pkg.Fset.Position(use.Pos()), use.X, use.Sel)
				}
			}
		}
	}
	slices.Sort(games)
	if games := slices.Compact(games); !slices.Equal(games, []string{"lu", "uo", "worlds", "zhelper"}) {
		t.Errorf("only %v have a package world", games)
	}
}

func isUnrepeatable(use *ast.SelectorExpr) bool {
	pkg, ok := use.X.(*ast.Ident)
	return ok && slices.Contains(unrepeatable[pkg.Name], use.Sel.Name)
}
