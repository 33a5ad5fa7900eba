package everything

import (
	"os"
	"testing"

	"github.com/retrowire/retrowire/internal/schema/enginetest"
)

var engines = enginetest.Load(os.DirFS("."), nil, Decode, FrameSize)

func TestEngines(t *testing.T) { engines.Run(t) }

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }
