package proxy

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retrowire/retrowire/internal/traffic/intercept"
	"github.com/retrowire/retrowire/internal/traffic/link"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/wire"
)

// restTimeout is how long the start of a message waits for more of it. If the schema is wrong
// about its size, the rest never comes, and the game would hang.
var restTimeout = 2 * time.Second

// Once all connections together keep maxUnfinished bytes of messages that are not yet whole, one
// that is past smallMessage goes on without the rules. So a few cannot do that to all the others.
const maxUnfinished, smallMessage = 2 * wire.MaxFrame, 64 << 10

// A messageRelay puts the interceptor in the way of one client's TCP connection.
type messageRelay struct {
	*Proxy
	client             *tap.Conn
	toServer, toClient messageWriter

	// The first bytes of either side open the connection, since they tell its protocol.
	open       func(from wire.Side, first []byte)
	opening    sync.Once
	connection atomic.Pointer[intercept.Connection]
}

// A messageWriter takes the bytes that one side sends, and gives their messages to the interceptor.
//
// Until that is active, it passes the bytes on as they come. It only follows the messages then,
// so that it can take over between any two of them.
type messageWriter struct {
	relay   *messageRelay
	from    wire.Side
	in, out *link.End
	to      *net.TCPConn

	receiving sync.Mutex // orders Write and the timer; it is taken before sending
	restTimer *time.Timer
	counted   int // its share of Proxy.unfinished

	sending    sync.Mutex
	takenOver  bool
	sendBuffer []byte
}

// interceptTCP returns a relay, which the caller closes after the last Write.
func (p *Proxy) interceptTCP(ctx context.Context, client *tap.Conn, server *net.TCPConn) *messageRelay {
	r := &messageRelay{Proxy: p, client: client}
	r.toServer.init(r, wire.Client, server)
	r.toClient.init(r, wire.Server, client.Conn.(*net.TCPConn))
	r.open = func(from wire.Side, first []byte) {
		protocol := p.Interceptor.Choose(from, first)
		r.toServer.in, r.toServer.out = link.NewPair(protocol)
		r.toClient.in, r.toClient.out = r.toServer.out, r.toServer.in
		r.connection.Store(p.Interceptor.Open(ctx, client.Flow(), protocol, &r.toServer, &r.toClient))
	}
	return r
}

func (r *messageRelay) close() {
	if connection := r.connection.Load(); connection != nil {
		connection.Close()
	}
}

func (w *messageWriter) init(r *messageRelay, from wire.Side, to *net.TCPConn) {
	w.relay, w.from, w.to = r, from, to
	w.restTimer = time.AfterFunc(restTimeout, func() {
		w.receiving.Lock()
		defer w.receiving.Unlock()
		w.flush()
	})
	w.restTimer.Stop()
}

func (w *messageWriter) Write(data []byte) (int, error) {
	r := w.relay
	r.opening.Do(func() { r.open(w.from, data) })
	w.receiving.Lock()
	defer w.receiving.Unlock()
	passed, err := w.passAsItIs(data)
	if !passed {
		if w.from == wire.Client {
			r.client.Show(wire.Client, data, true)
		}
		err = r.connection.Load().Pass(w.from, w.in.Feed(data))
	}
	switch waiting := w.in.Waiting(); {
	case w.count(waiting) > maxUnfinished && waiting > smallMessage:
		w.flush()
	case waiting > 0 && !passed:
		w.restTimer.Reset(restTimeout)
	case !passed:
		w.restTimer.Stop()
	}
	return len(data), err
}

// count notes how many bytes the writer keeps, and returns the sum for the whole proxy.
func (w *messageWriter) count(waiting int) int64 {
	more := waiting - w.counted
	w.counted = waiting
	return w.relay.unfinished.Add(int64(more))
}

func (w *messageWriter) passAsItIs(data []byte) (passed bool, err error) {
	w.sending.Lock()
	defer w.sending.Unlock()
	if w.takeOver() {
		return false, nil
	}
	w.relay.client.Show(w.from, data, false)
	frames := w.in.Feed(data)
	w.out.Follow(frames, len(data)) // This comes first, since the answer may depend on it.
	w.relay.connection.Load().Watch(frames)
	_, err = w.to.Write(data)
	return true, err
}

// takeOver reports whether messages go through the interceptor. The caller holds w.sending.
func (w *messageWriter) takeOver() bool {
	w.takenOver = w.takenOver || w.relay.Interceptor.Active() && w.in.Waiting() == 0
	return w.takenOver
}

// flush gives up on the message that has begun, and passes on its start unless that has been
// done. The caller holds w.receiving.
func (w *messageWriter) flush() {
	if w.counted == 0 {
		return
	}
	w.count(0)
	w.sending.Lock()
	frames, takenOver := w.in.Flush(), w.takenOver
	if !takenOver {
		w.out.Follow(frames, 0)
	}
	w.sending.Unlock()
	if takenOver {
		_ = w.relay.connection.Load().Pass(w.from, frames) // The next Write fails as well.
	}
}

// CloseWrite passes on the end of the stream, after all that waits.
func (w *messageWriter) CloseWrite() error {
	w.receiving.Lock()
	defer w.receiving.Unlock()
	w.restTimer.Stop()
	w.flush()
	if connection := w.relay.connection.Load(); connection != nil {
		connection.Finish(w.from)
	}
	return w.to.CloseWrite()
}

var errWithinMessage = errors.New("a message is halfway through the proxy in that direction; try again")

// Send implements [intercept.Sender].
func (w *messageWriter) Send(frames ...link.Frame) (err error) {
	w.sending.Lock()
	defer w.sending.Unlock()
	if !w.takeOver() {
		return errWithinMessage
	}
	w.sendBuffer, err = w.out.Append(w.sendBuffer[:0], frames...)
	if err != nil {
		return err
	}
	if w.from == wire.Server {
		w.relay.client.Show(wire.Server, w.sendBuffer, true)
	}
	_, err = w.to.Write(w.sendBuffer)
	if cap(w.sendBuffer) > smallMessage {
		w.sendBuffer = nil
	}
	return err
}

// Context implements [intercept.Sender].
func (w *messageWriter) Context() wire.Context { return w.out.Context() }
