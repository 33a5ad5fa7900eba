package uo_test

import (
	"testing"

	"github.com/retrowire/retrowire/internal/schema/enginetest"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

var externs = map[string]func() wire.Extern{"HousePlane": func() wire.Extern { return new(uo.HousePlane) }}

var engines = enginetest.Load(uo.Schema, externs, uo.Decode, uo.FrameSize)

func TestEngines(t *testing.T) { engines.Run(t) }

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }
