package link

import (
	"errors"
	"sync"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// An End is one end of a TCP connection, without the socket. It is safe for concurrent use.
type End struct {
	protocol *traffic.Protocol
	as       wire.Side

	mu     *sync.Mutex // The two ends of a pair share it, since one's stream may look at the other's.
	stream Stream
	frames []Frame // the memory of Feed's result
	// lost is set from a loss of framing until the bytes of one Feed are all known messages.
	// Meanwhile nothing is kept waiting, since a size that is read from them may be nonsense.
	lost bool
}

// NewEnd returns an end at the start of its connection.
func NewEnd(p *traffic.Protocol, o Options) *End {
	return &End{protocol: p, as: o.As, mu: new(sync.Mutex), stream: newStream(p, o, nil)}
}

// NewPair returns the two ends that a proxy has of one client's connection. The one that
// faces the server opens as that client does, with its seed and its ciphers.
func NewPair(p *traffic.Protocol) (facingClient, facingServer *End) {
	facingClient = NewEnd(p, Options{As: wire.Server, Version: p.Version})
	stream := newStream(p, Options{As: wire.Client, Version: p.Version}, facingClient.stream)
	return facingClient, &End{protocol: p, as: wire.Client, mu: facingClient.mu, stream: stream}
}

// Feed takes the peer's next bytes, and returns the frames that they complete. Those are
// valid until the next Feed.
func (e *End) Feed(data []byte) []Frame {
	e.mu.Lock()
	defer e.mu.Unlock()
	peer := e.as.Peer()
	e.stream.Feed(peer, data)
	e.frames = e.frames[:0]
	e.lost = e.lost && !e.pendingIsKnownMessages()
	for !e.lost {
		ctx := e.context(peer)
		message, err := e.stream.Next(peer)
		if message == nil && err == nil {
			return e.frames
		}
		if message != nil {
			e.frames = append(e.frames, Frame{Bytes: message, Context: ctx})
		}
		e.lost = err != nil || len(e.stream.Pending(peer)) == 0 && e.hasNoSize(message, ctx)
	}
	return append(e.frames, e.drain()...)
}

func (e *End) hasNoSize(message []byte, ctx wire.Context) bool {
	_, err := e.protocol.Latest().Schema().FrameSize(message, ctx)
	return errors.Is(err, wire.ErrUnknownID)
}

func (e *End) pendingIsKnownMessages() bool {
	var decoder dynamic.Decoder
	codec, ctx := e.protocol.Latest().Codec, e.context(e.as.Peer())
	for message, cut := range codec.Split(e.stream.Pending(ctx.From), ctx) {
		if name, _ := decoder.Identify(codec, message, ctx); cut != nil || name == dynamic.UnknownName {
			return false
		}
	}
	return true
}

// Waiting returns how many bytes the peer has sent of a message that is not yet whole.
func (e *End) Waiting() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.stream.Pending(e.as.Peer()))
}

// Flush gives up waiting for the rest of a message, and returns its start if there is one.
func (e *End) Flush() []Frame {
	e.mu.Lock()
	defer e.mu.Unlock()
	frames := e.drain()
	e.lost = e.lost || frames != nil
	return frames
}

func (e *End) drain() []Frame {
	rest, form := e.stream.Drain(e.as.Peer())
	if len(rest) == 0 {
		return nil
	}
	return []Frame{{Bytes: rest, Form: form, Context: e.context(e.as.Peer())}}
}

// Append appends to b the bytes that carry the frames to the peer.
func (e *End) Append(b []byte, frames ...Frame) (_ []byte, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, frame := range frames {
		if frame.Form == Raw {
			b = append(b, frame.Bytes...)
			continue
		}
		b, err = e.stream.Wrap(b, e.as, frame.Bytes)
		if err != nil {
			return b, err
		}
	}
	return b, nil
}

// Follow keeps the end in step while a proxy passes bytes on as they came, so that Append can
// take over whenever the other end of the pair is not waiting. The frames are what that one
// made of the size bytes.
func (e *End) Follow(frames []Frame, size int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.stream.Follow(e.as, frames, size)
}

// Context returns the context in which the next message to the peer is to be encoded.
func (e *End) Context() wire.Context {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.context(e.as)
}

func (e *End) context(from wire.Side) wire.Context {
	ctx := e.stream.Context(from)
	ctx.Session = nil
	return ctx
}
