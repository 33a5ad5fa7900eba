package wire

import "bytes"

// maxDatagram is the most bytes that the length in a UDP header leaves room for.
const maxDatagram = 1<<16 - 1

// A DatagramStream is the [Stream] of a protocol in which each datagram is one message. The
// zero DatagramStream is ready.
type DatagramStream struct {
	// Version selects the layouts. It may be changed between messages.
	Version Version

	session                Session
	fromClient, fromServer [][]byte
}

func (s *DatagramStream) queue(from Side) *[][]byte {
	if from == Client {
		return &s.fromClient
	}
	return &s.fromServer
}

// Feed implements [Stream]. An empty datagram is no message.
func (s *DatagramStream) Feed(from Side, datagram []byte) {
	if queue := s.queue(from); len(datagram) > 0 {
		*queue = append(*queue, bytes.Clone(datagram))
	}
}

// Next implements [Stream].
func (s *DatagramStream) Next(from Side) ([]byte, error) {
	queue := s.queue(from)
	if len(*queue) == 0 {
		return nil, nil
	}
	message := (*queue)[0]
	(*queue)[0], *queue = nil, (*queue)[1:]
	return message, nil
}

// Wrap implements [Stream].
func (s *DatagramStream) Wrap(b []byte, _ Side, message []byte) ([]byte, error) {
	return append(b, message...), nil
}

// Context implements [Stream].
func (s *DatagramStream) Context(from Side) Context {
	return Context{From: from, Version: s.Version, Session: &s.session}
}
