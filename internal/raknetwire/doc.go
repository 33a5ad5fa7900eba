// Package raknetwire holds the layouts of RakNet 3.25: its datagrams, their frames,
// and the messages by which a connection is made, kept and ended.
package raknetwire

import "embed"

//go:generate go run ../cmd/wiregen

// Schema holds the .wire files from which this package is generated.
//
//go:embed *.wire
var Schema embed.FS
