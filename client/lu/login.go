package lu

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"

	"golang.org/x/sync/semaphore"

	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

// Dial logs in at address, goes on to the world that the server names, and returns
// once it has the list of characters. The context bounds the logging in alone.
func Dial(ctx context.Context, address string, config Config) (*Client, error) {
	if config.Dialer == nil {
		config.Dialer = new(net.Dialer)
	}
	c := &Client{config: config, asking: semaphore.NewWeighted(1)}
	c.session = session.New(func() { c.link().hangUp() })
	if config.ReuseUpdates {
		c.session.Retain = copyUpdate
	}

	detach := context.AfterFunc(ctx, func() { c.session.End(context.Cause(ctx)) })
	err := c.logIn(address)
	if !detach() {
		err = context.Cause(ctx)
	}
	if err == nil {
		go c.run()
		return c, nil
	}
	c.session.End(err)
	c.session.Finish() // A callback may have kept the client.
	return nil, fmt.Errorf("log in to LEGO Universe at %s: %w", address, err)
}

func copyUpdate(m wire.Message) wire.Message {
	if update, ok := m.(*lu.ReplicaSerialization); ok {
		return new(*update)
	}
	return m
}

func (c *Client) logIn(address string) error {
	login := lu.NewLoginRequest()
	login.Username, login.Password = c.config.Account, c.config.Password
	if _, err := login.Append(nil, wire.Context{}); err != nil { // Its text may quote the password.
		return errors.New("the account must be at most 32 characters and the password at most 40, with no NUL")
	}
	if err := c.connect(address, lu.ServiceIDAuth, login); err != nil {
		return err
	}
	answer, err := receiveUntil[*lu.LoginResponse](c)
	if err != nil {
		return err
	}
	if answer.Result != lu.LoginResultSuccess {
		return &RefusedError{Reason: answer.Result, Text: answer.ErrorText}
	}

	c.key = answer.SessionKey
	if err := c.joinWorld(answer.WorldHost, answer.WorldPort); err != nil {
		return err
	}
	if err := c.Send(new(lu.CharacterListRequest)); err != nil {
		return err
	}
	_, err = receiveUntil[*lu.CharacterListResponse](c)
	return err
}

func (c *Client) joinWorld(host string, port uint16) error {
	address := net.JoinHostPort(host, strconv.Itoa(int(port)))
	validation := &lu.ClientValidation{Username: c.config.Account, SessionKey: c.key}
	if err := c.connect(address, lu.ServiceIDWorld, validation); err != nil {
		return fmt.Errorf("sent on to the world at %s: %w", address, err)
	}
	return nil
}

// connect shakes hands with a server and sends it the opening message. Only then
// does the new link replace the last, so that no other Send can come first.
func (c *Client) connect(address string, service lu.ServiceID, opening wire.Message) error {
	ctx := c.session.Context()
	udp, err := c.config.Dialer.DialContext(ctx, "udp4", address)
	if err != nil {
		return err
	}
	socket, err := raknet.Connect(ctx, udp, raknet.Config{Password: lu.Password})
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, socket.Disconnect)
	next := link{socket: socket, messages: lu.NewConn(socket, wire.Client)}
	if c.config.ReuseUpdates {
		next.messages.ReuseUpdates()
	}
	answer, err := next.shakeHands()
	if err == nil && answer.Sender != service {
		err = fmt.Errorf("that is the port of the service %v, not of %v", answer.Sender, service)
	} else if err == nil {
		err = next.send(opening)
	}
	if err != nil {
		next.hangUp()
		return err
	}

	c.shared.Lock()
	next.earlier = c.shared.link.retire()
	c.shared.link = next
	c.shared.Unlock()
	return c.handle(answer)
}

func (l link) shakeHands() (*lu.Handshake, error) {
	hello := lu.NewHandshake()
	hello.Sender = lu.ServiceIDClient
	if err := l.send(hello); err != nil {
		return nil, err
	}
	for {
		m, err := session.Read(l.messages)
		if err != nil {
			return nil, err
		}
		switch m := m.(type) {
		case *lu.Handshake:
			return m, nil
		case *lu.DisconnectNotify:
			return nil, &DisconnectedError{m.Reason}
		}
	}
}

// receiveUntil does the reader's work until a message is an M.
func receiveUntil[M wire.Message](c *Client) (none M, _ error) {
	for {
		m, err := c.receive()
		if err != nil {
			return none, err
		}
		if m, ok := m.(M); ok {
			return m, nil
		}
	}
}
