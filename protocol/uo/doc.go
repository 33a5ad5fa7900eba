// Package uo is the protocol of Ultima Online: plain packets, before compression
// and encryption.
//
// Some layouts and sizes depend on the client's version, which a
// [wire.Context] gives.
package uo

import "embed"

//go:generate go run ../../internal/cmd/wiregen

// Schema holds the .wire files from which this package is generated.
//
//go:embed *.wire
var Schema embed.FS
