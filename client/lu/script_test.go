package lu_test

import (
	"context"
	"net"
	"testing"
	"time"

	player "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/raknet"
	"github.com/retrowire/retrowire/wire"
)

// A script is a server that a test plays line by line, with other servers' bytes.
// It is also the client's Dialer, and stands in for every address.
type script struct {
	*testing.T
	ctx      context.Context
	listener *raknet.Listener
	vectors  []vectors.Vector
	dialed   chan string
	socket   *raknet.Conn
	conn     *lu.Conn
}

func newScript(t *testing.T) *script {
	ctx, cancel := context.WithTimeout(t.Context(), testutil.Timeout)
	t.Cleanup(cancel)
	s := &script{T: t, ctx: ctx, vectors: vectors.Lines[vectors.Vector](t, "vectors/lu-session.jsonl"), dialed: make(chan string, 1)}
	var err error
	s.listener, err = raknet.Listen(ctx, "127.0.0.1:0", raknet.Config{Password: lu.Password})
	s.must(err)
	t.Cleanup(func() { s.listener.Close() })
	return s
}

func (s *script) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	s.dialed <- address
	return new(net.Dialer).DialContext(ctx, network, s.listener.Addr().String())
}

func (s *script) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// recorded returns the server's nth vector of that name.
func (s *script) recorded(name string, n int) wire.Message {
	for _, v := range s.vectors {
		if v.From == "server" && v.Message == name {
			n--
			if n < 0 {
				return &wire.Unknown{Data: v.Hex}
			}
		}
	}
	s.Fatalf("too few vectors of %s", name)
	return nil
}

func (s *script) send(messages ...wire.Message) {
	s.Helper()
	for _, m := range messages {
		s.must(s.conn.WriteMessage(m))
	}
}

// hear returns the client's next message, which must be an M.
func hear[M wire.Message](s *script) M {
	s.Helper()
	m, err := s.conn.ReadMessage()
	s.must(err)
	got, ok := m.(M)
	if !ok {
		s.Fatalf("the client sent %T, want %T", m, got)
	}
	return got
}

const authHandshake, worldHandshake = 0, 1

func (s *script) accept(address string, handshake int) {
	s.Helper()
	var err error
	s.socket, err = s.listener.Accept(s.ctx)
	s.must(err)
	equal(s, "address dialed", <-s.dialed, address)
	s.must(s.socket.SetDeadline(time.Now().Add(testutil.Timeout)))
	s.conn = lu.NewConn(s.socket, wire.Server)
	hello := hear[*lu.Handshake](s)
	equal(s, "handshake", *hello, lu.Handshake{NetworkVersion: 171022, Sender: lu.ServiceIDClient})
	s.send(s.recorded("Handshake", handshake))
}

func (s *script) acceptInWorld(address string) {
	s.Helper()
	s.accept(address, worldHandshake)
	equal(s, "validation", *hear[*lu.ClientValidation](s),
		lu.ClientValidation{Username: "ada", SessionKey: "39ed94b06f8d816cd144e2cd391966df"})
}

// start runs one of the client's calls while the test plays the server. The
// function returned waits for its outcome.
func start(call func() error) (outcome func() error) {
	done := make(chan error, 1)
	go func() { done <- call() }()
	return func() error { return <-done }
}

func (s *script) dial(config player.Config, c **player.Client) (outcome func() error) {
	config.Account, config.Password, config.Dialer = "ada", "secret", s
	return start(func() (err error) {
		*c, err = player.Dial(s.ctx, "auth.test:1001", config)
		return err
	})
}

// logIn returns a client whose account has AdaBrick and SwiftMossyOtter.
func (s *script) logIn(config player.Config) (c *player.Client) {
	s.Helper()
	outcome := s.dial(config, &c)
	s.accept("auth.test:1001", authHandshake)
	equal(s, "password", hear[*lu.LoginRequest](s).Password, "secret")
	s.send(s.recorded("LoginResponse", 0))
	s.acceptInWorld("192.0.2.10:2005")
	hear[*lu.CharacterListRequest](s)
	s.send(s.recorded("CharacterListResponse", 1))
	s.must(outcome())
	s.Cleanup(func() { c.Close() })
	return c
}

const ada, otter lu.ObjectID = 1152921504606853977, 1152921504606854076

// play takes AdaBrick, by way of a transfer, into a zone where SwiftMossyOtter is.
func (s *script) play(config player.Config) *player.Client {
	s.Helper()
	c := s.logIn(config)
	outcome := start(func() error { return c.Play(s.ctx, "adabrick") })
	equal(s, "character", hear[*lu.CharacterLoginRequest](s).CharacterID, ada)
	s.transfer(3)
	s.must(outcome())
	return c
}

func (s *script) transfer(objects int) {
	s.Helper()
	s.send(s.recorded("TransferToWorld", 0))
	s.acceptInWorld("192.0.2.10:3003")
	s.send(s.recorded("LoadStaticZone", 0))
	equal(s, "zone loaded", hear[*lu.LevelLoadComplete](s).Zone, lu.Zone{Map: 1000, Instance: 1})
	s.send(s.recorded("CreateCharacter", 0))
	for i := range objects {
		s.send(s.recorded("ReplicaConstruction", i))
	}
	s.send(&lu.ServerDoneLoadingAllObjects{Subject: ada})
	equal(s, "PlayerLoaded", *hear[*lu.PlayerLoaded](s), lu.PlayerLoaded{Subject: ada, PlayerID: ada})
	s.send(&lu.PlayerReady{Subject: ada})
}

// tell returns once the client has taken the messages in.
func (s *script) tell(c *player.Client, messages ...wire.Message) {
	s.Helper()
	_, err := player.Expect[*lu.MinimumChatModeResponse](s.ctx, c, func() error {
		s.send(append(messages, new(lu.MinimumChatModeResponse))...)
		return nil
	})
	s.must(err)
}

func equal[T comparable](s *script, what string, got, want T) {
	s.Helper()
	if got != want {
		s.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
