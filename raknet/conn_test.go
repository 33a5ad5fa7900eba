package raknet_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/raknet"
)

func TestEveryReliabilityOnEveryChannel(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		client, server := n.join(n.listen(lu))
		for reliability := range raknet.UnreliableSequenced + 1 {
			for channel := range uint8(32) {
				sent := raknet.Message{Data: []byte{0x24, 0xff, 0xff}, Bits: 11, Reliability: reliability, Channel: channel}
				check(t, client.Send(t.Context(), sent))
				sent.Data[0] = 0 // it was copied
				want := raknet.Message{Data: []byte{0x24, 0xe0}, Bits: 11, Reliability: reliability, Channel: channel}
				if reliability == raknet.Reliable || reliability == raknet.Unreliable {
					want.Channel = 0
				}
				if got, err := server.Receive(t.Context()); err != nil || !reflect.DeepEqual(got, want) {
					t.Fatalf("got %+v, %v; want %+v", got, err, want)
				}
			}
		}
	})
}

func TestEchoUnderLoss(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		go serveEcho(n.listen(lu))
		c, err := n.dial(lu)
		check(t, err)
		n.setLoss(randomly(.25, 1))
		size := func(i int) int { return 10 + i*i%7*i*10 }
		for i := range 100 {
			_, err := c.Write(message(i, size(i)))
			check(t, err)
		}
		for i := range 100 {
			wantMessage(t, c, message(i, size(i)))
		}
	})
}

func TestBadMessagesAreRefused(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		client, server := n.join(n.listen(lu))
		for want, m := range map[string]raknet.Message{
			"at least its id byte":        {},
			"1 bytes cannot hold 9 bits":  {Data: []byte{0x53}, Bits: 9},
			"1 bytes cannot hold -1 bits": {Data: []byte{0x53}, Bits: -1},
			"0x0f is RakNet's own":        {Data: []byte{0x0f}},
			"0x18 is RakNet's own":        {Data: []byte{0x18}},
			"no channel 32":               {Data: []byte{0x53}, Channel: 32},
			"no Reliability(5)":           {Data: []byte{0x53}, Reliability: 5},
			"over the limit of 4194304":   {Data: message(0, 4<<20+1)},
		} {
			if err := client.TrySend(m); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		largest := message(1, 4<<20)
		check(t, client.TrySend(raknet.Message{Data: largest}))
		wantMessage(t, server, largest)
	})
}

func TestOnlyTryShareKeepsTheCallersBytes(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		client, server := n.join(n.listen(lu))
		n.setLoss(everything) // So what arrives is a resend, of the bytes as they are by then.
		data := []byte("Same")
		check(t, client.Send(t.Context(), raknet.Message{Data: data}))
		check(t, client.TrySend(raknet.Message{Data: data}))
		check(t, client.TryShare(raknet.Message{Data: data}))
		time.Sleep(time.Millisecond)
		client.Backlog() // Its lock puts the change between two sendings.
		copy(data, "Some")
		client.Backlog()
		n.setLoss(nil)
		for _, want := range []string{"Same", "Same", "Some"} {
			wantMessage(t, server, []byte(want))
		}
	})
}

func TestReadKeepsAMessageThatDoesNotFit(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		client, server := n.join(n.listen(lu))
		check(t, client.TrySend(raknet.Message{Data: []byte("Seven b")}))
		buffer := make([]byte, 7)
		_, err := server.Read(buffer[:6])
		wantError(t, err, io.ErrShortBuffer)
		if size, err := server.Read(buffer); err != nil || string(buffer[:size]) != "Seven b" {
			t.Errorf("read %q, %v", buffer[:size], err)
		}
	})
}

func TestDeadlinesAndContexts(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		client, server := n.join(n.listen(lu))
		start := time.Now()
		check(t, client.SetReadDeadline(start.Add(time.Hour)))
		time.AfterFunc(time.Second, func() { _ = client.SetReadDeadline(start.Add(2 * time.Second)) })
		_, err := client.Read(nil)
		wantError(t, err, os.ErrDeadlineExceeded)
		wantElapsed(t, start, 2*time.Second, 2*time.Second)

		check(t, client.SetDeadline(time.Time{}))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = client.Receive(ctx)
		wantError(t, err, context.DeadlineExceeded)

		n.setLoss(everything)
		check(t, client.TrySend(raknet.Message{Data: message(1, 1<<20)}))
		check(t, client.SetWriteDeadline(time.Now().Add(time.Second)))
		_, err = client.Write(message(2, 10))
		wantError(t, err, os.ErrDeadlineExceeded)

		n.setLoss(nil)
		check(t, client.SetWriteDeadline(time.Time{}))
		wantError(t, client.Send(ctx, raknet.Message{Data: message(3, 10)}), context.DeadlineExceeded)
		_, err = client.Write(message(4, 10))
		check(t, err)
		wantMessage(t, server, message(1, 1<<20))
		wantMessage(t, server, message(4, 10))
	})
}

func TestCloseDeliversEverythingFirst(t *testing.T) {
	for _, closer := range []string{"client", "server"} {
		onLAN(t, func(t *testing.T, n *lan) {
			a, b := n.join(n.listen(lu))
			if closer == "server" {
				a, b = b, a
			}
			count := 0
			n.setLoss(func(datagram) bool { count++; return count == 1 })
			check(t, a.TrySend(raknet.Message{Data: message(1, 50_000), Channel: 7}))
			start := time.Now()
			check(t, a.Close())
			wantElapsed(t, start, 0, time.Second)
			wantMessage(t, b, message(1, 50_000))
			if _, err := b.Receive(t.Context()); err != io.EOF { //nolint:errorlint // readers compare with it
				t.Errorf("after the %s closed: %v", closer, err)
			}
			for _, c := range []*raknet.Conn{a, b} {
				wantError(t, c.TrySend(raknet.Message{Data: message(2, 10)}), net.ErrClosed)
				check(t, c.Close())
				_, err := c.Receive(t.Context())
				wantError(t, err, net.ErrClosed)
			}
		})
	}
}

func TestCloseEndsWaitingCallsAndReportsALoss(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		client, _ := n.join(n.listen(lu))
		n.setLoss(everything)
		check(t, client.TrySend(raknet.Message{Data: message(1, 1<<20)}))
		start, errs := time.Now(), make(chan error)
		go func() { _, err := client.Read(nil); errs <- err }()
		go func() { _, err := client.Write(message(2, 10)); errs <- err }()
		time.Sleep(time.Second)
		client.Disconnect()
		wantError(t, <-errs, net.ErrClosed)
		wantError(t, <-errs, net.ErrClosed)
		wantElapsed(t, start, time.Second, time.Second)
		wantError(t, client.Close(), raknet.ErrTimeout)
		wantElapsed(t, start, 6*time.Second, 6*time.Second)
	})
}

// RakNet bans an address that sends it large datagrams outside a connection.
func TestNothingIsResentToAPeerThatHasLeft(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		client, server := n.join(n.listen(lu))
		n.setLoss(func(d datagram) bool { return len(d.data) > 512 })
		check(t, server.TrySend(raknet.Message{Data: message(1, 50_000)}))
		check(t, client.Close())
		n.sentBy(serverAddr)
		time.Sleep(time.Minute)
		if len(n.sentBy(serverAddr)) != 0 {
			t.Error("the server went on sending")
		}
	})
}

func TestAnIdleConnectionPingsEveryFiveSeconds(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		client, server := n.join(n.listen(lu))
		time.Sleep(time.Minute)
		var pings, pongs int
		sent := n.sentBy(serverAddr)
		for _, m := range messagesIn(t, sent) {
			if m.Data[0] == 0x00 && m.Reliability == raknet.Reliable {
				pings++
			} else if m.Data[0] == 0x03 {
				pongs++
			}
		}
		if pings != 12 || pongs != 1+12 || len(sent) > 42 {
			t.Errorf("in a minute: %d pings and %d pongs in %d datagrams", pings, pongs, len(sent))
		}
		check(t, server.TrySend(raknet.Message{Data: message(1, 10)}))
		wantMessage(t, client, message(1, 10))
	})
}

func TestASilentPeerTimesOut(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		client, server := n.join(n.listen(lu))
		n.setLoss(everything)
		start := time.Now()
		check(t, server.TrySend(raknet.Message{Data: message(1, 10)}))
		_, err := server.Receive(t.Context())
		wantError(t, err, raknet.ErrTimeout)
		wantElapsed(t, start, 10*time.Second, 10*time.Second)
		_, err = client.Receive(t.Context())
		wantError(t, err, raknet.ErrTimeout)
		wantElapsed(t, start, 14*time.Second, 15*time.Second)
	})
}

func TestWhoHoldsTheMostGoesWhenAServerIsOutOfRoom(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		config := lu
		config.MaxHeld = 100_000
		l := n.listen(config)
		hoarder, fromHoarder := n.join(l)
		modest, fromModest := n.join(l)
		send := func(c *raknet.Conn, size int) {
			check(t, c.TrySend(raknet.Message{Data: message(1, size)}))
			time.Sleep(time.Second)
		}
		send(hoarder, 70_000)
		wantMessage(t, fromHoarder, message(1, 70_000))
		send(modest, 40_000) // What has been read no longer counts.
		wantMessage(t, fromModest, message(1, 40_000))

		send(hoarder, 70_000)
		send(modest, 40_000)
		wantMessage(t, fromModest, message(1, 40_000))
		_, err := fromHoarder.Receive(t.Context())
		wantError(t, err, raknet.ErrLimit)
	})
}

func TestASlowPeerHoldsUpNobody(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		l := n.listen(lu)
		slow, toSlow := n.join(l)
		quick, toQuick := n.join(l)
		taken := 0
		for i := range 300 {
			m := raknet.Message{Data: message(i, 10_000)}
			start := time.Now()
			if err := toSlow.TrySend(m); err == nil && taken == i {
				taken++
			} else if !errors.Is(err, raknet.ErrBacklog) {
				t.Fatalf("message %d: %v", i, err)
			}
			check(t, toQuick.TrySend(m))
			wantMessage(t, quick, m.Data)
			wantElapsed(t, start, 0, 4*lanDelay)
		}
		if taken < 190 || taken > 210 {
			t.Errorf("%d messages of 10 KB were taken, where two backlogs hold about 200", taken)
		}
		for i := range taken {
			wantMessage(t, slow, message(i, 10_000))
		}
	})
}

func TestBreakingALimitEndsThatConnectionAlone(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		l := n.listen(raknet.Config{Password: lu.Password, MaxMessage: 5000})
		greedy, fromGreedy := n.join(l)
		modest, fromModest := n.join(l)
		check(t, greedy.TrySend(raknet.Message{Data: message(1, 5001)}))
		_, err := fromGreedy.Receive(t.Context())
		wantError(t, err, raknet.ErrLimit)
		wantError(t, greedy.Close(), raknet.ErrTimeout)

		// Anyone can forge junk in its name, so that must not end a connection.
		for _, junk := range [][]byte{{0xff}, {0x13, 0}, slices.Repeat([]byte{0xff}, 700), framed(1<<30, unhex("13"))} {
			n.ask(modest.LocalAddr().(*net.UDPAddr).AddrPort(), junk)
		}
		check(t, modest.TrySend(raknet.Message{Data: message(2, 5000)}))
		wantMessage(t, fromModest, message(2, 5000))
	})
}

func TestListenerCloseTellsTheClients(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		l := n.listen(lu)
		client, server := n.join(l)
		notAccepted, err := n.dial(lu)
		check(t, err)
		check(t, server.TrySend(raknet.Message{Data: []byte("Shutting down")}))
		check(t, l.Close())
		wantMessage(t, client, []byte("Shutting down"))
		for _, c := range []*raknet.Conn{client, notAccepted} {
			_, err = c.Receive(t.Context())
			wantError(t, err, io.EOF)
		}
		_, err = l.Accept(t.Context())
		wantError(t, err, net.ErrClosed)
	})
}

func TestShutdownWaitsOnlyAsLongAsItsContext(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		l := n.listen(lu)
		_, server := n.join(l)
		n.setLoss(everything)
		check(t, server.TrySend(raknet.Message{Data: message(1, 10)}))
		start := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		wantError(t, l.Shutdown(ctx), context.DeadlineExceeded)
		wantElapsed(t, start, time.Second, time.Second)
	})
}

func TestACrowdFromOneAddressJoinsAtOnce(t *testing.T) {
	onLAN(t, func(t *testing.T, n *lan) {
		go serveEcho(n.listen(lu))
		const crowd = 1000
		errs := make(chan error)
		for i := range crowd {
			go func() {
				c, err := n.dial(lu)
				if err == nil {
					fmt.Fprint(c, "Seat ", i)
					_, err = c.Receive(t.Context())
				}
				errs <- err
			}()
		}
		for range crowd {
			if err := <-errs; err != nil {
				t.Error(err)
			}
		}
	})
}

func TestAnEchoOverRealSockets(t *testing.T) {
	address := loopbackEcho(t)
	for i := range 4 {
		t.Run("client", func(t *testing.T) {
			t.Parallel()
			c := dialLoopback(t, address)
			roundTrip(t, c, message(i, 300_000))
			for size := 1; size < 3000; size += 97 {
				roundTrip(t, c, message(size, size))
			}
			check(t, c.Close())
		})
	}
}
