//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/retrowire/retrowire/internal/bot"
)

const bufferSize = 4096

// relayTime is enough, since a relay does the same in every second.
const relayTime = 20 * time.Second

// relayWrites shows that the relay has kept up.
var relayWrites atomic.Int64

// traffic is what a server did on its sockets, with no game in it.
type traffic struct {
	UDP     bool
	Clients int
	Address string // of the relay, once it listens

	Period          time.Duration // between two writes of one client
	InSize, OutSize int           // of a client's write, and of the relay's
	FanOut          float64       // writes of the relay for each of a client
}

// trafficOf needs the server's own count of its writes a second, since a bot that is
// behind reads several at once.
func trafficOf(l load, bots bot.Socket, writes float64) (traffic, error) {
	if bots.Writes == 0 || writes == 0 {
		return traffic{}, errors.New("the bots made no traffic for the relay to copy")
	}
	size := func(bytes, calls float64) int { return min(max(int(bytes/calls+0.5), 1), bufferSize) }
	return traffic{
		UDP: l.udp, Clients: l.players, Period: time.Duration(float64(l.players) / bots.Writes * float64(time.Second)),
		InSize: size(bots.BytesWritten, bots.Writes), OutSize: size(bots.BytesRead, writes), FanOut: writes / bots.Writes,
	}, nil
}

// measureRelay returns the cores that the relay used, and its writes a second.
func (h *harness) measureRelay(ctx context.Context, t traffic) (cores, writes float64, err error) {
	relay, address, err := startChild(ctx, relayRole, t)
	if err != nil {
		return 0, 0, err
	}
	defer relay.stop()
	t.Address = address
	driver, _, err := startChild(ctx, driverRole, t)
	if err != nil {
		return 0, 0, err
	}
	defer driver.stop()

	_ = sleep(ctx, t.Period) // Every client has begun by then.
	first := relay.ask(request{})
	err = sleep(ctx, min(h.duration, relayTime))
	last := relay.ask(request{})
	driver.ask(request{})
	writes = float64(last.RelayWrites-first.RelayWrites) / last.At.Sub(first.At).Seconds()
	return last.cores(first), writes, cmp.Or(err, relay.err, driver.err)
}

// A fanOut spreads a reader's writes over the clients.
type fanOut struct {
	traffic
	owed float64
}

// spread answers n bytes from a client: to that one first, and then to the next.
func (f *fanOut) spread(n, from int, write func(to int)) {
	f.owed += f.FanOut * float64(n) / float64(f.InSize)
	writes := int(f.owed)
	f.owed -= float64(writes)
	for i := range writes {
		write((from + i) % f.Clients)
	}
	relayWrites.Add(int64(writes))
}

// relay writes from the goroutine that reads, with no queue, lock or timer.
func (t traffic) relay() error {
	if t.UDP {
		return t.relayUDP()
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())
	clients := make([]net.Conn, t.Clients)
	for i := range clients {
		clients[i], err = listener.Accept()
		if err != nil {
			return err
		}
	}
	failed, out := make(chan error), make([]byte, t.OutSize)
	for i, client := range clients {
		go func() {
			for f, in := (fanOut{t, rand.Float64()}), make([]byte, bufferSize); ; {
				n, err := client.Read(in)
				if err != nil {
					failed <- err
				}
				f.spread(n, i, func(to int) { _, _ = clients[to].Write(out) }) // A failure reaches that client's reader.
			}
		}()
	}
	return <-failed
}

func (t traffic) relayUDP() error {
	socket, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	fmt.Println(socket.LocalAddr())
	var clients []netip.AddrPort
	numbers := make(map[netip.AddrPort]int)
	for f, in, out := (fanOut{traffic: t}), make([]byte, bufferSize), make([]byte, t.OutSize); ; {
		n, from, err := socket.ReadFromUDPAddrPort(in)
		if err != nil {
			return err
		}
		number, known := numbers[from]
		if !known {
			number = len(clients)
			numbers[from], clients = number, append(clients, from)
		}
		f.spread(n, number, func(to int) { _, _ = socket.WriteToUDPAddrPort(out, clients[to%len(clients)]) })
	}
}

// drive plays the relay's clients.
func (t traffic) drive() error {
	network := "tcp4"
	if t.UDP {
		network = "udp4"
	}
	clients := make([]net.Conn, t.Clients)
	for i := range clients {
		var err error
		clients[i], err = net.Dial(network, t.Address)
		if err != nil {
			return err
		}
	}
	failed, out := make(chan error), make([]byte, t.InSize)
	for _, client := range clients {
		go func() {
			for in := make([]byte, bufferSize); ; {
				if _, err := client.Read(in); err != nil {
					failed <- err
				}
			}
		}()
		go func() {
			time.Sleep(rand.N(t.Period))
			for ticks := time.Tick(t.Period); ; <-ticks {
				_, _ = client.Write(out) // The reader meets a failure too.
			}
		}()
	}
	fmt.Println("connected")
	return <-failed
}
