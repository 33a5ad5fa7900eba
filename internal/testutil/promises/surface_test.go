package promises

import (
	"fmt"
	"go/types"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/tools/go/packages"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/cli"
)

// listing has the commands, flags and routes of the releases so far, and those of their Go
// names that the manual or an example shows. Other names may change, so that a wrong
// layout can be corrected. A release adds its own lines.
const listing = "testdata/surface.txt"

func TestNothingReleasedVanishes(t *testing.T) {
	text, err := os.ReadFile(listing)
	if err != nil {
		t.Fatal(err)
	}
	listed := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	present := slices.Concat(goNames(t), commands(cli.NewRootCommand()), routes(t))
	for _, line := range without(listed, present) {
		t.Errorf("users rely on this, and it is gone or changed: %s", line)
	}
}

func without(lines, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

func commands(cmd *cobra.Command) []string {
	lines := []string{"command " + cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		lines = append(lines, fmt.Sprintf("command %s --%s", cmd.CommandPath(), f.Name))
		if f.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("command %s -%s", cmd.CommandPath(), f.Shorthand))
		}
	})
	for _, sub := range cmd.Commands() {
		lines = append(lines, commands(sub)...)
	}
	return lines
}

func routes(t *testing.T) (lines []string) {
	in := app.New()
	in.Network.RandomPorts = true
	var games []string
	for _, game := range in.Games {
		games = append(games, game.Name)
	}
	defer func() {
		if err := in.Close(t.Context()); err != nil {
			t.Error(err)
		}
	}()
	if err := in.Start(t.Context(), t.TempDir(), games, slog.New(slog.DiscardHandler)); err != nil {
		t.Fatal(err)
	}
	for _, route := range in.Console.Routes() {
		lines = append(lines, fmt.Sprintf("route %s (%s)", route.Pattern, route.Audience))
	}
	return lines
}

const module = "github.com/retrowire/retrowire/"

func goNames(t *testing.T) (lines []string) {
	loaded, err := packages.Load(&packages.Config{Context: t.Context(), Mode: packages.NeedName | packages.NeedTypes},
		module+"client/...", module+"protocol/...", module+"raknet", module+"wire")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("cannot load the public packages: %v", err)
	}
	for _, pkg := range loaded {
		for _, name := range pkg.Types.Scope().Names() {
			for _, line := range describe(pkg.Types.Scope().Lookup(name)) {
				lines = append(lines, "go "+strings.TrimPrefix(pkg.PkgPath, module)+"."+line)
			}
		}
	}
	return lines
}

// describe gives a line for an exported name, and for each of its fields and methods.
func describe(object types.Object) []string {
	if !object.Exported() {
		return nil
	}
	pkg, name, t := object.Pkg(), object.Name(), object.Type()
	if _, isType := object.(*types.TypeName); !isType {
		return []string{name + " " + spell(pkg, t)}
	}
	var lines []string
	switch under := t.Underlying().(type) {
	case *types.Struct:
		lines = append(lines, name+" struct")
		for field := range under.Fields() {
			if field.Exported() {
				lines = append(lines, name+"."+field.Name()+" "+spell(pkg, field.Type()))
			}
		}
	case *types.Interface: // One more method would break those who implement it.
		lines = append(lines, fmt.Sprintf("%s interface of %d methods", name, under.NumMethods()))
	default:
		lines = append(lines, name+" "+spell(pkg, under))
	}
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	for method := range types.NewMethodSet(t).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, name+"."+method.Obj().Name()+" "+spell(pkg, method.Type()))
		}
	}
	return lines
}

// spell leaves out the names of a function's parameters, on which nobody can rely.
func spell(pkg *types.Package, t types.Type) string {
	if f, ok := t.(*types.Signature); ok {
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var vars []*types.Var
			for v := range tuple.Variables() {
				vars = append(vars, types.NewParam(0, nil, "", v.Type()))
			}
			return types.NewTuple(vars...)
		}
		t = types.NewSignatureType(nil, nil, nil, unnamed(f.Params()), unnamed(f.Results()), f.Variadic())
	}
	return types.TypeString(t, func(other *types.Package) string {
		if other == pkg {
			return ""
		}
		return other.Name()
	})
}
