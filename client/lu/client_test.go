package lu_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	player "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func (s *script) fails(err error, want string) {
	s.Helper()
	if err == nil || !strings.HasSuffix(err.Error(), want) {
		s.Errorf("got error %v, want one that ends in %q", err, want)
	}
}

func TestLoginIsRefused(t *testing.T) {
	for n, want := range map[int]string{1: `refused: "Closed for repairs."`, 2: "refused: wrong_name_or_password"} {
		s := newScript(t)
		outcome := s.dial(player.Config{}, new(*player.Client))
		s.accept("auth.test:1001", authHandshake)
		hear[*lu.LoginRequest](s)
		s.send(s.recorded("LoginResponse", n))
		s.fails(outcome(), want)
	}
}

func TestPasswordGoesToNoWorld(t *testing.T) {
	s := newScript(t)
	outcome := s.dial(player.Config{}, new(*player.Client))
	s.accept("auth.test:1001", worldHandshake)
	s.fails(outcome(), "that is the port of the service world, not of auth")
	_, err := s.conn.ReadMessage()
	equal(s, "the next read", err, io.EOF)
}

func TestLongPasswordIsNotQuoted(t *testing.T) {
	s := newScript(t)
	_, err := player.Dial(s.ctx, "auth.test:1001", player.Config{Password: strings.Repeat("x", 41), Dialer: s})
	s.fails(err, "the password at most 40, with no NUL")
}

func TestDialEndsWithItsContext(t *testing.T) {
	s := newScript(t)
	var cancel context.CancelFunc
	s.ctx, cancel = context.WithCancel(s.ctx)
	outcome := s.dial(player.Config{}, new(*player.Client))
	s.accept("auth.test:1001", authHandshake)
	hear[*lu.LoginRequest](s)
	cancel()
	s.fails(outcome(), "context canceled")
}

func TestSelection(t *testing.T) {
	s := newScript(t)
	c := s.logIn(player.Config{})
	s.fails(c.Play(s.ctx, "Nobody"), "the account has no character of that name")
	s.fails(c.Say("hello"), "play one first")

	outcome := start(func() error { return c.Delete(s.ctx, "SwiftMossyOtter") })
	equal(s, "deleted", hear[*lu.CharacterDeleteRequest](s).CharacterID, otter)
	s.send(s.recorded("CharacterDeleteResponse", 0))
	s.must(outcome())
	equal(s, "characters", len(c.Characters()), 1)

	var made lu.ListedCharacter
	create := func() (err error) {
		made, err = c.Create(s.ctx, "Zed", lu.Look{HairColor: 84})
		return err
	}
	outcome = start(create)
	equal(s, "request", *hear[*lu.CharacterCreateRequest](s), lu.CharacterCreateRequest{Name: "Zed", Look: lu.Look{HairColor: 84}})
	s.send(s.recorded("CharacterCreateResponse", 1))
	s.fails(outcome(), `create character "Zed": the server refused: typed_name_taken`)

	outcome = start(create)
	hear[*lu.CharacterCreateRequest](s)
	s.send(s.recorded("CharacterCreateResponse", 0), s.recorded("CharacterListResponse", 1))
	s.must(outcome())
	equal(s, "a name that awaits approval", made.Name, "SwiftMossyOtter")

	outcome = start(func() error { return c.Rename(s.ctx, "AdaBrick", "Zed") })
	equal(s, "request", *hear[*lu.CharacterRenameRequest](s), lu.CharacterRenameRequest{CharacterID: ada, Name: "Zed"})
	s.send(&lu.CharacterRenameResponse{Result: lu.RenameResultNameTaken})
	s.fails(outcome(), "refused: name_taken")
}

func TestViewFollowsTheServer(t *testing.T) {
	s := newScript(t)
	var heard []player.Chat
	c := s.play(player.Config{OnChat: func(_ *player.Client, chat player.Chat) { heard = append(heard, chat) }})
	equal(s, "zone", c.Zone(), lu.Zone{Map: 1000, Instance: 1})
	equal(s, "name", c.Self().Name, "AdaBrick")
	equal(s, "saved", strings.HasPrefix(c.CharacterXML(), `<obj v="1"><mf hc="11"`), true)
	if others := c.Players(); len(others) != 1 || others[0].ID != otter || others[0].Rocket != "1:14454;1:4714;1:4715;" {
		t.Fatalf("the others are %+v", others)
	}

	joined := lu.NewReplicaSerialization()
	joined.NetworkID, joined.Player.Character.Social = 3, wire.Some(lu.Social{GuildID: 9, GuildName: "Otters"})
	coins, anothers := lu.NewSetCurrency(), lu.NewSetCurrency()
	coins.Subject, coins.Currency, anothers.Subject, anothers.Currency = ada, 12, otter, 99
	cutShort := &wire.Unknown{Data: []byte{0x27, 3}}
	s.tell(c, cutShort, s.recorded("ReplicaSerialization", 0), s.recorded("ReplicaSerialization", 1),
		joined, coins, anothers, s.recorded("GeneralChatMessage", 0))
	equal(s, "position", c.Self().Position, lu.Vec3{X: -620.5, Y: 613.375, Z: -40.75})
	equal(s, "the other's guild", c.Players()[0].GuildName, "Otters")
	equal(s, "the other's position", c.Players()[0].Position, lu.Vec3{X: -627.25, Y: 613.375, Z: -47.25})
	equal(s, "coins", c.Coins(), 12)
	equal(s, "chat", [1]player.Chat(heard), [1]player.Chat{{lu.ChatChannelLocal, ada, "AdaBrick", "hello friend"}})

	s.tell(c, &lu.ReplicaDestruction{NetworkID: 3})
	equal(s, "others", len(c.Players()), 0)
}

func TestAnExpectedUpdateOutlastsReuse(t *testing.T) {
	s := newScript(t)
	c := s.play(player.Config{ReuseUpdates: true})
	level := func(n uint32) wire.Message {
		m := lu.NewReplicaSerialization()
		m.NetworkID, m.Player.Level = 3, wire.Some(n)
		return m
	}
	first, err := player.Expect[*lu.ReplicaSerialization](s.ctx, c, func() error { s.send(level(4)); return nil })
	s.must(err)
	s.tell(c, level(5), s.recorded("ReplicaSerialization", 0), s.recorded("ReplicaSerialization", 1))
	equal(s, "the first level", first.Player.Level, wire.Some[uint32](4))
	equal(s, "position", c.Self().Position, lu.Vec3{X: -620.5, Y: 613.375, Z: -40.75})
}

func TestTransferForgetsTheZone(t *testing.T) {
	s := newScript(t)
	c := s.play(player.Config{})
	old := s.conn
	_, err := player.Expect[*lu.PlayerReady](s.ctx, c, func() error { s.transfer(2); return nil })
	s.must(err)
	equal(s, "others", len(c.Players()), 0)
	_, err = old.ReadMessage()
	equal(s, "reading the old connection", err, io.EOF)
}

func TestActions(t *testing.T) {
	s := newScript(t)
	c := s.play(player.Config{})
	s.must(errors.Join(c.MoveTo(lu.Vec3{X: 5}), c.Say("hi"), c.Command("help"),
		c.SetRank("Zed", lu.GuildRankVeteran), c.Send(&lu.SetTooltipFlag{Tooltip: 24})))
	equal(s, "frame", hear[*lu.PositionUpdate](s).Frame, c.Self().Frame)
	equal(s, "position", c.Self().Position, lu.Vec3{X: 5})
	equal(s, "line", hear[*lu.WorldGeneralChatMessage](s).Text, "hi")
	equal(s, "command", *hear[*lu.ParseChatMessage](s), lu.ParseChatMessage{Subject: ada, Text: "/help"})
	equal(s, "command", hear[*lu.ParseChatMessage](s).Text, "/grank Zed veteran")
	equal(s, "subject", hear[*lu.SetTooltipFlag](s).Subject, ada)
	s.fails(c.Send(new(lu.PlayerReady)), "a client cannot send PlayerReady")
	s.fails(c.Delete(s.ctx, "AdaBrick"), "go back to the selection first")
}

func TestSessionEnds(t *testing.T) {
	t.Run("by the server", func(t *testing.T) {
		s := newScript(t)
		c := s.logIn(player.Config{})
		outcome := start(func() error { return c.Play(s.ctx, "AdaBrick") })
		hear[*lu.CharacterLoginRequest](s)
		s.send(s.recorded("DisconnectNotify", 0))
		s.fails(outcome(), "the server ended the session: invalid_session_key")
		equal(s, "a DisconnectedError", errors.As(c.Wait(), new(*player.DisconnectedError)), true)
	})
	t.Run("without a word", func(t *testing.T) {
		s := newScript(t)
		c := s.logIn(player.Config{})
		s.socket.Disconnect()
		s.fails(c.Wait(), "the connection was lost: EOF")
	})
	t.Run("by Close", func(t *testing.T) {
		s := newScript(t)
		c := s.logIn(player.Config{})
		s.must(errors.Join(c.Close(), c.Wait()))
		_, err := s.conn.ReadMessage()
		equal(s, "the server's next read", err, io.EOF)
	})
}
