package summed_test

import (
	"os"
	"testing"

	"github.com/retrowire/retrowire/internal/schema/enginetest"
	"github.com/retrowire/retrowire/internal/schema/enginetest/everything/summed"
)

var engines = enginetest.Load(os.DirFS("."), nil, summed.Decode, nil)

func TestEngines(t *testing.T) { engines.Run(t) }

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }
