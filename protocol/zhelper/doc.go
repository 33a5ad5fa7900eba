// Package zhelper is the protocol of ZHelper 4, a co-op tracker for The Legend
// of Zelda: its 36 packets, and the board that they describe.
//
// Make a message with its constructor, which sets the sender to [Nobody].
// [NewConn] reads and writes messages over a connection, as either side.
package zhelper

import "embed"

//go:generate go run ../../internal/cmd/wiregen

// Schema holds the .wire files from which this package is generated.
//
//go:embed *.wire
var Schema embed.FS
