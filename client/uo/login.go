package uo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"strings"

	"golang.org/x/sync/semaphore"

	"github.com/retrowire/retrowire/client/internal/session"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

var (
	defaultVersion = wire.NewVersion(7, 0, 95, 0)
	oldestVersion  = wire.NewVersion(2, 0, 4, 0)
	// firstSeedPacket is the first version whose seed tells the version too.
	firstSeedPacket = wire.NewVersion(6, 0, 4, 0)
	// firstNumberedPatch is the first version whose fourth part is no letter.
	firstNumberedPatch = wire.NewVersion(5, 0, 7, 0)
)

// Dial logs in at address, follows the relay to the shard, and returns once it
// has the list of characters. The context bounds the logging in alone.
func Dial(ctx context.Context, address string, config Config) (*Client, error) {
	config.Version = cmp.Or(config.Version, defaultVersion)
	if config.Dialer == nil {
		config.Dialer = new(net.Dialer)
	}
	c := &Client{
		config:   config,
		choosing: semaphore.NewWeighted(1),
		pushes:   make(chan uo.Direction, maxPushes),
	}
	c.session = session.New(c.hangUp)
	c.steps, c.actions = newPacer(c.session), newPacer(c.session)
	c.shared.view = newView()

	detach := context.AfterFunc(ctx, func() { c.session.End(context.Cause(ctx)) })
	err := c.logIn(ctx, address)
	if !detach() {
		err = context.Cause(ctx)
	}
	if err != nil {
		c.session.End(err)
		c.session.Finish() // A callback may have kept the client.
		return nil, fmt.Errorf("log in to Ultima Online at %s: %w", address, err)
	}
	go c.run()
	return c, nil
}

func (c *Client) logIn(ctx context.Context, address string) error {
	relay, err := c.askForRelay(ctx, address)
	if err != nil {
		return err
	}
	_ = c.link().socket.Close()
	if !relay.Address.IsUnspecified() {
		address = netip.AddrPortFrom(relay.Address, relay.Port).String()
	}

	opening := []wire.Message{&uo.GameLogin{Key: relay.Key, Account: c.config.Account, Password: c.config.Password}}
	if relay.Key>>24 == 0xef {
		// RunUO issues such keys, and would take this one, sent bare, for a seed packet.
		opening = []wire.Message{c.seed(relay.Key), opening[0]}
	}
	err = c.connect(ctx, address, opening)
	if err == nil {
		_, err = receiveUntil[*uo.CharacterList](c)
	}
	if err != nil {
		return fmt.Errorf("relayed to %s: %w", address, err)
	}
	return nil
}

func (c *Client) askForRelay(ctx context.Context, address string) (*uo.PlayServerAck, error) {
	if c.config.Version < oldestVersion {
		return nil, fmt.Errorf("version %v is not supported: the oldest is %v", c.config.Version, oldestVersion)
	}
	login := uo.NewAccountLogin()
	login.Account, login.Password = c.config.Account, c.config.Password
	if _, err := login.Append(nil, wire.Context{}); err != nil { // Its text may quote the password.
		return nil, errors.New("the account and the password must each be at most 30 characters of Latin-1")
	}
	opening := []wire.Message{login}
	if c.config.Version >= firstSeedPacket {
		opening = []wire.Message{c.seed(rand.Uint32() | 1), login} // Servers refuse zero.
	}
	if err := c.connect(ctx, address, opening); err != nil {
		return nil, err
	}
	list, err := receiveUntil[*uo.AccountLoginAck](c)
	if err != nil {
		return nil, err
	}
	shard, err := findShard(list.Shards, c.config.Shard)
	if err != nil {
		return nil, err
	}
	if err := c.Send(&uo.PlayServer{Index: shard.Index}); err != nil {
		return nil, err
	}
	return receiveUntil[*uo.PlayServerAck](c)
}

func findShard(shards []uo.Shard, name string) (uo.Shard, error) {
	var names []string
	for _, shard := range shards {
		if name == "" || strings.EqualFold(shard.Name, name) {
			return shard, nil
		}
		names = append(names, shard.Name)
	}
	if len(shards) == 0 {
		return uo.Shard{}, errors.New("the server lists no shard")
	}
	return uo.Shard{}, fmt.Errorf("there is no shard %q; the server lists %q", name, names)
}

// connect opens the next connection, and sends its first messages.
func (c *Client) connect(ctx context.Context, address string, opening []wire.Message) error {
	socket, err := c.config.Dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	stream := uo.NewStream(uo.StreamConfig{Version: c.config.Version, Encrypt: c.config.Encrypt})
	c.shared.Lock()
	c.shared.link = link{socket, stream.Conn(socket, wire.Client)}
	c.shared.Unlock()
	if err := c.session.Err(); err != nil { // It ended while dialling, and closed only the link before this one.
		return err
	}
	for _, m := range opening {
		if err := c.Send(m); err != nil {
			return err
		}
	}
	return nil
}

// receiveUntil receives messages until one is an M, or a refusal.
func receiveUntil[M wire.Message](c *Client) (none M, _ error) {
	for {
		m, err := c.receive()
		if err != nil {
			return none, err
		} else if err := refusal(m); err != nil {
			return none, err
		} else if m, ok := m.(M); ok {
			return m, nil
		}
	}
}

// refusal returns a [*RefusedError] if m is one, or else nil.
func refusal(m wire.Message) error {
	switch m := m.(type) {
	case *uo.AccountLoginRejected:
		return &RefusedError{m.Reason}
	case *uo.CharacterDeleteResult:
		return &RefusedError{m.Reason}
	case *uo.PopupMessage:
		if m.Message != uo.PopupIdleWarning {
			return &RefusedError{m.Message}
		}
	}
	return nil
}

func (c *Client) seed(seed uint32) *uo.LoginServerSeed {
	m := &uo.LoginServerSeed{Seed: seed}
	m.Major, m.Minor, m.Revision, m.Patch = parts(c.config.Version)
	return m
}

// versionReport spells the version as the client of that version does.
func (c *Client) versionReport() *uo.ClientVersion {
	major, minor, revision, patch := parts(c.config.Version)
	text := fmt.Sprintf("%d.%d.%d", major, minor, revision)
	if c.config.Version >= firstNumberedPatch || patch > 26 {
		text += fmt.Sprintf(".%d", patch)
	} else if patch > 0 {
		text += string(rune('a' + patch - 1))
	}
	return &uo.ClientVersion{Version: text}
}

func parts(v wire.Version) (major, minor, revision, patch uint32) {
	return uint32(v >> 48), uint32(uint16(v >> 32)), uint32(uint16(v >> 16)), uint32(uint16(v))
}
