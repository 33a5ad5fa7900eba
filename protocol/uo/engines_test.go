package uo_test

import (
	"testing"

	"github.com/retrowire/retrowire/internal/enginetest"
	"github.com/retrowire/retrowire/protocol/uo"
)

var engines = enginetest.Load(uo.Schema, nil, uo.Decode, uo.FrameSize)

func TestEngines(t *testing.T) { engines.Run(t) }

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }
