package stream_test

import (
	"os"
	"testing"

	"github.com/retrowire/retrowire/internal/schema/enginetest"
	"github.com/retrowire/retrowire/internal/schema/enginetest/everything/stream"
)

var engines = enginetest.Load(os.DirFS("."), nil, stream.Decode, stream.FrameSize).WithStream(stream.NewStream)

func TestEngines(t *testing.T) { engines.Run(t) }

func FuzzEngines(f *testing.F) { engines.Fuzz(f) }
