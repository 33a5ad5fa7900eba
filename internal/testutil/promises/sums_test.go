package promises

import (
	"testing"

	sumtype "github.com/alecthomas/go-check-sumtype"
	"golang.org/x/tools/go/packages"

	"github.com/retrowire/retrowire/internal/testutil"
)

// A new kind of statement, type, expression or op must not be forgotten by an engine or a generator.
// golangci-lint has the same check, but sees only the switches in the package that declares the type.
func TestSwitchesOverSealedTypesHaveEveryCase(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	const mode = packages.NeedImports | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	for _, err := range sumtype.Run(load(t, mode, "internal/..."), sumtype.Config{DefaultSignifiesExhaustive: true}) {
		t.Error(err)
	}
}
