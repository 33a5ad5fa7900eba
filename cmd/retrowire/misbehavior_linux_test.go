package main

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	luclient "github.com/retrowire/retrowire/client/lu"
	uoclient "github.com/retrowire/retrowire/client/uo"
	worldsclient "github.com/retrowire/retrowire/client/worlds"
	tracker "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

// The bad clients' work is bounded, and the server's timeouts for them are short.
const (
	floodMessages = 20_000
	junkVisits    = 150
	shortTimeout  = "8s"
)

// openings are the first bytes of an honest client of each TCP port, too few to join.
var openings = map[string]string{
	"zhelper": "\x00\xff\x01\x02\x03\x04",
	"worlds":  "\xf0\x01\x06\x02\x03\x41",
	"uo":      "\xef\x7f\x00\x00\x01\x00\x00\x00\x07\x00\x00\x00\x00\x00\x00\x00\x5f\x00\x00\x00",
	"console": "GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nUser-Agent: a very slow one indeed, which takes its time",
}

func TestMisbehavingClientsHarmNobodyElse(t *testing.T) {
	t.Parallel()
	site, players := newSite(t), newPlayers(t)
	var flags []string
	for _, limit := range []string{"zhelper-join", "worlds-hello", "uo-join", "lu-join", "console"} {
		flags = append(flags, "--"+limit+"-timeout", shortTimeout)
	}
	server := site.serve(flags...)
	stop := players.play(server)
	players.awaitProgress(3)
	before := peakKiB(server.cmd.Process.Pid)

	ctx, cancel := context.WithTimeout(t.Context(), 2*testutil.Timeout)
	defer cancel()
	var badClients sync.WaitGroup
	defer badClients.Wait()
	start := func(name string, misbehave func() error) {
		badClients.Go(func() {
			if err := misbehave(); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
	for port, opening := range openings {
		address := server.ready[port]
		start(port+", silent", func() error { return sendSlowly(ctx, address, "") })
		start(port+", slow", func() error { return sendSlowly(ctx, address, opening) })
		start(port+", junk", func() error { return sendJunk(ctx, "tcp", address) })
	}
	start("console, never reading", func() error { return neverReadPages(ctx, server.ready["console"]) })
	start("lu, junk", func() error { return sendJunk(ctx, "udp4", server.ready["lu"]) })
	start("lu, junk within RakNet", func() error { return sendJunkOverRakNet(ctx, server.ready["lu"], junkVisits) })
	start("lu, silent", func() error { return sendJunkOverRakNet(ctx, server.ready["lu"], 0) })
	for _, game := range []string{"zhelper", "worlds", "uo", "lu"} {
		start(game+", flooding", func() error { return flood(ctx, server, game, "Flooder", false) })
		start(game+", never reading", func() error { return flood(ctx, server, game, "Hoarder", true) })
	}
	players.awaitProgress(5)
	badClients.Wait()
	players.awaitProgress(1)
	stop()

	// Passwords are hashed in 19 MiB each, and the race detector multiplies that.
	growth, log := (peakKiB(server.cmd.Process.Pid)-before)>>10, server.log()
	t.Logf("the peak of memory rose by %d MiB, and the log has %d warnings", growth, strings.Count(log, "level=WARN"))
	if growth > 256 || strings.Count(log, "level=WARN") > 1000 || strings.Contains(log, "level=ERROR") {
		t.Errorf("that is too much, or the log has an error:\n%s", log)
	}
}

func connect(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err == nil {
		closeOnEnd(ctx, conn)
	}
	return conn, err
}

// sendSlowly sends a byte a second, and wants the server to hang up.
func sendSlowly(ctx context.Context, address, opening string) error {
	conn, err := connect(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	go func() {
		for i := 0; i < len(opening) && ctx.Err() == nil; i++ {
			_, _ = io.WriteString(conn, opening[i:i+1])
			time.Sleep(time.Second)
		}
	}()
	_, _ = io.Copy(io.Discard, conn)
	return ctx.Err()
}

func junk(random *rand.Rand) []byte {
	data := make([]byte, 1+random.IntN(1400))
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

func sendJunk(ctx context.Context, network, address string) error {
	random := rand.New(rand.NewPCG(1, 2))
	for range junkVisits {
		conn, err := connect(ctx, network, address)
		if err != nil {
			return err
		}
		_, _ = conn.Write(junk(random))
		_ = conn.Close()
		time.Sleep(20 * time.Millisecond) // This spreads the junk over the time in which the others play.
	}
	return nil
}

// sendJunkOverRakNet wants the server to hang up.
func sendJunkOverRakNet(ctx context.Context, address string, messages int) error {
	conn, err := raknet.Dial(ctx, address, raknet.Config{Password: lu.Password})
	if err != nil {
		return err
	}
	defer conn.Close()
	random := rand.New(rand.NewPCG(3, 4))
	for range messages {
		_, _ = conn.Write(append([]byte{0x53}, junk(random)...))
	}
	for err == nil {
		_, err = conn.Receive(ctx)
	}
	return ctx.Err()
}

// neverReadPages wants the server to hang up.
func neverReadPages(ctx context.Context, address string) error {
	conn, err := connect(ctx, "tcp", address)
	for err == nil {
		_, err = io.WriteString(conn, strings.Repeat("GET /board HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n", 1000))
	}
	if conn == nil {
		return err
	}
	return ctx.Err()
}

// A stallingDialer makes connections that stop reading once stalled is set.
type stallingDialer struct {
	ctx     context.Context
	stalled atomic.Bool
}

type stallingConn struct {
	net.Conn
	dialer *stallingDialer
}

func (d *stallingDialer) DialContext(_ context.Context, network, address string) (net.Conn, error) {
	conn, err := connect(d.ctx, network, address)
	return stallingConn{conn, d}, err
}

func (c stallingConn) Read(b []byte) (int, error) {
	if c.dialer.stalled.Load() {
		<-c.dialer.ctx.Done()
	}
	return c.Conn.Read(b)
}

// flood joins a game, and asks a question over and over. The server may drop it for that.
func flood(ctx context.Context, s *process, game, name string, neverRead bool) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	dialer := &stallingDialer{ctx: ctx}
	var client interface{ Send(wire.Message) error }
	var question wire.Message
	switch game {
	case "zhelper":
		question = zhelper.NewSyncRequest()
		client, err = tracker.Dial(ctx, s.ready[game], tracker.Config{Name: name, Dialer: dialer})
	case "worlds":
		question = &worlds.PropReq{ObjID: worlds.ObjID{Short: 255}}
		client, err = worldsclient.Dial(ctx, s.ready[game], worldsclient.Config{Name: name, Password: sesame, Dialer: dialer})
	case "uo":
		question = new(uo.PingRequest)
		client, err = playUO(ctx, s, uoclient.Config{Account: name, Dialer: dialer})
	case "lu":
		question = new(lu.StringCheck)
		client, err = playLU(ctx, s, luclient.Config{Account: name, Dialer: dialer})
	}
	if err != nil {
		return errors.Join(errors.New("cannot join"), err)
	}
	dialer.stalled.Store(neverRead)
	time.AfterFunc(5*time.Second, cancel)
	for sent := 0; sent < floodMessages && client.Send(question) == nil; {
		sent++
	}
	<-ctx.Done()
	return nil
}
