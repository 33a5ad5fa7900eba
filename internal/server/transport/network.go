// Package transport carries the connections of all games: listeners, limits, bounded
// send queues and an orderly end for every connection.
package transport

import (
	"context"
	"net"
	"net/netip"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/raknet"
)

// A Network opens a server's listeners, and holds the limits that span them.
// Its settings must not change once it is in use.
type Network struct {
	Host        string // the address or name to listen on
	RandomPorts bool   // every listener takes a free port, whatever it asks for
	MTU         int    // of RakNet's packets

	PublicAddress       string // this server's host as the Internet knows it, if that differs
	PublicAddressForAll bool   // neighbors are sent there too
	PublicURL           string // the console behind a tunnel or a proxy, if it has one
	ConsolePort         int    // set once the console listens

	MaxUnfinished int           // connections from one address that are not yet admitted
	MaxPerAddress int           // connections from one address that are admitted
	LogLimit      int           // lines a minute of each level, for one port
	WebTimeout    time.Duration // for a request on the console's port, and for each write of its answer
	WebRate       int           // requests a second there from one address, without the token
	WebHeader     int           // bytes in the headers of a request there

	// Tap sees the bytes of every game's sockets.
	Tap tap.Tap

	resolved atomic.Pointer[resolution] // nil without a public address
	lan      []netip.Addr               // nil unless Host stands for every address
	// Tests replace these three.
	lookUp           func(ctx context.Context, family, host string) ([]netip.Addr, error)
	findNeighbors    func() neighbors
	findLANAddresses func() []netip.Addr

	flusher flusher

	meters struct {
		sync.Mutex
		byGame map[string]*meter
	}

	counts   addrCounts
	requests requestCounts
}

// NewNetwork returns a Network that only this machine can reach.
func NewNetwork() *Network {
	n := &Network{
		Host: "127.0.0.1", MTU: raknet.DefaultMTU, MaxUnfinished: 256, MaxPerAddress: 2048, LogLimit: 100,
		WebTimeout: time.Minute, WebRate: 200, WebHeader: 16 << 10,
		lookUp: net.DefaultResolver.LookupNetIP, findNeighbors: findNeighbors, findLANAddresses: findLANAddresses,
	}
	n.flusher.cores = runtime.GOMAXPROCS(0)
	n.counts.byAddress = make(map[netip.Addr]addrCount)
	n.meters.byGame = make(map[string]*meter)
	return n
}

// Flags declares the settings.
func (n *Network) Flags(flags *pflag.FlagSet) {
	flags.StringVar(&n.Host, "host", n.Host, "`address` to listen on; 0.0.0.0 lets other machines in")
	flags.StringVar(&n.PublicAddress, "public-address", n.PublicAddress,
		"behind NAT, the `host` that players on the Internet are sent to")
	flags.BoolVar(&n.PublicAddressForAll, "public-address-for-all", n.PublicAddressForAll,
		"send nearby players to --public-address too, as behind a tunnel")
	flags.StringVar(&n.PublicURL, "public-url", n.PublicURL,
		"behind a tunnel or an HTTPS proxy, the `URL` at which players reach the console's port")
	flags.BoolVar(&n.RandomPorts, "random-ports", n.RandomPorts, "give every listener a free port")
	flags.Var(config.Int(&n.MTU, raknet.MinMTU, raknet.MaxMTU), "udp-mtu",
		"bytes in the largest IP packet that is sent to a LEGO Universe client")
	flags.Var(config.Int(&n.MaxUnfinished, 1, 65536), "max-unfinished",
		"connections that one address may hold before they join; past that its oldest goes")
	flags.Var(config.Int(&n.MaxPerAddress, 1, 1_000_000), "max-per-address",
		"connections that have joined from one address, loopback aside; past that its newest is refused")
	flags.Var(config.Int(&n.LogLimit, 1, 1_000_000), "log-limit",
		"lines a minute of each level that the clients of one port can put into the log")
	flags.Var(config.Duration(&n.WebTimeout, time.Second, time.Hour), "console-timeout",
		"time that a client of the console's port may take over a request, stay idle, or leave its answer unread")
	flags.Var(config.Int(&n.WebRate, 1, 1_000_000), "console-request-rate",
		"requests a second without the token that the console's port takes from one address, loopback aside")
	flags.Var(config.Int(&n.WebHeader, 4<<10, 1<<20), "console-max-header",
		"bytes in the headers of a request on the console's port")
}

// OnLoopback reports whether only this machine can reach the listeners.
func (n *Network) OnLoopback() bool { return isLoopback(n.Host) }

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// LANAddresses returns the addresses at which other machines may reach a Host that stands for all of
// them, the likeliest first.
func (n *Network) LANAddresses() []netip.Addr { return n.lan }
