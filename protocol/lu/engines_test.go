package lu_test

import (
	"testing"

	"github.com/retrowire/retrowire/internal/enginetest"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

var engines = enginetest.Load(lu.Schema, map[string]func() wire.Extern{"AMF3": func() wire.Extern { return new(lu.AMF3) }}, lu.Decode, nil)

func TestEngines(t *testing.T) { engines.Run(t) }

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }
