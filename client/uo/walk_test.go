package uo

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
)

func wantPosition(t *testing.T, c *Client, want Position) {
	t.Helper()
	if got := c.Self().Position; got != want {
		t.Fatalf("the player is at %+v, want %+v", got, want)
	}
}

func TestWalkInEachDirection(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.world(Config{})
		for d, to := range [][2]int{{100, 199}, {101, 198}, {102, 198}, {103, 199}, {103, 200}, {102, 201}, {101, 201}, {100, 200}} {
			walked := start(func() error { return c.Walk(s.Context(), uo.Direction(d), 1) })
			for _, sequence := range []int{2 * d, 2*d + 1} { // A turn, and a step.
				game.want(fmt.Sprintf("02 %02x %02x z4", d, sequence))
				game.send(fmt.Sprintf("22 %02x 06", sequence))
			}
			if err := walked(); err != nil || c.Self().Notoriety != uo.NotorietyMurderer {
				s.Fatalf("got %v, as %+v", err, c.Self())
			}
			wantPosition(s.T, c, Position{to[0], to[1], -5, uo.Direction(d)})
		}
	})
}

func TestSequenceSkipsZero(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.world(Config{})
		walked := start(func() error { return c.Walk(s.Context(), uo.DirectionEast, 258) })
		for i := range 258 {
			game.want(fmt.Sprintf("02 02 %02x z4", i%256+i/256))
			game.send(fmt.Sprintf("22 %02x 01", i%256+i/256))
		}
		if err := walked(); err != nil {
			s.Fatal(err)
		}
		wantPosition(s.T, c, Position{358, 200, -5, uo.DirectionEast})
	})
}

func TestStepsKeepClassicUOsPace(t *testing.T) {
	const running = uo.DirectionEast | uo.DirectionRunning
	for _, test := range []struct {
		mode          uo.SpeedMode
		pressed, sent uo.Direction
		milliseconds  int64
	}{
		{0, uo.DirectionSouth, uo.DirectionSouth, 80},
		{0, uo.DirectionEast, uo.DirectionEast, 400},
		{0, running, running, 200},
		{1, uo.DirectionEast, uo.DirectionEast, 200},
		{1, running, running, 100},
		{2, running, uo.DirectionEast, 400},
		{3, running, uo.DirectionEast, 200},
	} {
		scriptTest(t, func(s *script) {
			c, game := s.world(Config{})
			game.send(fmt.Sprintf("bf 0006 0026 %02x", uint8(test.mode)))
			began := time.Now()
			err := errors.Join(c.Step(s.Context(), test.pressed), c.Step(s.Context(), test.pressed))
			if took := time.Since(began); err != nil || took.Milliseconds() != test.milliseconds {
				s.Errorf("%+v: took %v, %v", test, took, err)
			}
			game.want(fmt.Sprintf("02 %02x 00 z4", uint8(test.sent)))
		})
	}
}

func TestPredictsFiveStepsAndRecovers(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.world(Config{})
		walked := start(func() error { return c.Walk(s.Context(), uo.DirectionEast, 9) })
		game.want("02 02 00 z4", "02 02 01 z4", "02 02 02 z4", "02 02 03 z4", "02 02 04 z4")
		game.wantNothing()
		wantPosition(s.T, c, Position{105, 200, -5, uo.DirectionEast})

		game.send("22 00 01")
		game.want("02 02 05 z4")
		game.send("21 01 0065 00c8 82 0a")
		if err := walked(); !errors.Is(err, ErrRejected) {
			s.Fatalf("got %v", err)
		}
		wantPosition(s.T, c, Position{101, 200, 10, uo.DirectionEast})
		game.wantNothing()

		walked = start(func() error { return c.Walk(s.Context(), uo.DirectionSouth, 0) })
		game.want("02 04 00 z4")
		game.send("22 00 01")
		if err := walked(); err != nil {
			s.Fatal(err)
		}
		wantPosition(s.T, c, Position{101, 200, 10, uo.DirectionSouth})
	})
}

func TestResynchronizes(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.world(Config{})
		game.send("22 09 01", "22 0a 01")
		game.want("22 0000")
		stepped := start(func() error { return c.Step(s.Context(), uo.DirectionNorth) })
		game.send("20 00000008 0190 00 0000 00 0001 0001 0000 00 00") // Not the player's.
		game.wantNothing()
		game.send("20 00000007 0190 00 0000 00 0010 0020 0000 00 03")
		game.want("02 00 00 z4")
		if err := stepped(); err != nil {
			s.Fatal(err)
		}
		wantPosition(s.T, c, Position{16, 31, 3, uo.DirectionNorth})
	})
}

func TestObeysPushes(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.world(Config{})
		game.send("97 06", "97 06")
		game.want("02 06 00 z4", "02 06 01 z4")
		wantPosition(s.T, c, Position{99, 200, -5, uo.DirectionWest})
	})
}

func TestMobilesAreSeenAndForgotten(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.world(Config{})
		seen := func(serial, x int) string { return fmt.Sprintf("%08x 0191 %04x 00c8 00 04 0021 02 03", serial, x) }
		want := func(list string) {
			s.Helper()
			var got []string
			for _, m := range c.Mobiles() {
				got = append(got, fmt.Sprintf("%d%s@%d", m.Serial, m.Name, m.X))
			}
			if fmt.Sprint(got) != list {
				s.Fatalf("the client sees %v, want %s", got, list)
			}
		}
		game.send("c8 12")
		for serial, x := range map[int]int{7: 1, 8: 82, 9: 118, 10: 101, 11: 102} {
			game.send("78 0017" + seen(serial, x) + " z4")
		}
		want("[8@82 9@118 10@101 11@102]")
		if got := c.Mobiles()[0]; got != (Mobile{
			Serial: 8, Position: Position{82, 200, 0, uo.DirectionSouth}, Body: 401, Hue: 33,
			Flags: uo.MobileFlagsFemale, Notoriety: uo.NotorietyAttackable,
		}) {
			s.Errorf("the first is %+v", got)
		}
		if self := c.Self(); self.Body != 401 || self.X != 100 || self.Name != "Ann" {
			s.Errorf("the player is %+v", self)
		}

		game.send("98 0025 0000000a 426f z28", "77"+seen(10, 103), "77"+seen(12, 100), "77"+seen(9, 119), "1d 0000000b")
		want("[8@82 10Bo@103]")
		if err := c.Step(s.Context(), uo.DirectionEast); err != nil {
			s.Fatal(err)
		}
		want("[8@82 10Bo@103]") // The step may yet be refused.
		game.send("22 00 01", "bf 0006 0008 00")
		want("[10Bo@103]")
		game.send("bf 0006 0008 01")
		want("[]")
	})
}
