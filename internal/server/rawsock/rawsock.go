// Package rawsock reads and writes a connected socket at the least cost that the system allows.
//
// Go's sockets never block in the kernel, but its runtime treats each call as one that might. It
// wakes a thread to watch the call, and gives the caller's core to another thread if it takes over
// 20 µs, as a write often does. With thousands of small writes a second, that is a tenth of a
// server's CPU.
package rawsock

import (
	"errors"
	"net"
	"os"
	"syscall"
)

// A Conn is a socket for one reader and one writer at a time.
type Conn struct {
	net.Conn
	raw syscall.RawConn // nil if only the methods of the net.Conn can be used

	in, out call
	// The methods are bound once, so that a call allocates nothing.
	receiveFunc func(fd uintptr) (done bool)
	sendFunc    func(fd uintptr)
}

// A call is the argument and the results of a system call that is under way.
type call struct {
	buffer []byte
	n      int
	err    error
}

// New takes over a connection. Any but package net's own TCP and UDP sockets is used through its
// methods, since a wrapper must see what passes.
func New(conn net.Conn) *Conn {
	c := &Conn{Conn: conn}
	switch conn.(type) {
	case *net.TCPConn, *net.UDPConn:
		if supported {
			c.raw, _ = conn.(syscall.Conn).SyscallConn() // Only a nil socket fails.
			c.receiveFunc, c.sendFunc = c.receive, c.send
		}
	}
	return c
}

func (c *Conn) receive(fd uintptr) (done bool) {
	c.in.n, c.in.err = receive(fd, c.in.buffer)
	return !errors.Is(c.in.err, syscall.EAGAIN)
}

func (c *Conn) send(fd uintptr) { c.out.n, c.out.err = send(fd, c.out.buffer) }

func (c *Conn) Read(b []byte) (int, error) {
	if c.raw == nil || len(b) == 0 {
		return c.Conn.Read(b)
	}
	c.in = call{buffer: b}
	err := c.raw.Read(c.receiveFunc)
	switch {
	case err != nil || c.in.err == nil && c.in.n == 0:
		return c.Conn.Read(b) // It meets the close, the deadline or the end again, and has the usual words for it.
	case c.in.err != nil:
		local, remote := c.LocalAddr(), c.RemoteAddr()
		cause := os.NewSyscallError("read", c.in.err)
		return 0, &net.OpError{Op: "read", Net: local.Network(), Source: local, Addr: remote, Err: cause}
	}
	return c.in.n, nil
}

// Write heeds the deadline only if it has to wait.
func (c *Conn) Write(b []byte) (int, error) {
	written := c.TryWrite(b)
	if written > 0 && written == len(b) {
		return written, nil
	}
	n, err := c.Conn.Write(b[written:])
	return written + n, err
}

// TryWrite writes as much as the socket has room for, and never waits. It takes a failure for a
// full socket. On Windows it writes nothing, since Go has no such call there.
func (c *Conn) TryWrite(b []byte) int {
	if c.raw == nil || len(b) == 0 {
		return 0
	}
	c.out = call{buffer: b}
	_ = c.raw.Control(c.sendFunc)
	c.out.buffer = nil
	if c.out.err != nil {
		return 0
	}
	return c.out.n
}
