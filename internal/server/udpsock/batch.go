package udpsock

import (
	"net"
	"runtime"
	"sync"

	"golang.org/x/net/ipv4"
)

// A Datagram is one of a batch.
type Datagram struct {
	Data []byte
	Path Path
}

// BatchSize returns how many datagrams are worth passing at once. Only Linux has system calls
// that take more than one.
func BatchSize() int {
	if runtime.GOOS == "linux" {
		return 16
	}
	return 1
}

// batches is what a Socket keeps between calls, so that those allocate little.
type batches struct {
	conn     *ipv4.PacketConn // Its batch calls serve IPv6 as well.
	received []ipv4.Message

	sending   sync.Mutex
	sent      []ipv4.Message
	addresses []net.UDPAddr
}

// grow makes sure of n messages, each with a place for one buffer.
func grow(messages []ipv4.Message, n int) []ipv4.Message {
	for len(messages) < n {
		messages = append(messages, ipv4.Message{Buffers: make([][]byte, 1)})
	}
	return messages
}

// ReceiveBatch waits for a datagram, and returns how many it has read. Each fills its Data up
// to the capacity, and a longer one is cut short.
func (s *Socket) ReceiveBatch(batch []Datagram) (int, error) {
	if len(batch) == 1 {
		d := &batch[0]
		n, path, err := s.Receive(d.Data[:cap(d.Data)])
		if err != nil {
			return 0, err
		}
		d.Data, d.Path = d.Data[:n], path
		return 1, nil
	}
	s.batches.received = grow(s.batches.received, len(batch))
	messages := s.batches.received[:len(batch)]
	for i, d := range batch {
		messages[i].Buffers[0] = d.Data[:cap(d.Data)]
		if s.control != nil && messages[i].OOB == nil {
			messages[i].OOB = make([]byte, len(s.control))
		}
	}
	n, err := s.batches.conn.ReadBatch(messages, 0)
	if err != nil {
		return 0, err
	}
	for i, m := range messages[:n] {
		batch[i] = Datagram{m.Buffers[0][:m.N], Path{Remote: unmap(m.Addr.(*net.UDPAddr).AddrPort())}}
		if s.control != nil {
			batch[i].Path.source = s.sourceOf(m.OOB[:m.NN])
		}
	}
	return n, nil
}

// SendBatch writes datagrams in their order. One that fails is lost, and the rest still go.
func (s *Socket) SendBatch(batch []Datagram) {
	for len(batch) > 0 {
		sent := s.sendTogether(batch)
		if sent == 0 {
			_ = s.Send(batch[0].Data, batch[0].Path) // It has a second way to try.
			sent = 1
		}
		batch = batch[sent:]
	}
}

// sendTogether returns how many datagrams one system call has taken.
func (s *Socket) sendTogether(batch []Datagram) int {
	if len(batch) == 1 {
		return 0
	}
	b := &s.batches
	b.sending.Lock()
	defer b.sending.Unlock()
	b.sent = grow(b.sent, len(batch))
	b.addresses = append(b.addresses, make([]net.UDPAddr, len(b.sent)-len(b.addresses))...)
	for i, d := range batch {
		m, to, remote := &b.sent[i], &b.addresses[i], d.Path.Remote
		ip := remote.Addr().As16()
		*to = net.UDPAddr{IP: append(to.IP[:0], ip[:]...), Port: int(remote.Port()), Zone: remote.Addr().Zone()}
		m.Buffers[0], m.Addr, m.OOB = d.Data, to, nil
		if d.Path.source != nil {
			m.OOB = d.Path.source.control
		}
	}
	n, _ := b.conn.WriteBatch(b.sent[:len(batch)], 0)
	return max(n, 0)
}
