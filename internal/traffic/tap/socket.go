package tap

import (
	"net"
	"net/netip"

	"github.com/retrowire/retrowire/internal/server/rawsock"
	"github.com/retrowire/retrowire/internal/server/udpsock"
	"github.com/retrowire/retrowire/wire"
)

// A Conn is the server's end of a TCP connection, tapped. What it writes is shown
// before it is sent, so that no answer is ever seen ahead of its question.
type Conn struct {
	net.Conn // It is not a TCPConn, whose WriteTo would bypass the tap.
	socket   *rawsock.Conn
	stream   stream
}

// TCP taps a connection that a server of the named protocol has accepted.
func (t *Tap) TCP(protocol string, socket *net.TCPConn) *Conn {
	flow := Flow{
		Protocol: protocol,
		Client:   unmap(socket.RemoteAddr().(*net.TCPAddr).AddrPort()),
		Server:   unmap(socket.LocalAddr().(*net.TCPAddr).AddrPort()),
	}
	return &Conn{Conn: socket, socket: rawsock.New(socket), stream: stream{tap: t, flow: flow}}
}

func unmap(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }

// Flow returns the connection's protocol and addresses.
func (c *Conn) Flow() Flow { return c.stream.flow }

func (c *Conn) Read(b []byte) (int, error) {
	n, err := c.socket.Read(b)
	c.stream.pass(wire.Client, b[:n], false)
	return n, err
}

func (c *Conn) Write(b []byte) (int, error) {
	c.stream.pass(wire.Server, b, false)
	return c.Conn.Write(b)
}

// TryWrite is Write for one caller at a time, who must not wait. What it returns is
// unwritten, and must go to WriteRest next.
func (c *Conn) TryWrite(b []byte) (rest []byte) {
	c.stream.pass(wire.Server, b, false)
	return b[c.socket.TryWrite(b):]
}

// WriteRest finishes a TryWrite, or tells why that failed.
func (c *Conn) WriteRest(rest []byte) error {
	_, err := c.Conn.Write(rest)
	return err
}

// CloseWrite tells the client that no more will come.
func (c *Conn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

// Close must come after the last Read and Write have returned.
func (c *Conn) Close() error {
	for _, w := range c.stream.tap.watching() {
		w.end(c.stream.flow)
	}
	return c.Conn.Close()
}

// A PacketConn is a server's UDP socket, tapped as a [Conn] is.
type PacketConn struct {
	net.PacketConn
	tap      *Tap
	protocol string
	socket   *udpsock.Socket
}

// UDP taps the socket of a server of the named protocol.
func (t *Tap) UDP(protocol string, socket *net.UDPConn) *PacketConn {
	return &PacketConn{socket, t, protocol, udpsock.New(socket)}
}

// SetReadBuffer is the socket's.
func (c *PacketConn) SetReadBuffer(bytes int) error {
	return c.PacketConn.(*net.UDPConn).SetReadBuffer(bytes)
}

// Receive is [udpsock.Socket.Receive].
func (c *PacketConn) Receive(b []byte) (int, udpsock.Path, error) {
	n, path, err := c.socket.Receive(b)
	if err == nil {
		c.pass(path, wire.Client, b[:n])
	}
	return n, path, err
}

// Send is [udpsock.Socket.Send].
func (c *PacketConn) Send(b []byte, path udpsock.Path) error {
	c.pass(path, wire.Server, b)
	return c.socket.Send(b, path)
}

// ReceiveBatch is [udpsock.Socket.ReceiveBatch].
func (c *PacketConn) ReceiveBatch(batch []udpsock.Datagram) (int, error) {
	n, err := c.socket.ReceiveBatch(batch)
	for _, d := range batch[:n] {
		c.pass(d.Path, wire.Client, d.Data)
	}
	return n, err
}

// SendBatch is [udpsock.Socket.SendBatch].
func (c *PacketConn) SendBatch(batch []udpsock.Datagram) {
	for _, d := range batch {
		c.pass(d.Path, wire.Server, d.Data)
	}
	c.socket.SendBatch(batch)
}

// ReadFrom implements [net.PacketConn].
func (c *PacketConn) ReadFrom(b []byte) (int, net.Addr, error) {
	n, path, err := c.Receive(b)
	return n, net.UDPAddrFromAddrPort(path.Remote), err
}

// WriteTo implements [net.PacketConn].
func (c *PacketConn) WriteTo(b []byte, client net.Addr) (int, error) {
	if err := c.Send(b, udpsock.Path{Remote: unmap(client.(*net.UDPAddr).AddrPort())}); err != nil {
		return 0, err
	}
	return len(b), nil
}

func (c *PacketConn) pass(path udpsock.Path, from wire.Side, datagram []byte) {
	if watchers := c.tap.watching(); len(watchers) > 0 {
		show(watchers, Event{Flow: c.Flow(path), From: from, Data: datagram, Told: c.tap.datagramsTold.Load()}, nil)
	}
}

// Flow returns the protocol and the addresses of one client's datagrams.
func (c *PacketConn) Flow(path udpsock.Path) Flow {
	return Flow{Protocol: c.protocol, UDP: true, Client: path.Remote, Server: c.socket.Local(path)}
}
