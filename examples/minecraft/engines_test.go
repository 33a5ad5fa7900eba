package minecraft_test

import (
	"os"
	"testing"

	"github.com/retrowire/retrowire/examples/minecraft"
	"github.com/retrowire/retrowire/internal/schema/enginetest"
)

var engines = enginetest.Load(os.DirFS("."), nil, minecraft.Decode, minecraft.FrameSize).WithStream(minecraft.NewStream)

func TestEngines(t *testing.T) { engines.Run(t) }

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }
