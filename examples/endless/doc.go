// Package endless is a few messages of Endless Online, with the cipher and the numbers that no
// schema can say. The folder retrowire builds them into the tools.
package endless

import "embed"

//go:generate go run ../../internal/cmd/wiregen

// Schema holds the .wire file from which this package is generated.
//
//go:embed *.wire
var Schema embed.FS

// Lua is the stream layer and the numbers once more, for Wireshark.
//
//go:embed endless.lua
var Lua string
