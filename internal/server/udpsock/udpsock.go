// Package udpsock lets a UDP server answer from the address at which it was asked, and pass
// several datagrams in one system call.
//
// A socket that listens on every address of a machine otherwise answers from whichever the
// system chooses. A client that dialed another one never sees that answer, since its own
// socket, or a router on the way, takes it for a stranger's.
package udpsock

import (
	"net"
	"net/netip"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// A Path is the way by which a datagram came, and by which its answer goes back. One that
// sets only Remote leaves the local address to the system.
type Path struct {
	Remote netip.AddrPort
	source *source
}

// A source is a local address, with the control message that sends a datagram from it.
type source struct {
	address netip.Addr
	control []byte
}

// maxSources is far more addresses than a machine has, loopback's aside.
const maxSources = 256

// A Socket is an unconnected UDP socket. One goroutine may receive, while any others send.
type Socket struct {
	conn  *net.UDPConn
	local netip.AddrPort

	// These are nil if the socket has one address, or if the system cannot tell at which
	// one a datagram arrived. Package x/net cannot ask that of Windows.
	control []byte             // receives a datagram's control messages
	sources map[string]*source // by those messages, so that each kind is parsed once

	batches batches
}

// New takes over a socket.
func New(conn *net.UDPConn) *Socket {
	s := &Socket{conn: conn, local: unmap(conn.LocalAddr().(*net.UDPAddr).AddrPort())}
	s.batches.conn = ipv4.NewPacketConn(conn)
	if !s.local.Addr().IsUnspecified() {
		return s
	}
	// A socket may serve either family or both, so one of these may well fail.
	err4 := s.batches.conn.SetControlMessage(ipv4.FlagDst, true)
	err6 := ipv6.NewPacketConn(conn).SetControlMessage(ipv6.FlagDst, true)
	if err4 == nil || err6 == nil {
		s.control = append(ipv4.NewControlMessage(ipv4.FlagDst), ipv6.NewControlMessage(ipv6.FlagDst)...)
		s.sources = make(map[string]*source)
	}
	return s
}

// Receive reads one datagram into b.
func (s *Socket) Receive(b []byte) (int, Path, error) {
	if s.control == nil {
		n, remote, err := s.conn.ReadFromUDPAddrPort(b)
		return n, Path{Remote: unmap(remote)}, err
	}
	n, controlSize, _, remote, err := s.conn.ReadMsgUDPAddrPort(b, s.control)
	if err != nil {
		return 0, Path{}, err
	}
	return n, Path{Remote: unmap(remote), source: s.sourceOf(s.control[:controlSize])}, nil
}

func (s *Socket) sourceOf(control []byte) *source {
	found, known := s.sources[string(control)]
	if !known {
		if len(s.sources) == maxSources {
			clear(s.sources)
		}
		found = parseSource(control)
		s.sources[string(control)] = found
	}
	return found
}

// parseSource returns nil if the control messages name no address.
func parseSource(control []byte) *source {
	var v4 ipv4.ControlMessage
	var v6 ipv6.ControlMessage
	var ip net.IP
	if v4.Parse(control) == nil && v4.Dst != nil {
		ip = v4.Dst
	} else if v6.Parse(control) == nil {
		ip = v6.Dst
	}
	address, valid := netip.AddrFromSlice(ip)
	switch {
	case !valid:
		return nil
	case address.Unmap().Is4():
		return &source{address.Unmap(), (&ipv4.ControlMessage{Src: ip}).Marshal()}
	default:
		return &source{address, (&ipv6.ControlMessage{Src: ip}).Marshal()}
	}
}

// Send writes one datagram.
func (s *Socket) Send(b []byte, path Path) error {
	if path.source != nil {
		// This fails for an address that nothing can be sent from, such as that of a broadcast.
		if _, _, err := s.conn.WriteMsgUDPAddrPort(b, path.source.control, path.Remote); err == nil {
			return nil
		}
	}
	_, err := s.conn.WriteToUDPAddrPort(b, path.Remote)
	return err
}

// Local returns this end of a path. It is the socket's own address if no better is known.
func (s *Socket) Local(path Path) netip.AddrPort {
	if path.source == nil {
		return s.local
	}
	return netip.AddrPortFrom(path.source.address, s.local.Port())
}

// Close closes the socket.
func (s *Socket) Close() error { return s.conn.Close() }

func unmap(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }
