package markdown_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/schema/gen/markdown"
)

const pong = `protocol pong {
	transport tcp
	port 4000
	endian big
	framing length
}
feature wide = client >= 2.0
group Packet {
	length: u8 = size(rest) + 1
	tag id: u8
}
// Move has <b>markup</b> | and a [link](x) in its comment.
message Move = Packet(0x10) from client {
	if wide { x: u16 } else { x: u8 }
	fast:  bit
	speed: u8 default(3) // One | two.
	pad 3 bits
	align
	name: [u8]utf8

	example "0a 10 0102 c0 80 03 416e6e" { x = 0x102, speed = 2 }
}
`

func pongCodec(t *testing.T) *dynamic.Codec {
	t.Helper()
	p, err := schema.Parse(schema.NewSource("pong.wire", pong))
	if err != nil {
		t.Fatal(err)
	}
	return &dynamic.Codec{Protocol: p}
}

func TestAMessageIsDescribed(t *testing.T) {
	page := string(markdown.Single(pongCodec(t)))
	for _, want := range []string{
		`Move has \<b>markup\</b> | and a \[link](x) in its comment.`,
		`| 0x10 | [Move](#move) | client | 4.5+ | has \<b>markup\</b> \| and`,
		"**Size** 4.5+; 5.5+ from client 2.0.0.0",
		"| 0 | 1 | `length` | `u8` | The bytes of all that follows, plus 1. |",
		"|  |  | *if* `wide` |  | `wide` holds from client 2.0.0.0. |\n| 2 | 2 | &emsp;`x` | `u16be` |  |",
		"| 4.1 | 0.1+ | `speed` | `u8` | One \\| two. A bit comes first: 0 means `3`, and nothing follows. |",
		"|  | 1+ | `name` |",
		"4    0b1          fast       true\n4.1  81 0b0       speed      2\n5.2  0b000000     (padding)\n6    03 41 6e 6e  name       \"Ann\"\n",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("missing: %s", want)
		}
	}
	if t.Failed() {
		t.Log(page)
	}
}

var link = regexp.MustCompile(`\]\(([\w.]*)#(\w+)\)`)

func TestEveryLinkLeadsToAHeading(t *testing.T) {
	for _, game := range games.All() {
		codec, err := games.Codec(game)
		if err != nil {
			t.Fatal(err)
		}
		pages := map[string]string{}
		for _, page := range markdown.Pages(codec) {
			pages[page.Name] = strings.ToLower(string(page.Content))
		}
		for name, text := range pages {
			for _, match := range link.FindAllStringSubmatch(text, -1) {
				if !strings.Contains(pages[cmp.Or(match[1], name)], "\n## "+match[2]+"\n") {
					t.Errorf("%s of %s has the dead link %s", name, game.Name(), match[0])
				}
			}
		}
	}
}

func TestAWrittenPageIsNotLost(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		if err := markdown.Write(pongCodec(t), dir); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "README.md"), []byte("# Mine\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := markdown.Write(pongCodec(t), dir); err == nil || !strings.Contains(err.Error(), "would be lost") {
		t.Errorf("got %v", err)
	}
}
