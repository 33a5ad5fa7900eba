package worlds

import (
	"context"

	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// Expect runs action, and returns the first M that c receives from then on, be it a frame
// or an entry of a combined one. Since it listens first, it cannot miss a quick answer.
func Expect[M wire.Message](ctx context.Context, c *Client, action func() error) (M, error) {
	m, err := c.await(ctx, action, session.Is[M])
	found, _ := m.(M)
	return found, err
}

// Until returns once the condition holds. It tests that now, and again after messages
// have been taken in and shown to the callbacks. The condition may use the Client.
func (c *Client) Until(ctx context.Context, condition func() bool) error {
	return c.session.Until(ctx, condition)
}

// await is [session.Session.Await], but looks into combined frames too.
func (c *Client) await(ctx context.Context, action func() error, wants func(wire.Message) bool) (wire.Message, error) {
	frame, err := c.session.Await(ctx, action, func(m wire.Message) bool { return search(m, wants) != nil })
	if err != nil {
		return nil, err
	}
	return search(frame, wants), nil
}

// search returns the frame or the first of its entries that is wanted, or nil.
func search(frame wire.Message, wants func(wire.Message) bool) wire.Message {
	if wants(frame) {
		return frame
	}
	if combined, ok := frame.(*worlds.Combined); ok {
		for _, entry := range combined.Entries {
			if wants(entry) {
				return entry
			}
		}
	}
	return nil
}
