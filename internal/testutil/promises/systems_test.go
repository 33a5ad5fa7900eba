package promises

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Compiling SQLite for another system takes minutes. Checking the types from source finds
// the same mistakes in the files that only that system builds, and takes seconds.
func TestTheOtherSystemsTypeCheck(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads the source of every dependency")
	}
	for system, processor := range map[string]string{"windows": "amd64", "darwin": "arm64"} {
		t.Run(system, func(t *testing.T) {
			loaded := must(packages.Load(&packages.Config{
				Context: t.Context(),
				Mode:    packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes,
				Env:     append(os.Environ(), "GOOS="+system, "GOARCH="+processor, "CGO_ENABLED=0"),
			}, module+"..."))(t)
			packages.Visit(loaded, nil, func(pkg *packages.Package) {
				for _, err := range pkg.Errors {
					t.Error(err)
				}
			})
		})
	}
}
