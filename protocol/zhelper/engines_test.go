package zhelper_test

import (
	"testing"

	"github.com/retrowire/retrowire/internal/schema/enginetest"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

var engines = enginetest.Load(zhelper.Schema, nil, zhelper.Decode, zhelper.FrameSize)

func TestEngines(t *testing.T) { engines.Run(t) }

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }
