package filewire

import (
	"os"
	"testing"

	"github.com/retrowire/retrowire/internal/schema/enginetest"
)

// Among other things, this holds the generated code to the schema. The packages that read the
// files test the layouts themselves.
func TestEngines(t *testing.T) { enginetest.Load(os.DirFS("."), nil, Decode, nil).Run(t) }
