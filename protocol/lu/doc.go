// Package lu is the protocol of LEGO Universe 1.10.64: the messages that RakNet
// carries. [Decode] takes one whole message, and a message's Append method gives
// one back.
//
// Make a message with its constructor where it has one, since many defaults are
// not zero. To decode the updates of objects other than players, give each
// connection a [wire.Session].
//
// Where several packets are known by one name, a prefix tells them apart: Routed
// for what a client sends through its world to the chat server, Chat for what a
// world sends there, and World for what a client sends to the world itself.
package lu

import "embed"

//go:generate go run ../../internal/cmd/wiregen ../../internal/raknetwire/connection.wire

// Schema holds the .wire files from which this package is generated.
//
//go:embed *.wire
var Schema embed.FS
