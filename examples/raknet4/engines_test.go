package raknet4_test

import (
	"os"
	"testing"

	"github.com/retrowire/retrowire/examples/raknet4"
	"github.com/retrowire/retrowire/internal/schema/enginetest"
)

var engines = enginetest.Load(os.DirFS("."), nil, raknet4.Decode, nil)

func TestEngines(t *testing.T) { engines.Run(t) }

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }
