package worlds_test

import (
	"testing"

	"github.com/retrowire/retrowire/internal/schema/enginetest"
	"github.com/retrowire/retrowire/protocol/worlds"
)

var engines = enginetest.Load(worlds.Schema, nil, worlds.Decode, worlds.FrameSize)

func TestEngines(t *testing.T) { engines.Run(t) }

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }
