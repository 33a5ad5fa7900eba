// Package transport carries the connections of all games: listeners, limits, bounded
// send queues and an orderly end for every connection.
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
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/internal/traffic/tap"
)

// Why a port cannot be opened.
var (
	ErrPortInUse     = errors.New("the port is in use")
	ErrPortForbidden = errors.New("the system keeps that port from this user")
)

// A Network opens a server's listeners, and holds the limits that span them.
// Its settings must not change once it is in use.
type Network struct {
	Host          string // the address or name to listen on
	RandomPorts   bool   // every listener takes a free port, whatever it asks for
	PublicAddress string // this server's host as the Internet knows it, if that differs
	PublicURL     string // the console behind a tunnel or a proxy, if it has one
	ConsolePort   int    // the one that it has, once it listens

	MaxUnfinished int           // connections from one address that are not yet admitted
	MaxPerAddress int           // those that are
	LogLimit      int           // lines a minute of each level, for one port
	WebTimeout    time.Duration // for a request on the console's port, and for each write of its answer
	WebRate       int           // requests a second there from one address, without the token
	WebHeader     int           // bytes in the headers of one

	// Tap sees the bytes of every game's sockets.
	Tap tap.Tap

	publicIP netip.Addr
	courier  courier

	meters struct {
		sync.Mutex
		byGame map[string]*meter
	}

	crowds   crowds
	requests requestCounts
}

// NewNetwork returns a Network that only this machine can reach.
func NewNetwork() *Network {
	n := &Network{
		Host: "127.0.0.1", MaxUnfinished: 256, MaxPerAddress: 2048, LogLimit: 100,
		WebTimeout: time.Minute, WebRate: 200, WebHeader: 16 << 10,
	}
	n.crowds.byAddress = make(map[netip.Addr]crowd)
	n.meters.byGame = make(map[string]*meter)
	return n
}

// Flags declares the settings.
func (n *Network) Flags(flags *pflag.FlagSet) {
	flags.StringVar(&n.Host, "host", n.Host, "`address` to listen on; 0.0.0.0 lets other machines in")
	flags.StringVar(&n.PublicAddress, "public-address", n.PublicAddress,
		"behind NAT, the `host` that players on the Internet are sent to")
	flags.StringVar(&n.PublicURL, "public-url", n.PublicURL,
		"behind a tunnel or an HTTPS proxy, the `URL` at which players reach the console's port")
	flags.BoolVar(&n.RandomPorts, "random-ports", n.RandomPorts, "give every listener a free port")
	flags.Var(config.Int(&n.MaxUnfinished, 1, 65536), "max-unfinished",
		"connections that one address may hold before they join; past that its oldest goes")
	flags.Var(config.Int(&n.MaxPerAddress, 1, 1_000_000), "max-per-address",
		"connections that have joined from one address, loopback aside; past that its newest is refused")
	flags.Var(config.Int(&n.LogLimit, 1, 1_000_000), "log-limit", "lines a minute of each level that the clients of one port can put into the log")
	flags.Var(config.Duration(&n.WebTimeout, time.Second, time.Hour), "console-timeout",
		"time that a client of the console's port may take over a request, stay idle, or leave its answer unread")
	flags.Var(config.Int(&n.WebRate, 1, 1_000_000), "console-request-rate",
		"requests a second without the token that the console's port takes from one address, loopback aside")
	flags.Var(config.Int(&n.WebHeader, 4<<10, 1<<20), "console-max-header", "bytes in the headers of a request on the console's port")
}

// ListenTCP opens a port.
func (n *Network) ListenTCP(ctx context.Context, port int) (net.Listener, error) {
	address := n.address(port)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", address, listenCause(err))
	}
	return listener, nil
}

func (n *Network) address(port int) string {
	if n.RandomPorts {
		port = 0
	}
	return net.JoinHostPort(n.Host, strconv.Itoa(port))
}

func listenCause(err error) error {
	if errors.Is(err, errAddressInUse) {
		return ErrPortInUse
	}
	if errors.Is(err, os.ErrPermission) {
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

// AdviseFixedPort is [AdvisePort] for a port that the game's client insists on. So
// where the system can be told to allow it, the advice is that command.
func AdviseFixedPort(err error, how string) error {
	program, unknown := os.Executable()
	if unknown != nil || runtime.GOOS != "linux" || !errors.Is(err, ErrPortForbidden) {
		return AdvisePort(err, how)
	}
	quoted := "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
	return fmt.Errorf("%w; this command allows it:\n\n    sudo setcap cap_net_bind_service=+ep %s", err, quoted)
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
