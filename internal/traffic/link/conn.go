package link

import (
	"context"
	"net"
	"slices"
	"sync"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

// A Conn is one end of a connection with its socket. One goroutine may receive while
// others send or close.
type Conn interface {
	// Receive waits for the next frames, which are the caller's to keep. Its error is
	// [io.EOF] once the peer has closed.
	Receive() ([]Frame, error)
	// Send sends frames together: in one write or, if the framing allows it, one datagram.
	Send(frames ...Frame) error
	// Context returns the context in which the next message to the peer is to be encoded.
	Context() wire.Context
	RemoteAddr() net.Addr
	// Close also ends a Receive or a Send that waits.
	Close() error
}

// Dial connects to a server as its client, whatever o.As is. The context is for the connecting alone.
func Dial(ctx context.Context, p *traffic.Protocol, address string, o Options) (Conn, error) {
	o.As = wire.Client
	if game, ok := p.Tracker.(RakNetGame); ok {
		conn, err := raknet.Dial(ctx, address, game.RakNet())
		if err != nil {
			return nil, err
		}
		return OverRakNet(conn, o), nil
	}
	socket, err := new(net.Dialer).DialContext(ctx, p.Schema().Transport, address)
	if err != nil {
		return nil, err
	}
	if p.Schema().Transport == "udp" {
		return &udpConn{Conn: socket, protocol: p, options: o, buffer: make([]byte, bufferSize)}, nil
	}
	return &tcpConn{Conn: socket, end: NewEnd(p, o), buffer: make([]byte, bufferSize)}, nil
}

// bufferSize is enough for the largest datagram.
const bufferSize = 64 << 10

func (o Options) context(from wire.Side) wire.Context {
	return wire.Context{From: from, Version: o.Version}
}

type tcpConn struct {
	net.Conn
	end     *End
	buffer  []byte
	sending sync.Mutex // keeps the writes in the order of the cipher
}

func (c *tcpConn) Context() wire.Context { return c.end.Context() }

// CloseWrite tells the peer that nothing more will be sent.
func (c *tcpConn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

func (c *tcpConn) Receive() ([]Frame, error) {
	for {
		n, err := c.Read(c.buffer)
		frames := slices.Clone(c.end.Feed(c.buffer[:n]))
		for i := range frames {
			frames[i].Bytes = slices.Clone(frames[i].Bytes)
		}
		if err != nil {
			frames = append(frames, c.end.Flush()...)
		}
		if len(frames) > 0 { // The next Read gives the error again.
			return frames, nil
		} else if err != nil {
			return nil, err
		}
	}
}

func (c *tcpConn) Send(frames ...Frame) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	data, err := c.end.Append(nil, frames...)
	if err == nil {
		_, err = c.Write(data)
	}
	return err
}

type udpConn struct {
	net.Conn
	protocol *traffic.Protocol
	options  Options
	buffer   []byte
}

func (c *udpConn) Context() wire.Context { return c.options.context(c.options.As) }

func (c *udpConn) Receive() ([]Frame, error) {
	n, err := c.Read(c.buffer)
	if err != nil {
		return nil, err
	}
	return SplitDatagram(c.protocol, slices.Clone(c.buffer[:n]), c.options.context(c.options.As.Peer())), nil
}

func (c *udpConn) Send(frames ...Frame) error {
	for _, datagram := range JoinDatagrams(c.protocol, frames) {
		if _, err := c.Write(datagram); err != nil {
			return err
		}
	}
	return nil
}

// OverRakNet returns the Conn of a RakNet connection. RakNet's own messages, such as pings,
// stay within that connection.
func OverRakNet(conn *raknet.Conn, o Options) Conn { return rakNetConn{conn, o} }

type rakNetConn struct {
	*raknet.Conn
	options Options
}

func (c rakNetConn) Context() wire.Context { return c.options.context(c.options.As) }

func (c rakNetConn) Receive() ([]Frame, error) {
	m, err := c.Conn.Receive(context.Background())
	if err != nil {
		return nil, err
	}
	ctx := c.options.context(c.options.As.Peer())
	return []Frame{{Bytes: m.Data, Context: ctx, Bits: m.Bits, Reliability: m.Reliability, Channel: m.Channel}}, nil
}

func (c rakNetConn) Send(frames ...Frame) error {
	for _, f := range frames {
		m := raknet.Message{Data: f.Bytes, Bits: f.Bits, Reliability: f.Reliability, Channel: f.Channel}
		if err := c.Conn.Send(context.Background(), m); err != nil {
			return err
		}
	}
	return nil
}
