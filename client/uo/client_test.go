package uo

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

func wantError(t *testing.T, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v, want an error that says %q", err, says)
	}
}

func TestCreateInEachEra(t *testing.T) {
	const (
		head = " edededed ffffffff 00 426561 z29 0000003f 00000001 z20 "
		look = " 03ea z8 0000 z2 0001 z8"
	)
	for version, request := range map[string]string{
		"2.0.4":     "00" + head + "01 2d190a 2832 1b1e 1114" + look,
		"4.0.11c":   "00" + head + "01 2d190a 2832 1b1e 1114" + look,
		"6.0.4.0":   "00" + head + "01 2d190a 2832 1b1e 1114" + look,
		"7.0.15.1":  "00" + head + "03 2d190a 2832 1b1e 1114" + look,
		"7.0.104.0": "f8" + head + "03 2d230a 2832 1b1e 1114 0114" + look,
	} {
		for _, encrypt := range []bool{false, true} {
			scriptTest(t, func(s *script) {
				v, _ := wire.ParseVersion(version)
				c, game := s.lobby(Config{Version: v, Encrypt: encrypt})
				if game.stream.Encrypted() != encrypt || game.address != "127.0.0.2:51567" {
					s.Errorf("%s: came to %s, encrypted %v", version, game.address, game.stream.Encrypted())
				}
				if !slices.Equal(c.Characters(), []string{"Ann"}) || c.Cities()[0].Name != "Yew" {
					s.Errorf("%s: characters %q, cities %+v", version, c.Characters(), c.Cities())
				}
				created := start(func() error { return c.Create(s.Context(), Character{Name: "Bea", Female: true}) })
				game.want(request)
				game.admit(version)
				want := Mobile{Serial: 7, Name: "Bea", Body: 400, Position: Position{100, 200, -5, uo.DirectionEast}}
				if err := created(); err != nil || c.Self() != want {
					s.Errorf("%s: entered as %+v, %v", version, c.Self(), err)
				}
			})
		}
	}
}

func TestCreateAsAsked(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.lobby(Config{})
		wantError(s.T, c.Create(s.Context(), Character{Name: "Bea", City: 1}), "no city 1")
		wantError(s.T, c.Create(s.Context(), Character{Name: "Bea", Skills: make([]uo.StartingSkill, 5)}), "at most 4 skills")
		wantError(s.T, c.Create(s.Context(), Character{Name: strings.Repeat("B", 31)}), "too long")
		created := start(func() error {
			return c.Create(s.Context(), Character{
				Name: "Bea", Race: uo.RaceElf, Strength: 20, Dexterity: 10, Intelligence: 60,
				Skills:  []uo.StartingSkill{{ID: 25, Points: 50}, {ID: 0, Points: 50}},
				SkinHue: 1, HairStyle: 2, HairHue: 3, BeardStyle: 4, BeardHue: 5, ShirtHue: 6, TrousersHue: 7,
			})
		})
		game.want("f8 edededed ffffffff 00 426561 z29 0000003f 00000001 z20 04 140a3c 1932 0032 0100 0200" +
			"0001 0002 0003 0004 0005 0000 z2 0001 z4 0006 0007")
		game.send("53 02")
		wantError(s.T, created(), `create character "Bea": the server refused: name_taken`)
	})
}

func TestDeletingACharacterMayBeRefused(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.lobby(Config{})
		wantError(s.T, c.Delete(s.Context(), ""), "no character of that name")
		deleted := start(func() error { return c.Delete(s.Context(), "Ann") })
		game.want("83 z38")
		game.send("85 03", "86 007c"+slots)
		wantError(s.T, deleted(), "too_young")

		deleted = start(func() error { return c.Delete(s.Context(), "Ann") })
		game.want("83 z38")
		game.send("86 007c 02 z120")
		if err := deleted(); err != nil || c.Characters() != nil {
			s.Errorf("got %v, and %q are left", err, c.Characters())
		}
	})
}

func TestMethodsOutOfTurn(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.lobby(Config{})
		for _, err := range []error{c.Say("hail"), c.Step(s.Context(), 0), c.Walk(s.Context(), 0, 0)} {
			wantError(s.T, err, "no character is in the world")
		}
		wantError(s.T, c.Send(new(uo.LoginComplete)), "a client cannot send LoginComplete")
		game.wantNothing()
	})
	scriptTest(t, func(s *script) {
		c, _ := s.world(Config{})
		wantError(s.T, c.Play(s.Context(), "Ann"), "in the world already")
	})
}

func TestDialFails(t *testing.T) {
	scriptTest(t, func(s *script) {
		login, result := s.dial(Config{})
		login.send("82 03")
		_, err := result()
		if refused, ok := errors.AsType[*RefusedError](err); !ok || refused.Reason != uo.LoginRejectionBadPassword {
			s.Errorf("got %v", err)
		}

		login, result = s.dial(Config{Shard: "Atlantic"})
		login.send(shardList)
		_, err = result()
		wantError(s.T, err, `there is no shard "Atlantic"; the server lists ["Home" "Test"]`)

		login, result = s.dial(Config{})
		_ = login.socket.Close()
		_, err = result()
		wantError(s.T, err, "the connection was lost")

		ctx, cancel := context.WithTimeout(s.Context(), time.Second)
		defer cancel()
		_, err = Dial(ctx, "127.0.0.1:2593", Config{Dialer: s})
		if !errors.Is(err, context.DeadlineExceeded) {
			s.Errorf("from a silent server: %v", err)
		}
		_, err = Dial(s.Context(), "127.0.0.1:2593", Config{Dialer: s, Version: wire.NewVersion(2, 0, 3, 0)})
		wantError(s.T, err, "the oldest is 2.0.4.0")
		_, err = Dial(s.Context(), "127.0.0.1:2593", Config{Dialer: s, Password: "пароль"})
		wantError(s.T, err, "Latin-1")
	})
}

func TestRelayWithNoAddressAndAnAwkwardKey(t *testing.T) {
	scriptTest(t, func(s *script) {
		login, _ := s.dial(Config{Shard: "test", Encrypt: true})
		login.send(shardList)
		login.want("a0 0007")
		login.send("8c 00000000 c96f ef020304")
		game := <-s.accepted
		game.want("ef ef020304 00000007 00000000 0000005f 00000000", "91 ef020304"+credentials)
		if game.address != login.address {
			s.Errorf("came to %s", game.address)
		}
	})
}

func TestSpeechIsSentAndHeard(t *testing.T) {
	scriptTest(t, func(s *script) {
		heard := make(chan Speech, 2)
		c, game := s.world(Config{OnSpeech: func(_ *Client, speech Speech) { heard <- speech }})
		if err := errors.Join(c.Say("Hé"), c.Speak(uo.SpeechTypeWhisper, "x")); err != nil {
			s.Fatal(err)
		}
		game.want("ad 0012 00 02b2 0003 454e5500 004800e9 0000", "ad 0010 08 02b2 0003 454e5500 0078 0000")
		game.send("ae 0036 00000009 0190 09 0021 0003 454e5500 426f z28 004800e9 0000", "1c 002f ffffffff ffff 01 0022 0003 z30 6869 00")
		for _, want := range []Speech{{9, "Bo", "Hé", uo.SpeechTypeYell, 33}, {0xffffffff, "", "hi", uo.SpeechTypeSystem, 34}} {
			if got := <-heard; got != want {
				s.Errorf("heard %+v, want %+v", got, want)
			}
		}
	})
}

func TestOnMessageSeesBothConnections(t *testing.T) {
	scriptTest(t, func(s *script) {
		var names []string
		_, game := s.lobby(Config{OnMessage: func(_ *Client, m wire.Message) { names = append(names, m.WireInfo().Name) }})
		game.send("ae 0004 00", "bf 0005 7777", "bd 0003") // The first is cut short, and is passed over.
		game.want("bd 000c 372e302e39352e30 00")
		if got := strings.Join(names, " "); got != "AccountLoginAck PlayServerAck SupportedFeatures CharacterList Unknown ClientVersionRequest" {
			s.Errorf("saw %s", got)
		}
	})
}

func TestPingsKeepClassicUOsPeriods(t *testing.T) {
	for want, join := range map[int]func(*script, Config) (*Client, *scripted){2: (*script).lobby, 150: (*script).world} {
		scriptTest(t, func(s *script) {
			_, game := join(s, Config{})
			time.Sleep(150500 * time.Millisecond)
			if len(game.pings) != want {
				s.Errorf("%d pings, want %d", len(game.pings), want)
			}
		})
	}
}

func TestEveryCallLearnsWhyTheSessionEnded(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.world(Config{})
		walked := start(func() error { return c.Walk(s.Context(), uo.DirectionEast, 1) })
		game.want("02 02 00 z4")
		_ = game.socket.Close()
		if err := c.Wait(); !errors.Is(err, io.EOF) || !errors.Is(walked(), io.EOF) || !errors.Is(c.Say("hail"), io.EOF) {
			s.Errorf("the session ended with %v", err)
		}

		c, _ = s.world(Config{})
		if err := errors.Join(c.Close(), c.Wait()); err != nil {
			s.Error(err)
		}
	})
}
