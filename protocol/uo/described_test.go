package uo_test

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/wire"
)

// renamed has the packets whose messages do not go by ModernUO's names.
var renamed = map[string]string{
	"Create Character":       "CreateCharacterEnhanced",
	"Create Character (Old)": "CreateCharacterOld",
	"Create Character (New)": "CreateCharacterNew",
	"Damage (Old)":           "DamageOld",
	"Map Details (New)":      "MapDetailsNew",
}

var notInAName = regexp.MustCompile(`\(.*\)|\W`)

func messageName(title string) string {
	return cmp.Or(renamed[title], notInAName.ReplaceAllString(title, ""))
}

// A description is one entry of ModernUO's catalogue of packets.
type description struct {
	ID, SubID, Name, Direction string
	Size                       any // a number, or prose
	Variants                   []struct{ Size any }
}

func hexByte(t *testing.T, text string) byte {
	n, err := strconv.ParseUint(text, 0, 8)
	if err != nil {
		t.Fatal(err)
	}
	return byte(n)
}

// subCommandAt is the offset of the sub-command's low byte, by id.
var subCommandAt = map[byte]int{0x6f: 3, 0x71: 3, 0xbf: 4, 0xd7: 8, 0xda: 8, 0xf1: 3}

// examples returns the bytes of every example that is of the described packet.
func (d description) examples(t *testing.T) (found [][]byte) {
	id, sub, _ := strings.Cut(d.ID, "/")
	sub = cmp.Or(sub, d.SubID)
	from := map[string]wire.Side{"incoming": wire.Client, "outgoing": wire.Server, "both": wire.Both}[d.Direction]
	for _, m := range engines.Codec.Protocol.Messages {
		for _, e := range m.Examples {
			b := e.Bytes
			if from.Has(e.From) && b[0] == hexByte(t, id) && (sub == "" || b[subCommandAt[b[0]]] == hexByte(t, sub)) {
				found = append(found, b)
			}
		}
	}
	return found
}

// Examples are checked against both engines, so a packet that has one is decoded.
func TestEveryDescribedPacketHasAMessage(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(vectors.Path(t, "data/modernuo-packets"), "*", "*.json"))
	if err != nil {
		t.Fatal(err)
	}
	described := 0
	for _, file := range files {
		for _, d := range readShared[struct{ Packets []description }](t, file).Packets {
			described++
			examples := d.examples(t)
			if len(examples) == 0 {
				t.Errorf("%s (%s %s, %s) has no message", d.Name, d.ID, d.SubID, d.Direction)
			}
			sizes := []any{d.Size}
			for _, variant := range d.Variants {
				sizes = append(sizes, variant.Size)
			}
			for _, size := range sizes {
				n, isFixed := size.(float64)
				if isFixed && !slices.ContainsFunc(examples, func(b []byte) bool { return len(b) == cmp.Or(trueSizes[d.Name], int(n)) }) {
					t.Errorf("%s (%s %s) has no example of %v bytes", d.Name, d.ID, d.SubID, n)
				}
			}
		}
	}
	if described != 242 {
		t.Errorf("%d packets are described, want 242", described)
	}
}

// trueSizes corrects the catalogue.
var trueSizes = map[string]int{"Mahjong Move Tile": 24}
