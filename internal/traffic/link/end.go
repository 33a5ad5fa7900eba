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
		frame, err := e.next()
		if frame.Bytes == nil && err == nil {
			return e.frames
		}
		if frame.Bytes != nil {
			e.frames = append(e.frames, frame)
		}
		e.lost = err != nil || len(e.stream.Pending(peer)) == 0 && e.hasNoSize(frame)
	}
	return append(e.frames, e.drain()...)
}

func (e *End) next() (Frame, error) {
	peer := e.as.Peer()
	if states, ok := e.stream.(stateStream); ok {
		return states.nextFrame(peer)
	}
	ctx := e.context(peer) // The message itself may change the version.
	message, err := e.stream.Next(peer)
	ctx.State = e.stream.Context(peer).State
	return Frame{Bytes: message, Context: ctx}, err
}

// hasNoSize reports whether the start of the next message is in doubt. In an unreadable state
// there is none to look for.
func (e *End) hasNoSize(frame Frame) bool {
	_, err := e.protocol.Latest().Schema().FrameSize(frame.Bytes, frame.Context)
	return errors.Is(err, wire.ErrUnknownID) && frame.Context.State != wire.Unreadable
}

func (e *End) pendingIsKnownMessages() bool {
	ctx := e.context(e.as.Peer())
	if states, ok := e.stream.(stateStream); ok {
		return states.pendingIsKnownMessages(ctx.From)
	}
	for message, cut := range e.protocol.Latest().Codec.Split(e.stream.Pending(ctx.From), ctx) {
		if cut != nil || !isKnown(e.protocol, message, ctx) {
			return false
		}
	}
	return true
}

func isKnown(p *traffic.Protocol, message []byte, ctx wire.Context) bool {
	name, _ := new(dynamic.Decoder).Identify(p.Latest().Codec, message, ctx)
	return name != dynamic.UnknownName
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
	states, hasStates := e.stream.(stateStream)
	for _, frame := range frames {
		switch {
		case frame.Form == Raw:
			b = append(b, frame.Bytes...)
		case hasStates:
			b, err = states.wrapFrame(b, e.as, frame)
		default:
			b, err = e.stream.Wrap(b, e.as, frame.Bytes)
		}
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

func (e *End) context(from wire.Side) wire.Context { return withoutSession(e.stream.Context(from)) }

func withoutSession(ctx wire.Context) wire.Context {
	ctx.Session = nil
	return ctx
}
