package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// Why a port cannot be opened.
var (
	ErrPortInUse     = errors.New("the port is in use")
	ErrPortForbidden = errors.New("the system keeps that port from this user")
	ErrNeedsIPv4     = errors.New("this game speaks only IPv4; give --host such an address, or :: for both kinds")
)

// ListenTCP opens a port.
func (n *Network) ListenTCP(ctx context.Context, port int) (net.Listener, error) {
	family := "tcp"
	if net.ParseIP(n.Host).To4() != nil { // To package net, 0.0.0.0 would mean every IPv6 address too.
		family = "tcp4"
	}
	address := n.address(port)
	listener, err := new(net.ListenConfig).Listen(ctx, family, address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, listenCause(err))
	}
	return listener, nil
}

// listenUDP opens a port for RakNet, whose handshake holds addresses of four bytes.
func (n *Network) listenUDP(ctx context.Context, port int) (*net.UDPConn, error) {
	address := n.address(port)
	socket, err := new(net.ListenConfig).ListenPacket(ctx, "udp4", address)
	if errors.As(err, new(*net.AddrError)) { // The host has an address, but none of that family.
		return nil, fmt.Errorf("cannot listen on UDP %s: %w", address, ErrNeedsIPv4)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen on UDP %s: %w", address, listenCause(err))
	}
	return socket.(*net.UDPConn), nil
}

func (n *Network) address(port int) string {
	if n.RandomPorts {
		port = 0
	}
	return net.JoinHostPort(n.Host, strconv.Itoa(port))
}

// IsForbidden reports whether a socket could not be opened because the system keeps its
// port from this user.
func IsForbidden(err error) bool {
	return errors.Is(err, errAccessDenied) || errors.Is(err, os.ErrPermission)
}

func listenCause(err error) error {
	switch {
	case errors.Is(err, errAddressInUse):
		return ErrPortInUse
	case IsForbidden(err):
		return ErrPortForbidden
	}
	if opErr, ok := errors.AsType[*net.OpError](err); ok {
		err = opErr.Err
	}
	return fmt.Errorf("%w; give --host an address of this machine with no port, or 0.0.0.0 for all of them", err)
}

// AdvisePort adds to an error of [Network.ListenTCP] how to choose another port,
// if that would help.
func AdvisePort(err error, how string) error {
	switch {
	case errors.Is(err, ErrPortInUse):
		return fmt.Errorf("%w; stop the program that has it, or %s", err, how)
	case errors.Is(err, ErrPortForbidden):
		return fmt.Errorf("%w; %s", err, how)
	}
	return err
}

// AdviseFixedPort is [AdvisePort] for a port that the game's client insists on. So it
// first says how this system can be made to allow that port.
func AdviseFixedPort(err error, how string) error {
	if !errors.Is(err, ErrPortForbidden) {
		return AdvisePort(err, how)
	}
	program, _ := os.Executable() // Without it, the operator has only the path to fill in.
	return fmt.Errorf("%w; %s", err, forbiddenPortAdvice(runtime.GOOS, program, how))
}

func forbiddenPortAdvice(system, program, otherPort string) string {
	switch system {
	case "linux":
		quoted := "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
		return "this command allows it:\n\n    sudo setcap cap_net_bind_service=+ep " + quoted
	case "darwin":
		return "macOS allows a port below 1024 only on every address at once, so listen on 0.0.0.0 " +
			"(for serve, --host 0.0.0.0), which lets other machines in too"
	case "windows":
		return "another program holds it, or Windows has reserved it; this command lists the reserved ports:\n\n" +
			"    netsh interface ipv4 show excludedportrange protocol=udp"
	}
	return otherPort
}

// Reachable returns the address at which this machine reaches a listener.
func Reachable(listener interface{ Addr() net.Addr }) netip.AddrPort {
	address := addrPort(listener.Addr())
	if address.Addr().IsUnspecified() {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), address.Port())
	}
	return address
}

func addrPort(tcpOrUDP net.Addr) netip.AddrPort {
	address := tcpOrUDP.(interface{ AddrPort() netip.AddrPort }).AddrPort()
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}
