// Package lu is the protocol of LEGO Universe 1.10.64: the messages that RakNet
// carries.
//
// Make a message with its constructor where it has one, since many defaults are
// not zero. To decode the updates of objects other than players, give each
// connection a [wire.Session].
package lu

import "embed"

//go:generate go run ../../internal/gen/wiregen

// Schema holds the .wire files from which this package is generated.
//
//go:embed *.wire
var Schema embed.FS
