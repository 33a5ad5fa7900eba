package corpus_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/corpus"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/schema/gen/gentest"
)

func write(t *testing.T, p *schema.Protocol, seed uint64) (text string, unsampled []string) {
	t.Helper()
	var out bytes.Buffer
	unsampled, err := corpus.Write(&out, &dynamic.Codec{Protocol: p}, corpus.Options{Samples: 10, Seed: seed})
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), unsampled
}

func TestMessagesWithoutRandomValuesAreNamed(t *testing.T) {
	p, err := schema.Parse(schema.NewSource("t.wire", `
		protocol t { transport udp; port 7; endian big; framing datagram }
		extern Blob
		group Packet { tag id: u8 }
		group Empty = Packet(1) { tag kind: u8 }
		message NeedsAMember = Packet(2) { one: Empty }
		message MayBeEmpty = Packet(3) { all: [u8]Empty }
		message NeedsCode = Packet(4) { blob: Blob; after: u8 }`))
	if err != nil {
		t.Fatal(err)
	}
	text, unsampled := write(t, p, 1)
	if want := []string{"NeedsAMember", "NeedsCode"}; !slices.Equal(unsampled, want) {
		t.Errorf("got %v, want %v", unsampled, want)
	}
	if !strings.Contains(text, `"message":"MayBeEmpty"`) {
		t.Errorf("there is no MayBeEmpty in\n%s", text)
	}
}

// A runner proves nothing about what the corpus lacks.
func TestStreamsReachEveryStateAndRepeatFromTheirSeed(t *testing.T) {
	p := gentest.Load(t, "../../../examples/minecraft/minecraft.wire").Protocol
	text, _ := write(t, p, 1)
	_, streams, _ := strings.Cut(text, `{"case":"stream"`)
	for _, want := range []string{
		`"state":"Login"`, `"state":"Configuration"`, `"state":"Play"`, `"state":"unreadable"`, `"lost":true`,
		`"message":"SetCompression"`, "789c", // The last starts a zlib stream.
	} {
		if !strings.Contains(streams, want) {
			t.Errorf("no stream has %s", want)
		}
	}
	if again, _ := write(t, p, 1); again != text {
		t.Error("one seed gives two corpora")
	}
	if other, _ := write(t, p, 2); other == text {
		t.Error("two seeds give one corpus")
	}
}
