// Package worlds is the protocol of WorldsPlayer, version 24: its 29 packet
// types, and the frame that combines several of them.
//
// [NewConn] reads and writes messages over a connection, as either side.
package worlds

import "embed"

//go:generate go run ../../internal/cmd/wiregen

// Schema holds the .wire files from which this package is generated.
//
//go:embed *.wire
var Schema embed.FS
