//go:build unix

package rawsock

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"syscall"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// pair returns both ends of a TCP connection.
func pair(t *testing.T) (*Conn, *net.TCPConn) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	defer listener.Close()
	near, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	far, err := listener.AcceptTCP()
	check(t, err)
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return New(near), far
}

func TestMoreThanASocketHoldsArrivesWhole(t *testing.T) {
	near, far := pair(t)
	sent := make([]byte, 16<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	tried := near.TryWrite(sent)
	if tried == 0 || tried == len(sent) {
		t.Fatalf("a socket that nobody read took %d bytes", tried)
	}
	go func() {
		defer near.Close()
		if n, err := near.Write(sent[tried:]); n != len(sent)-tried || err != nil {
			t.Errorf("wrote %d bytes: %v", n, err)
		}
	}()
	got, err := io.ReadAll(New(far))
	if err != nil || !bytes.Equal(got, sent) {
		t.Errorf("read %d bytes of %d: %v", len(got), len(sent), err)
	}
}

func TestAReadEndsAsPackageNetsDoes(t *testing.T) {
	for want, end := range map[error]func(near *Conn, far *net.TCPConn) error{
		io.EOF:                 func(_ *Conn, far *net.TCPConn) error { return far.Close() },
		syscall.ECONNRESET:     func(_ *Conn, far *net.TCPConn) error { return errors.Join(far.SetLinger(0), far.Close()) },
		net.ErrClosed:          func(near *Conn, _ *net.TCPConn) error { return near.Close() },
		os.ErrDeadlineExceeded: func(near *Conn, _ *net.TCPConn) error { return near.SetReadDeadline(time.Now()) },
	} {
		near, far := pair(t)
		failed := make(chan error)
		go func() {
			_, err := near.Read(make([]byte, 1))
			failed <- err
		}()
		check(t, end(near, far))
		if err := <-failed; !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestAClosedSocketTakesNothing(t *testing.T) {
	near, _ := pair(t)
	near.TryWrite([]byte("first"))
	check(t, near.Close())
	if n, err := near.Write([]byte("later")); n != 0 || !errors.Is(err, net.ErrClosed) {
		t.Errorf("wrote %d bytes: %v", n, err)
	}
}

func TestAnEmptyDatagramIsNoEnd(t *testing.T) {
	far, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(t, err)
	defer far.Close()
	near, err := net.Dial("udp", far.LocalAddr().String())
	check(t, err)
	defer near.Close()
	for _, datagram := range []string{"", "next"} {
		_, err := far.WriteTo([]byte(datagram), near.LocalAddr())
		check(t, err)
	}
	b := make([]byte, 10)
	if n, err := New(near).Read(b); string(b[:n]) != "next" || err != nil {
		t.Errorf("read %q: %v", b[:n], err)
	}
}

func TestCallsAllocateNothing(t *testing.T) {
	near, far := pair(t)
	other, b := New(far), make([]byte, 1)
	allocations := testing.AllocsPerRun(100, func() {
		_, err := near.Write(b)
		check(t, err)
		_, err = other.Read(b)
		check(t, err)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
