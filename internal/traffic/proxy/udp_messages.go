package proxy

import (
	"context"
	"slices"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/intercept"
	"github.com/retrowire/retrowire/internal/traffic/link"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/wire"
)

// maxInbox is how many of one client's datagrams wait for the rules. More are lost, as they
// would be at a full socket.
const maxInbox = 1024

// A datagramSender sends what one side has sent on to the other.
type datagramSender struct {
	protocol *traffic.Protocol
	from     wire.Side
	write    func(datagram []byte) error
}

// Send implements [intercept.Sender]. A failure is a lost datagram like any other.
func (s datagramSender) Send(frames ...link.Frame) error {
	for _, datagram := range link.JoinDatagrams(s.protocol.Latest(), frames) {
		_ = s.write(datagram)
	}
	return nil
}

// Context implements [intercept.Sender].
func (s datagramSender) Context() wire.Context {
	return wire.Context{From: s.from, Version: s.protocol.Version}
}

// A datagramInterceptor gives one client's datagrams to the interceptor.
type datagramInterceptor struct {
	interceptor        *intercept.Interceptor
	connection         *intercept.Connection
	toServer, toClient datagramSender
	// inbox keeps a slow hook or a full queue from holding up the socket that all clients share.
	inbox chan []byte
}

// interceptUDP puts the interceptor in the way of a client's datagrams, until ctx ends.
func (p *Proxy) interceptUDP(ctx context.Context, client *udpClient, flow tap.Flow, first []byte) {
	protocol := p.Interceptor.Choose(wire.Client, first)
	d := &datagramInterceptor{
		interceptor: p.Interceptor, inbox: make(chan []byte, maxInbox),
		toServer: datagramSender{protocol, wire.Client, client.fromClient},
		toClient: datagramSender{protocol, wire.Server, client.fromServer},
	}
	d.connection = p.Interceptor.Open(ctx, flow, protocol, d.toServer, d.toClient)
	client.fromClient, client.fromServer = d.fromClient, d.fromServer
	p.running.Go(func() { d.run(ctx) })
}

func (d *datagramInterceptor) fromClient(datagram []byte) error {
	if !d.interceptor.Active() {
		return d.passAsItIs(d.toServer, datagram)
	}
	select {
	case d.inbox <- slices.Clone(datagram):
	default:
	}
	return nil
}

func (d *datagramInterceptor) fromServer(datagram []byte) error {
	if !d.interceptor.Active() {
		return d.passAsItIs(d.toClient, datagram)
	}
	return d.connection.Pass(wire.Server, d.toClient.split(datagram))
}

func (d *datagramInterceptor) passAsItIs(s datagramSender, datagram []byte) error {
	if s.protocol.Latest().Remembers() {
		d.connection.Watch(s.split(datagram))
	}
	return s.write(datagram)
}

func (s datagramSender) split(datagram []byte) []link.Frame {
	return link.SplitDatagram(s.protocol.Latest(), datagram, s.Context())
}

// run passes on the client's datagrams until ctx ends, and then closes the connection.
func (d *datagramInterceptor) run(ctx context.Context) {
	defer d.connection.Close()
	for {
		select {
		case datagram := <-d.inbox:
			_ = d.connection.Pass(wire.Client, d.toServer.split(datagram)) // It fails only once ctx has ended.
		case <-ctx.Done():
			return
		}
	}
}
