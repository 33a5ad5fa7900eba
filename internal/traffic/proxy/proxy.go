// Package proxy relays a game's clients to its server, and keeps them with it when
// that sends them on to another. It shows a [tap.Tap] the client's side of each
// connection, and understands nothing of a game but its redirects. Any other change to
// the traffic is an [intercept.Interceptor]'s.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/retrowire/retrowire/internal/traffic/intercept"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

const (
	maxClients  = 1024
	dialTimeout = 10 * time.Second
	// linger is how long one end has to finish, once the other is gone.
	linger = time.Second
)

// Rules are what a game tells the proxy about one connection. With the zero Rules,
// bytes or datagrams pass as they are.
type Rules struct {
	// RakNet, if set, is what the game's UDP carries. The proxy is then a server to
	// the client and a client to the server, so that encryption ends with it.
	RakNet *raknet.Config
	// Rewrite returns a message of the server's as the client is to get it.
	Rewrite func(message []byte, route Route) []byte
	// Size cuts the server's TCP bytes into messages for Rewrite. After an error
	// other than [wire.ErrUnknownID], all the rest passes as it is.
	Size wire.SizeFunc
	// Observe, if set, is shown the client's TCP bytes before they go on. It is called
	// on another goroutine than Rewrite and Size.
	Observe func(data []byte)
}

// Options say what a Proxy relays.
type Options struct {
	Protocol string // its name
	UDP      bool
	// Rules is called for each connection. It may be nil.
	Rules            func() Rules
	Listen, Upstream string // each a "host:port"
	Tap              *tap.Tap
	Log              *slog.Logger
	// Interceptor is nil if nothing can change the traffic.
	Interceptor *intercept.Interceptor
}

// A Proxy is a running relay.
type Proxy struct {
	Options
	main     *relayPort
	clients  *semaphore.Weighted
	warnings *rate.Limiter
	// unfinished is how many bytes all the TCP connections keep of messages that are not yet whole.
	unfinished atomic.Int64

	ctx     context.Context // ends at Close
	stop    context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	ports map[string]*relayPort // by upstream
}

// A relayPort is a port of the proxy, and the server that it leads to.
type relayPort struct {
	address  netip.AddrPort
	upstream string
}

// ErrLoop means that the proxy would be its own server.
var ErrLoop = errors.New("the proxy would connect to itself")

// Start opens the proxy's port. The context is for the opening alone.
func Start(ctx context.Context, o Options) (*Proxy, error) {
	if o.Rules == nil {
		o.Rules = func() Rules { return Rules{} }
	}
	p := &Proxy{
		Options: o, ports: map[string]*relayPort{},
		clients: semaphore.NewWeighted(maxClients), warnings: rate.NewLimiter(1, 100),
	}
	server, err := net.ResolveTCPAddr("tcp", o.Upstream)
	if err != nil {
		return nil, fmt.Errorf("cannot find the server: %w", err)
	}
	p.ctx, p.stop = context.WithCancel(context.WithoutCancel(ctx))
	p.mu.Lock() // A client may be redirected before p.main is set.
	p.main, err = p.open(o.Listen, o.Upstream)
	p.mu.Unlock()
	if err == nil && p.main.isAt(addrPort(server)) {
		err = ErrLoop
	}
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Addr returns the address that the proxy listens on, whether for TCP or for UDP.
func (p *Proxy) Addr() net.Addr { return net.TCPAddrFromAddrPort(p.main.address) }

// Close ends every connection, and frees the ports.
func (p *Proxy) Close() {
	p.stop()
	p.running.Wait()
}

// open starts to relay from one address to another.
func (p *Proxy) open(listen, upstream string) (*relayPort, error) {
	rules, relay := p.Rules(), p.serveTCP
	if rules.RakNet != nil {
		relay = p.serveRakNet
	} else if p.UDP {
		relay = p.serveUDP
	}
	family := ""
	// Redirects can hold only IPv4 addresses. Also, to package net 0.0.0.0 would mean every IPv6 address too.
	if host, _, _ := net.SplitHostPort(listen); rules.Rewrite != nil || net.ParseIP(host).To4() != nil {
		family = "4"
	}
	e := &relayPort{upstream: upstream}
	if err := relay(e, family, listen); err != nil {
		if opErr, ok := errors.AsType[*net.OpError](err); ok {
			err = opErr.Err
		}
		return nil, fmt.Errorf("cannot listen on %s: %w", listen, err)
	}
	return e, nil
}

// serve runs one client's relay on a goroutine of its own, and reports whether
// there was room for that.
func (p *Proxy) serve(client netip.AddrPort, e *relayPort, relay func() error) bool {
	if !p.clients.TryAcquire(1) {
		p.warnLimited("turned a client away", "client", client, "limit", maxClients)
		return false
	}
	p.running.Go(func() {
		defer p.clients.Release(1)
		if err := relay(); err != nil && p.ctx.Err() == nil {
			p.warnLimited("cannot relay a client", "client", client, "upstream", e.upstream, "err", err)
		}
	})
	return true
}

func (p *Proxy) warnLimited(message string, args ...any) {
	if p.warnings.Allow() {
		p.Log.Warn(message, args...)
	}
}

func (p *Proxy) dial(network string, e *relayPort) (net.Conn, error) {
	return (&net.Dialer{Timeout: dialTimeout}).DialContext(p.ctx, network, e.upstream)
}

func addrPort(a net.Addr) netip.AddrPort {
	address := a.(interface{ AddrPort() netip.AddrPort }).AddrPort()
	return netip.AddrPortFrom(address.Addr().Unmap(), address.Port())
}
