package uo

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

const (
	backpack uo.Serial = 0x40000001
	gold     uo.Serial = 0x40000002
	sword    uo.Serial = 0x40000003
)

// inPack is an item as a container's packets have it.
func inPack(serial uo.Serial, graphic, amount int) string {
	return fmt.Sprintf("%08x %04x 00 %04x 0020 0040 00 40000001 0000", uint32(serial), graphic, amount)
}

// outfitted takes a client into the world, with 1,000 gold and a sword in a backpack that it has opened.
func (s *script) outfitted() (*Client, *scripted) {
	s.Helper()
	c, game := s.world(Config{})
	game.send("78 0020 00000007 0190 0064 00c8 fb 02 0000 00 01 40000001 0e75 15 0000 z4")
	var items []Item
	opened := start(func() (err error) {
		items, err = c.Open(s.Context(), backpack)
		return err
	})
	game.want("06 40000001")
	game.send("24 40000001 003c 007d", "3c 002d 0002"+inPack(gold, 0xeed, 1000)+inPack(sword, 0x13ff, 0))
	if err := opened(); err != nil || len(items) != 2 || items[0].Amount != 1000 || items[1].Amount != 1 {
		s.Fatalf("the backpack has %+v, %v", items, err)
	}
	return c, game
}

func (c *scripted) grantLift(client *Client, serial uo.Serial, amount int) {
	c.Helper()
	lifted := start(func() error { return client.Lift(c.Context(), serial, amount) })
	c.want(fmt.Sprintf("07 %08x %04x", uint32(serial), amount))
	c.send(fmt.Sprintf("1d %08x", uint32(serial)))
	if err := lifted(); err != nil {
		c.Fatal(err)
	}
}

func wantSerials(t *testing.T, items []Item, want ...uo.Serial) {
	t.Helper()
	var got []uo.Serial
	for _, item := range items {
		got = append(got, item.Serial)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the items are %x, want %x", got, want)
	}
}

func TestItemsAreForgottenWithWhatHoldsThem(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.outfitted()
		game.send("f3 0001 00 40000009 2006 00 0011 0011 0065 00c8 fb 00 0000 00 0000", "1a 000e 4000000a 0eed 007c 00c8 fe",
			"25 4000000b 0eed 00 0032 0020 0040 00 40000009 0000",
			"78 0020 00000008 0190 0064 00c8 fb 02 0000 00 01 4000000c 1517 05 0021 z4")
		wantSerials(s.T, c.Items(Ground), 0x40000009, 0x4000000a)
		wantSerials(s.T, c.Items(8), 0x4000000c)

		game.send("1d 40000009", "af 00000008 40000010 z4", "c8 12")
		for _, serial := range []uo.Serial{0x40000009, 0x4000000a, 0x4000000b, 0x4000000c} {
			if item, known := c.Item(serial); known {
				s.Errorf("the client still knows %+v", item)
			}
		}
		game.send("78 0017 00000007 0190 0064 00c8 fb 02 0000 00 01 z4", "bf 0006 0008 01")
		wantSerials(s.T, c.Items(backpack), gold, sword)

		game.send("25"+inPack(backpack, 0xe75, 1), "1d 40000001") // The backpack is inside itself.
		wantSerials(s.T, c.Items(backpack))
	})
}

func TestALiftWaitsHalfASecondAndMayBeRefused(t *testing.T) {
	scriptTest(t, func(s *script) {
		began := time.Now()
		c, game := s.outfitted()
		lifted := start(func() error { return c.Lift(s.Context(), gold, 300) })
		game.want("07 40000002 012c")
		if waited := time.Since(began); waited < 500*time.Millisecond {
			s.Errorf("it waited only %v", waited)
		}
		game.send("27 01")
		if refused, ok := errors.AsType[*RefusedError](lifted()); !ok || refused.Reason != uo.LiftRefusalOutOfRange {
			s.Errorf("got %v", refused)
		}
		wantError(s.T, c.Wear(s.Context()), "lift one first")
		wantError(s.T, c.Lift(s.Context(), 0x40000099, 1), "knows no item")
	})
}

func TestDropsEndAsServersAnswerThem(t *testing.T) {
	const rest uo.Serial = 0x40000004
	onTile := func(ctx context.Context, c *Client) error { return c.DropAt(ctx, Position{X: 101, Y: 200, Z: -5}) }
	onSelf := func(ctx context.Context, c *Client) error { return c.DropIn(ctx, 7) }
	wear := func(ctx context.Context, c *Client) error { return c.Wear(ctx) }
	const tile, pack, body = "08 40000002 0065 00c8 fb 00 ffffffff", "08 40000002 ffff ffff 00 00 40000001", "13 40000002 00 00000007"
	for name, test := range map[string]struct {
		drop            func(context.Context, *Client) error
		request, answer string
		want            error
	}{
		"on the ground":          {onTile, tile, "1a 000e 40000002 0eed 0065 00c8 fb", nil},
		"back from the ground":   {onTile, tile, "25" + inPack(gold, 0xeed, 300), ErrPutBack},
		"into a pile, unshown":   {onSelf, pack, "25" + inPack(rest, 0xeed, 1000), nil},
		"confirmed alone":        {onSelf, pack, "29", nil},
		"at the feet, not in it": {onSelf, pack, "1a 000e 40000002 0eed 0064 00c8 fb", ErrPutBack},
		"worn":                   {wear, body, "2e 40000002 0eed 00 01 00000007 0000", nil},
		"not worn":               {wear, body, "25" + inPack(gold, 0xeed, 300), ErrPutBack},
	} {
		scriptTest(t, func(s *script) {
			c, game := s.outfitted()
			game.grantLift(c, gold, 300)
			result := make(chan error, 1)
			go func() { result <- test.drop(s.Context(), c) }()
			game.want(test.request)
			game.send("25" + inPack(rest, 0xeed, 700))
			if len(result) > 0 {
				s.Fatalf("%s: the rest of the pile was taken for the answer", name)
			}
			game.send(test.answer)
			if err := <-result; !errors.Is(err, test.want) {
				s.Errorf("%s: got %v", name, err)
			}
		})
	}
}

func TestFightingAndItsStatus(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.world(Config{})
		game.send("78 0017 00000008 0011 0065 00c8 fb 02 0000 00 03 z4")
		answer := start(func() error {
			_, err := Expect[*uo.ChangeCombatant](s.Context(), c, func() error { return c.Attack(8) })
			return err
		})
		game.want("72 01 003200", "05 00000008")
		game.send("72 01 003200", "aa 00000008", "a1 00000008 0064 0032", "a2 00000007 000a 0009", "a3 00000008 0001 0001")
		if want := (Status{Mana: 9, MaxMana: 10, WarMode: true, Combatant: 8}); answer() != nil || c.Status() != want {
			s.Errorf("the status is %+v", c.Status())
		}
		if orc := c.Mobiles()[0]; orc.Hits != 50 || orc.MaxHits != 100 {
			s.Errorf("the orc is %+v", orc)
		}
		died := start(func() error { return c.Until(s.Context(), func() bool { return c.Self().Dead() }) })
		game.send("20 00000007 0192 00 0000 00 0064 00c8 0000 02 fb")
		if err := died(); err != nil {
			s.Error(err)
		}
	})
}

func TestCastingAndTargeting(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.world(Config{})
		cast := start(func() error { return errors.Join(c.Cast(4), c.Target(s.Context(), 7)) })
		game.want("bf 0009 001c 0002 0004")
		game.send("6c 00 00000029 03 z12") // This takes a cursor away.
		game.wantNothing()
		game.send("6c 00 0000002a 02 z12")
		game.want("6c 00 0000002a 02 00000007 0064 00c8 fffb 0190")

		game.send("6c 01 0000002b 00 z12")
		if err := errors.Join(cast(), c.TargetPlace(s.Context(), Position{X: 1, Y: 2, Z: 3})); err != nil {
			s.Fatal(err)
		}
		game.want("6c 01 0000002b 00 z4 0001 0002 0003 0000")

		c.config.Version = wire.NewVersion(5, 0, 9, 1)
		_ = c.Cast(29)
		game.want("12 0007 56 3239 00")
	})
}

func TestShopping(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.world(Config{})
		var offers []Offer
		shop := func() (err error) {
			offers, err = c.Shop(s.Context(), 8)
			return err
		}
		opened := start(shop)
		game.want("bf 0009 0013 00000008")
		game.send("bf 0014 0014 0002 00000008 01 002dde97 0001 0001")
		if err := opened(); !errors.Is(err, ErrNoShop) {
			s.Errorf("with Buy disabled: %v", err)
		}

		opened = start(shop)
		game.want("bf 0009 0013 00000008")
		game.send("bf 0018 0014 0001 00000008 02 0000 17eb 0000 0001 17d7 0000")
		game.want("bf 000b 0015 00000008 0001")
		game.send("2e 40000001 0e75 00 1a 00000008 0000", "3c 002d 0002"+inPack(0x40000006, 0x103b, 20)+inPack(0x40000005, 0x99f, 9),
			"74 001a 40000001 02 00000007 04 416c6500 00000006 04 42756e00", "24 00000008 0030 0000")
		if err := opened(); err != nil || len(offers) != 2 || offers[0].Name != "Ale" || offers[0].Graphic != 0x99f || offers[1].Price != 6 {
			s.Fatalf("the offers are %+v, %v", offers, err)
		}
		bought := start(func() error { return c.Buy(s.Context(), offers[0], 3) })
		game.want("3b 000f 00000008 02 1a 40000005 0003")
		game.send("3b 0008 00000008 00")
		if err := bought(); err != nil {
			s.Error(err)
		}
	})
}

func TestARiderStepsTwiceAsFast(t *testing.T) {
	scriptTest(t, func(s *script) {
		c, game := s.world(Config{})
		game.send("2e 40000009 3e9f 00 19 00000007 0000")
		began := time.Now()
		err := errors.Join(c.Step(s.Context(), uo.DirectionEast), c.Step(s.Context(), uo.DirectionEast))
		if took := time.Since(began); err != nil || took != 200*time.Millisecond {
			s.Errorf("a step took %v, %v", took, err)
		}

		game.send("1d 40000009")
		err = c.Step(s.Context(), uo.DirectionEast)
		began = time.Now()
		err = errors.Join(err, c.Step(s.Context(), uo.DirectionEast))
		if took := time.Since(began); err != nil || took != 400*time.Millisecond {
			s.Errorf("a step on foot took %v, %v", took, err)
		}
	})
}
