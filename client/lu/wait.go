package lu

import (
	"context"

	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// Expect runs action, and returns the first M that c receives from then on. Since
// it listens first, it cannot miss a quick answer.
func Expect[M wire.Message](ctx context.Context, c *Client, action func() error) (M, error) {
	return session.Expect[M](ctx, c.session, action)
}

// Until returns once the condition holds. It tests that now, and again after messages
// have been taken in and shown to the callbacks. The condition may use the Client.
func (c *Client) Until(ctx context.Context, condition func() bool) error {
	return c.session.Until(ctx, condition)
}

// Sync returns once the server has handled all that the player has sent, and its answers have
// been taken in. The game has no message for that, so it asks the chat filter about a word.
func (c *Client) Sync(ctx context.Context) error {
	_, err := askInZone[*lu.ChatModerationString](ctx, c, &lu.StringCheck{Text: "hello"})
	return err
}

// ask sends a request, and returns its answer.
func ask[M wire.Message](ctx context.Context, c *Client, request wire.Message) (M, error) {
	m, err := c.request(ctx, request, session.Is[M])
	answer, _ := m.(M)
	return answer, err
}

func askInZone[M wire.Message](ctx context.Context, c *Client, request wire.Message) (none M, _ error) {
	if !c.playing() {
		return none, errNotPlaying
	}
	return ask[M](ctx, c, request)
}

func (c *Client) request(ctx context.Context, request wire.Message, answers func(wire.Message) bool) (wire.Message, error) {
	if err := c.asking.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.asking.Release(1)
	return c.session.Await(ctx, func() error { return c.Send(request) }, answers)
}
