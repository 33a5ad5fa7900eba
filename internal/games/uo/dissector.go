package uo

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/schema/gen/lua"
	"github.com/retrowire/retrowire/protocol/uo"
)

//go:embed dissector.lua
var dissector string

// Prelude returns what Wireshark needs to follow a login and to decompress.
func (Game) Prelude() (lua.Prelude, error) {
	var script strings.Builder
	end := compressedBits(nil)
	script.WriteString("-- The Huffman code of each byte, after a 1 that shows where it begins.\n")
	script.WriteString("local huffman = {}\nfor i, code in ipairs({")
	for b := range 256 {
		if b%8 == 0 {
			script.WriteString("\n\t")
		}
		fmt.Fprintf(&script, "%q,", "1"+strings.TrimSuffix(compressedBits([]byte{byte(b)}), end))
	}
	fmt.Fprintf(&script, "\n}) do\n\thuffman[tonumber(code, 2)] = i - 1\nend\nlocal huffman_end = tonumber(%q, 2)\n\n", "1"+end)
	return lua.Prelude{Script: script.String() + dissector}, nil
}

// compressedBits spells a compressed packet in binary, without its padding: the
// code that ends a packet ends in a 1.
func compressedBits(packet []byte) string {
	var bits []byte
	for _, b := range uo.Compress(nil, packet) {
		bits = fmt.Appendf(bits, "%08b", b)
	}
	return strings.TrimRight(string(bits), "0")
}
