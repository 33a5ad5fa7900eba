package raknet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/raknetwire"
	"github.com/retrowire/retrowire/raknet/internal/reliable"
	"github.com/retrowire/retrowire/wire"
)

// A Message is what a connection carries. One that sets only Data is reliable
// and ordered on channel 0, like all of LEGO Universe's.
type Message struct {
	// Data starts with the message's id, and fills each byte from the top bit.
	Data []byte
	// Bits is the length in bits. To send all of Data, leave it 0.
	Bits        int
	Reliability Reliability
	// Channel is 0 to 31. Each has an order and a sequence of its own.
	Channel uint8
}

// IsTransport reports whether the message is one of RakNet's own, such as a
// ping: those have the ids below 0x19. Only an [Observer] hands them out.
func (m Message) IsTransport() bool { return len(m.Data) > 0 && raknetwire.IsOwn(m.Data[0]) }

// Reliability says what is promised about a message's arrival. The values are
// not those on the wire: the zero value is the safe one.
type Reliability uint8

// The reliabilities. No message is delivered twice.
const (
	ReliableOrdered     Reliability = iota // arrives, after all earlier ordered ones of its channel
	Reliable                               // arrives, in any order
	ReliableSequenced                      // arrives, unless a later sequenced one of its channel is first
	Unreliable                             // may be lost
	UnreliableSequenced                    // may be lost, and never follows a later sequenced one of its channel
)

var wireReliabilities = []raknetwire.Reliability{
	ReliableOrdered:     raknetwire.ReliabilityReliableOrdered,
	Reliable:            raknetwire.ReliabilityReliable,
	ReliableSequenced:   raknetwire.ReliabilityReliableSequenced,
	Unreliable:          raknetwire.ReliabilityUnreliable,
	UnreliableSequenced: raknetwire.ReliabilityUnreliableSequenced,
}

// String returns a name such as "reliable_ordered".
func (r Reliability) String() string {
	if int(r) >= len(wireReliabilities) {
		return fmt.Sprintf("Reliability(%d)", uint8(r))
	}
	return wireReliabilities[r].String()
}

func received(m reliable.Message) Message {
	return Message{m.Payload.Data, m.Payload.Len, Reliability(slices.Index(wireReliabilities, m.Reliability)), m.Channel}
}

func copied(m Message) Message {
	m.Data = slices.Clone(m.Data)
	return m
}

func (m Message) bits() int { return cmp.Or(m.Bits, len(m.Data)*8) }

func (m Message) check(maxMessage int) error {
	switch bits := m.bits(); {
	case bits < 0 || bits > len(m.Data)*8:
		return fmt.Errorf("raknet: %d bytes cannot hold %d bits", len(m.Data), bits)
	case bits < 8:
		return errors.New("raknet: a message needs at least its id byte")
	case (bits+7)/8 > maxMessage:
		return fmt.Errorf("raknet: a message of %d bytes is over the limit of %d", (bits+7)/8, maxMessage)
	case m.IsTransport(): // Two of these ids would even hang RakNet.
		return fmt.Errorf("raknet: the id 0x%02x is RakNet's own; a message's first byte must be 0x19 or more", m.Data[0])
	case int(m.Reliability) >= len(wireReliabilities):
		return fmt.Errorf("raknet: there is no %v", m.Reliability)
	case m.Channel >= raknetwire.Channels:
		return fmt.Errorf("raknet: there is no channel %d; the last is %d", m.Channel, raknetwire.Channels-1)
	}
	return nil
}

// outgoing returns a message that has been checked as the link takes it.
func (m Message) outgoing() reliable.Message {
	bits := m.bits()
	payload := wire.Bits{Data: m.Data[:(bits+7)/8], Len: bits}
	return reliable.Message{Payload: payload, Reliability: wireReliabilities[m.Reliability], Channel: m.Channel}
}
