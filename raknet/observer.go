package raknet

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/raknet/internal/reliable"
	"github.com/retrowire/retrowire/wire"
)

// An Observer reads a connection between two others, as each of them would. It has
// no socket and no clock, and sends nothing.
//
// The zero Observer is ready for use. It is not safe for concurrent use.
type Observer struct {
	// MaxMessage is the size of the largest message. The default is 16 MiB.
	MaxMessage int
	// Late says that the start of the connection was missed. The first ordered
	// message that is seen is then taken to be due.
	Late bool

	fromClient, fromServer reliable.Receiver
	challenged, encrypted  bool
}

// Feed takes the payload of one UDP datagram that from has sent, and returns the
// messages that it completes or releases, RakNet's own among them. An offline
// message is [Unreliable].
//
// Messages may come together with an error, and feeding may go on. The error is
// [ErrEncrypted], wraps [ErrLimit], or is a [*wire.Error] about this datagram.
func (o *Observer) Feed(from wire.Side, datagram []byte) ([]Message, error) {
	if len(datagram) > 0 && raknetwire.IsOffline(datagram) {
		return []Message{{Data: slices.Clone(datagram), Bits: len(datagram) * 8, Reliability: Unreliable}}, nil
	}
	if o.encrypted {
		return nil, ErrEncrypted
	}
	var d raknetwire.Reader
	if err := d.Open(datagram); err != nil {
		return nil, err
	}
	receiver := o.receiver(from)
	receiver.MaxMessage = cmp.Or(o.MaxMessage, wire.MaxFrame)
	var messages []Message
	deliver := func(m reliable.Message) {
		messages = append(messages, received(m))
		o.watchHandshake(from, m.Payload.Data)
	}
	for f := new(raknetwire.Frame); d.Next(f); {
		if o.Late {
			receiver.Join(f)
		}
		if err := receiver.Add(f, deliver); err != nil {
			return messages, fmt.Errorf("frame %d: %w", f.Number, err)
		}
	}
	return messages, d.Err()
}

// Held returns about how many bytes wait for a missing part or an earlier
// message. If that is not 0 at the end of a capture, the capture has a gap.
func (o *Observer) Held() int { return o.fromClient.Held() + o.fromServer.Held() }

// Waiting returns how many whole messages from one side wait for an earlier one.
func (o *Observer) Waiting(from wire.Side) int { return o.receiver(from).Early() }

// Skip gives up on the messages that a capture has missed. It returns those that
// waited for them, and how many are missing.
func (o *Observer) Skip(from wire.Side) (messages []Message, missing int) {
	missing = o.receiver(from).SkipMissing(func(m reliable.Message) { messages = append(messages, received(m)) })
	return messages, missing
}

func (o *Observer) receiver(from wire.Side) *reliable.Receiver {
	if from == wire.Client {
		return &o.fromClient
	}
	return &o.fromServer
}

func (o *Observer) watchHandshake(from wire.Side, message []byte) {
	if !raknetwire.IsOwn(message[0]) {
		return
	}
	switch m, _ := raknetwire.Decode(message, wire.Context{From: from}); m.(type) {
	case *raknetwire.SecuredConnectionResponse:
		o.challenged = true
	case *raknetwire.ConnectionRequestAccepted:
		o.encrypted = o.challenged
	}
}
