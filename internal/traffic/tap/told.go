package tap

import "github.com/retrowire/retrowire/wire"

// The bytes on the client's socket do not show what a proxy has dropped or changed. Such a proxy
// tells the watchers of each message itself, and its bytes are then only for recordings.

// A Message is a message of package traffic, which this one may not import. Nobody changes it
// once it is told.
type Message interface{ Size() int }

// Tell shows the watchers a message.
func (t *Tap) Tell(flow Flow, m Message) {
	if watchers := t.watching(); len(watchers) > 0 {
		show(watchers, Event{Flow: flow, Message: m}, nil)
	}
}

// TellDatagrams marks every datagram from now on as one whose messages are told.
func (t *Tap) TellDatagrams() { t.datagramsTold.Store(true) }

// Show is for bytes that are read from or written to the underlying Conn. If told is set,
// their messages are told.
func (c *Conn) Show(from wire.Side, data []byte, told bool) { c.stream.pass(from, data, told) }
