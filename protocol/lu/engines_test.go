package lu_test

import (
	"flag"
	"testing"

	"github.com/retrowire/retrowire/internal/schema/enginetest"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

var engines = enginetest.Load(lu.Schema, map[string]func() wire.Extern{
	"AMF3": func() wire.Extern { return new(lu.AMF3) },
}, lu.Decode, nil)

func TestEngines(t *testing.T) {
	// There are hundreds of messages, and most are a few plain fields.
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		if err := checks.Value.Set("20"); err != nil {
			t.Fatal(err)
		}
	}
	engines.Run(t)
}

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }
