package uo_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

func readShared[T any](t *testing.T, path string) (value T) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func parseVersion(t *testing.T, text string) wire.Version {
	t.Helper()
	version, err := wire.ParseVersion(text)
	if err != nil {
		t.Fatal(err)
	}
	return version
}

// lengthTable is ClassicUO's table of sizes by id. A size of -1 means that a length follows the id.
type lengthTable struct {
	Base    map[string]int
	Changes []struct {
		Since   string
		Lengths map[string]int
	}
}

func (table lengthTable) size(t *testing.T, id int, version wire.Version) int {
	key := fmt.Sprintf("0x%02X", id)
	size := table.Base[key]
	for _, change := range table.Changes {
		if changed, ok := change.Lengths[key]; ok && version.AtLeast(parseVersion(t, change.Since)) {
			size = changed
		}
	}
	return size
}

func TestEveryIDIsFramedInEveryVersion(t *testing.T) {
	table := readShared[lengthTable](t, vectors.Path(t, "data/uo-packet-lengths.json"))

	// Sizes can only differ on the two sides of a change, be it the table's or the schema's.
	edges := engines.Codec.Protocol.Versions()
	for _, change := range table.Changes {
		edges = append(edges, parseVersion(t, change.Since))
	}
	versions := []wire.Version{0, parseVersion(t, "2.0.4")}
	for _, edge := range edges {
		versions = append(versions, edge-1, edge)
	}

	const declared = 0x1234
	framers := map[string]wire.SizeFunc{"generated": uo.FrameSize, "run-time": engines.Codec.Protocol.FrameSize}
	for id := range 256 {
		start := []byte{byte(id), declared >> 8, declared & 0xff}
		for _, version := range versions {
			want := table.size(t, id, version)
			if want == -1 {
				want = declared
			}
			for _, from := range []wire.Side{wire.Client, wire.Server} {
				for engine, frameSize := range framers {
					if got, err := frameSize(start, wire.Context{From: from, Version: version}); got != want || err != nil {
						t.Errorf("%s: %#02x from the %s at %s has %d bytes (%v), want %d", engine, id, from, version, got, err, want)
					}
				}
			}
		}
	}
}

func TestAnIDWithoutALayoutKeepsItsBytes(t *testing.T) {
	for _, packet := range []string{"\x04\x01", "\x0c\x00\x05ab", "\xbf\x00\x06\x7f\xffa", "\x21sevenmo"} {
		m, err := uo.Decode([]byte(packet), wire.Context{From: wire.Client})
		if unknown, ok := m.(*wire.Unknown); !ok || string(unknown.Data) != packet {
			t.Errorf("%x decodes as %#v (%v), want its bytes as Unknown", packet, m, err)
		}
	}
}

func TestALengthBelowThreeIsAnError(t *testing.T) {
	for _, id := range []byte{0xad, 0xbf, 0x0c} {
		if size, err := uo.FrameSize([]byte{id, 0, 2}, wire.Context{From: wire.Client}); err == nil {
			t.Errorf("%#02x with a length of 2 is framed as %d bytes", id, size)
		}
	}
}
