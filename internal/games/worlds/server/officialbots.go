package server

import (
	"errors"
	"time"

	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// Bots that were written for the official servers cannot work without a room port. This
// file recognizes the two ways in which they fail, so that the log can name the remedy.

const roomPortAdvice = "a bot that was written for the official servers needs --worlds-room-port"

var errNeedsRedirect = errors.New("it ends its room request as Tourbot does, which takes any answer for a redirect; " +
	roomPortAdvice)

// decode is [worlds.Decode], which passes over spare bytes as the official servers did.
// But a spare NUL after a room's name gives Tourbot away. Answered without a redirect, it
// would dial whatever address it read from past the end of the answer.
func (c *connection) decode(frame []byte, context wire.Context) (wire.Message, error) {
	m, err := worlds.Decode(frame, context)
	request, asksForRoom := m.(*worlds.RoomIDRq)
	// A name never ends in a zero byte, since modified UTF-8 has none.
	if asksForRoom && !c.roomPort.IsValid() && request.RoomName != "" && frame[len(frame)-1] == 0 {
		return nil, errNeedsRedirect
	}
	return m, err
}

// stallTime is far longer than WorldsPlayer takes from setting its avatar to its next request.
const stallTime = 3 * time.Second

// A stallWatch notices a client that sets its avatar after the login and then does nothing.
// That is munch, which waits there for the greeting that it has been sent already.
type stallWatch struct {
	requests int
	timer    *time.Timer // set between the first request and the second
}

func (c *connection) watchForStall(m wire.Message) {
	c.stall.requests++
	if c.stall.timer != nil {
		c.stall.timer.Stop()
		c.stall.timer = nil
	}
	if _, setsAvatar := m.(*worlds.PropSet); setsAvatar && c.stall.requests == 1 && c.server.roomPort == nil {
		c.stall.timer = time.AfterFunc(stallTime, c.reportStall)
	}
}

func (c *connection) reportStall() {
	c.Log.Warn("a client set its avatar and asked for no room; "+roomPortAdvice, "user", c.name)
}

// endStallWatch reports a client that gave up waiting before the watch had noticed it.
func (c *connection) endStallWatch() {
	if c.stall.timer != nil && c.stall.timer.Stop() && !errors.Is(c.closeReason(), errLoggedOut) {
		c.reportStall()
	}
}
