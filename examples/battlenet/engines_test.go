package battlenet_test

import (
	"os"
	"testing"

	"github.com/retrowire/retrowire/examples/battlenet"
	"github.com/retrowire/retrowire/internal/schema/enginetest"
)

var engines = enginetest.Load(os.DirFS("."), nil, battlenet.Decode, battlenet.FrameSize).WithStream(battlenet.NewStream)

func TestEngines(t *testing.T) { engines.Run(t) }

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }
