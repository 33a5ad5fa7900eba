// Package link is one end of a connection of any game. It turns what the peer sends into
// plain messages, and plain messages into what the peer expects, through the game's framing,
// ciphers, compression or RakNet. It loses no byte: what is no message is handed out too.
//
// An [End] does that for TCP without a socket. A [Conn] has the socket, for any transport.
package link

import (
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

// A Frame is one message, or bytes in which no message could be told.
type Frame struct {
	Bytes []byte
	Form  Form
	// Context is that in which a received message is to be decoded. It has no session.
	Context wire.Context

	// These are as in [raknet.Message], and only RakNet uses them.
	Bits        int
	Reliability raknet.Reliability
	Channel     uint8

	compressed *compressed // nil unless it came under a schema's compression
}

// A Form says what a frame's bytes are.
type Form uint8

const (
	// Whole is one plain message.
	Whole Form = iota
	// Unframed is plain bytes that are no whole message. Sending compresses and encrypts them.
	Unframed
	// Raw is bytes as they were on the wire, and they are sent as they are.
	Raw
)

// Options say whom an end speaks for.
type Options struct {
	As wire.Side
	// Version, if not zero, is the client's version whatever the connection says.
	Version wire.Version
	// Encrypt turns on the ciphers of a client that may play with or without them.
	Encrypt bool
}

// A RakNetGame is the [traffic.Tracker] of a game whose UDP carries RakNet.
type RakNetGame interface {
	RakNet() raknet.Config
}

// SplitDatagram returns the frames of one datagram of a protocol that is all in its schema.
// They refer to the datagram.
func SplitDatagram(p *traffic.Protocol, datagram []byte, ctx wire.Context) []Frame {
	if len(datagram) == 0 {
		return []Frame{{Form: Raw, Context: ctx}}
	}
	var frames []Frame
	for message, cut := range p.Codec.Split(datagram, ctx) {
		frame := Frame{Bytes: message, Context: ctx}
		if cut != nil {
			frame.Form = Raw
		}
		frames = append(frames, frame)
	}
	return frames
}

// JoinDatagrams is the reverse of [SplitDatagram]. The frames share one datagram if the
// protocol's framing can part them again.
func JoinDatagrams(p *traffic.Protocol, frames []Frame) (datagrams [][]byte) {
	for i, frame := range frames {
		if i == 0 || p.Schema().Framing.Kind == "datagram" {
			datagrams = append(datagrams, nil)
		}
		last := &datagrams[len(datagrams)-1]
		*last = append(*last, frame.Bytes...)
	}
	return datagrams
}
