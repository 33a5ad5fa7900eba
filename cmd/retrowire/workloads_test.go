//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	luclient "github.com/retrowire/retrowire/client/lu"
	uoclient "github.com/retrowire/retrowire/client/uo"
	worldsclient "github.com/retrowire/retrowire/client/worlds"
	tracker "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

func newPlayers(t *testing.T) playerSet {
	const pause = 50 * time.Millisecond
	c := playerSet{t: t}
	for _, h := range []workload{
		{name: "accounts", join: addAccounts, state: strconv.Itoa, pause: 8 * pause},
		{name: "UO characters", join: makeUOCharacters, state: heroName, pause: 2 * pause},
		{name: "UO items", join: pileUpGold, state: goldAfter},
		{name: "LU characters", join: makeLUCharacters, state: heroName, pause: pause},
		{name: "coins", join: earnCoins, state: strconv.Itoa, pause: pause},
		{name: "guilds", join: foundAndLeaveGuilds, state: guildName, pause: pause},
		{name: "trades", join: tradeBricks, state: holdingsAfter, pause: pause},
		{name: "board", periodic: true, join: markTheBoard, state: startScreenAfter, pause: pause},
		{name: "UO position", periodic: true, join: walkEast, state: strconv.Itoa},
		{name: "LU position", periodic: true, join: runAlong, state: strconv.Itoa, pause: pause},
		{name: "Worlds room", periodic: true, join: paintTheRoom, state: strconv.Itoa, pause: pause},
	} {
		c.ledgers = append(c.ledgers, &ledger{workload: h})
	}
	return c
}

func addAccounts(ctx context.Context, s *process) (string, func(int) error, error) {
	var all []account.Account
	err := s.api.Call(ctx, http.MethodGet, console.AccountsRoute, nil, &all)
	added := slices.DeleteFunc(all, func(a account.Account) bool { return a.Admin })
	return strconv.Itoa(len(added)), func(n int) error {
		wanted := console.NewAccount{Name: fmt.Sprint("new", n), Password: sesame}
		return s.api.Call(ctx, http.MethodPost, console.AccountsRoute, wanted, new(any))
	}, err
}

// heroName sorts as n does, and has only letters.
func heroName(n int) string {
	if n == 0 {
		return ""
	}
	return "Hero" + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprintf("%06d", n))
}

func newest(names []string) string { return slices.Max(append(names, "")) }

// makeRoom deletes all characters but the newest.
func makeRoom(ctx context.Context, names []string, remove func(context.Context, string) error) error {
	for _, name := range names {
		if name == newest(names) {
			continue
		}
		if err := remove(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func makeUOCharacters(ctx context.Context, s *process) (string, func(int) error, error) {
	config := uoclient.Config{Account: "Maker", Password: sesame}
	first, err := uoclient.Dial(ctx, s.ready["uo"], config)
	if err != nil {
		return "", nil, err
	}
	return newest(first.Characters()), func(n int) error {
		c, err := uoclient.Dial(ctx, s.ready["uo"], config)
		if err != nil {
			return err
		}
		defer c.Close()
		if err := makeRoom(ctx, c.Characters(), c.Delete); err != nil {
			return err
		}
		return c.Create(ctx, uoclient.Character{Name: heroName(n)})
	}, first.Close()
}

func walkEast(ctx context.Context, s *process) (string, func(int) error, error) {
	c, err := playUO(ctx, s, uoclient.Config{Account: "Walker"})
	if err != nil {
		return "", nil, err
	}
	const britain = 1496
	return strconv.Itoa(c.Self().X - britain), func(int) error {
		return c.Walk(ctx, uo.DirectionEast|uo.DirectionRunning, 1)
	}, nil
}

func goldAfter(drops int) string { return goldIn(drops, 1000-drops) }

func goldIn(ground, backpack int) string {
	return fmt.Sprintf("%d gold on the ground and %d in the backpack", ground, backpack)
}

// goldAmong returns the sum of the gold, and its largest pile.
func goldAmong(items []uoclient.Item) (sum int, largest uoclient.Item) {
	const gold = 0xeed
	for _, item := range items {
		if item.Graphic == gold {
			sum += item.Amount
			if item.Amount > largest.Amount {
				largest = item
			}
		}
	}
	return sum, largest
}

// pileUpGold splits a coin off a pile, holds it, and merges it into another. A kill can come between any two of those.
func pileUpGold(ctx context.Context, s *process) (string, func(int) error, error) {
	c, err := playUO(ctx, s, uoclient.Config{Account: "Miser"})
	if err != nil {
		return "", nil, err
	}
	backpack, _ := c.Worn(uo.LayerBackpack)
	carried, err := c.Open(ctx, backpack.Serial)
	inBackpack, _ := goldAmong(carried)
	onGround, _ := goldAmong(c.Items(uoclient.Ground))
	return goldIn(onGround, inBackpack), func(int) error {
		_, purse := goldAmong(c.Items(backpack.Serial))
		if err := c.Lift(ctx, purse.Serial, 1); err != nil {
			return err
		}
		if sum, heap := goldAmong(c.Items(uoclient.Ground)); sum > 0 {
			return c.DropIn(ctx, heap.Serial)
		}
		return c.DropAt(ctx, c.Self().Position)
	}, err
}

// playUO enters the world under the account's name.
func playUO(ctx context.Context, s *process, config uoclient.Config) (*uoclient.Client, error) {
	config.Password = sesame
	c, err := uoclient.Dial(ctx, s.ready["uo"], config)
	if err != nil {
		return nil, err
	}
	closeOnEnd(ctx, c)
	if !slices.Contains(c.Characters(), config.Account) {
		return c, c.Create(ctx, uoclient.Character{Name: config.Account})
	}
	return c, c.Play(ctx, config.Account)
}

// playLU enters the world under the account's name.
func playLU(ctx context.Context, s *process, config luclient.Config) (*luclient.Client, error) {
	config.Password = sesame
	c, err := luclient.Dial(ctx, s.ready["lu"], config)
	if err != nil {
		return nil, err
	}
	closeOnEnd(ctx, c)
	if len(c.Characters()) == 0 {
		if _, err := c.Create(ctx, config.Account, lu.Look{}); err != nil {
			return nil, err
		}
	}
	return c, c.Play(ctx, config.Account)
}

// sendAndAwait has one player send a message, and returns once another has had an M.
func sendAndAwait[M wire.Message](ctx context.Context, sender, receiver *luclient.Client, m wire.Message) error {
	_, err := luclient.Expect[M](ctx, receiver, func() error { return sender.Send(m) })
	return err
}

func command[M wire.Message](ctx context.Context, c *luclient.Client, line string) error {
	_, err := luclient.Expect[M](ctx, c, func() error { return c.Command(line) })
	return err
}

func makeLUCharacters(ctx context.Context, s *process) (string, func(int) error, error) {
	c, err := luclient.Dial(ctx, s.ready["lu"], luclient.Config{Account: "Builder", Password: sesame})
	if err != nil {
		return "", nil, err
	}
	closeOnEnd(ctx, c)
	names := func() (names []string) {
		for _, listed := range c.Characters() {
			names = append(names, listed.Name)
		}
		return names
	}
	return newest(names()), func(n int) error {
		if err := makeRoom(ctx, names(), c.Delete); err != nil {
			return err
		}
		_, err := c.Create(ctx, heroName(n), lu.Look{})
		return err
	}, nil
}

func earnCoins(ctx context.Context, s *process) (string, func(int) error, error) {
	c, err := playLU(ctx, s, luclient.Config{Account: "Earner"})
	if err != nil {
		return "", nil, err
	}
	return fmt.Sprint(c.Coins()), func(int) error { return command[*lu.SetCurrency](ctx, c, "coins 1 mail") }, nil
}

func guildName(n int) string {
	if n%2 == 0 {
		return ""
	}
	return heroName(n)
}

func foundAndLeaveGuilds(ctx context.Context, s *process) (string, func(int) error, error) {
	c, err := playLU(ctx, s, luclient.Config{Account: "Founder"})
	if err != nil {
		return "", nil, err
	}
	return c.Self().GuildName, func(n int) error {
		if guildName(n) == "" {
			return c.LeaveGuild(ctx)
		}
		return c.CreateGuild(ctx, guildName(n))
	}, nil
}

// startingStock is the buyer's coins and the seller's bricks, before they trade one for one.
const startingStock = 100_000

func holdingsAfter(trades int) string {
	return holdings(startingStock-trades, trades, trades, startingStock-trades)
}

func holdings(buyersCoins, buyersBricks, sellersCoins, sellersBricks int) string {
	return fmt.Sprintf("%d coins and %d bricks, and %d and %d", buyersCoins, buyersBricks, sellersCoins, sellersBricks)
}

var brickStack = regexp.MustCompile(`<i l="3" id="(\d+)"[^>]* c="(\d+)"`)

func bricksOf(c *luclient.Client) (stack lu.ObjectID, count int) {
	if match := brickStack.FindStringSubmatch(c.CharacterXML()); match != nil {
		_, _ = fmt.Sscan(match[1]+" "+match[2], &stack, &count)
	}
	return stack, count
}

func tradeBricks(ctx context.Context, s *process) (string, func(int) error, error) {
	buyer, buyersErr := playLU(ctx, s, luclient.Config{Account: "Buyer"})
	seller, err := playLU(ctx, s, luclient.Config{Account: "Seller"})
	if err := errors.Join(buyersErr, err); err != nil {
		return "", nil, err
	}
	if buyer.Coins()+seller.Coins() == 0 {
		err = errors.Join(command[*lu.SetCurrency](ctx, buyer, fmt.Sprint("coins ", startingStock, " mail")),
			command[*lu.AddItemToInventoryClientSync](ctx, seller, fmt.Sprint("give ", brick, " ", startingStock)),
			seller.BackToSelection(ctx), seller.Play(ctx, "Seller"))
	}
	_, bought := bricksOf(buyer)
	stack, left := bricksOf(seller)
	return holdings(int(buyer.Coins()), bought, int(seller.Coins()), left), func(int) error {
			return errors.Join(
				sendAndAwait[*lu.ServerTradeInvite](ctx, buyer, seller, &lu.ClientTradeRequest{Invitee: seller.Self().ID}),
				sendAndAwait[*lu.ServerTradeInvite](ctx, seller, buyer, &lu.ClientTradeRequest{Invitee: buyer.Self().ID}),
				sendAndAwait[*lu.ServerTradeUpdate](ctx, buyer, seller, &lu.ClientTradeUpdate{Coins: 1}),
				sendAndAwait[*lu.ServerTradeUpdate](ctx, seller, buyer,
					&lu.ClientTradeUpdate{Items: []lu.TradeItem{{Key: stack, ID: stack}}}),
				sendAndAwait[*lu.ServerTradeAccept](ctx, buyer, seller, new(lu.ClientTradeAccept)),
				sendAndAwait[*lu.SetCurrency](ctx, seller, seller, new(lu.ClientTradeAccept)))
		}, errors.Join(err, buyer.Until(ctx, func() bool {
			return slices.ContainsFunc(buyer.Players(), func(p luclient.Player) bool { return p.Name == "Seller" })
		}))
}

func runAlong(ctx context.Context, s *process) (string, func(int) error, error) {
	c, err := playLU(ctx, s, luclient.Config{Account: "Runner"})
	if err != nil {
		return "", nil, err
	}
	const track = 777
	found := 0
	if at := c.Self().Position; at.Y == track {
		found = int(at.X)
	}
	return strconv.Itoa(found), func(n int) error {
		return errors.Join(c.MoveTo(lu.Vec3{X: float32(n), Y: track}),
			sendAndAwait[*lu.ChatModerationString](ctx, c, c, new(lu.StringCheck)))
	}, nil
}

func startScreen(n int) uint8 {
	if n == 0 {
		return zhelper.None
	}
	return uint8(n % zhelper.Screens)
}

func startScreenAfter(marks int) string { return fmt.Sprint(startScreen(marks)) }

// next returns what a client's callback has passed on.
func next[T any](ctx context.Context, answers <-chan T) (answer T, err error) {
	select {
	case answer = <-answers:
	case <-ctx.Done():
		err = ctx.Err()
	}
	return answer, err
}

func markTheBoard(ctx context.Context, s *process) (string, func(int) error, error) {
	echoes := make(chan zhelper.Packet, 1)
	c, err := tracker.Dial(ctx, s.ready["zhelper"], tracker.Config{OnChange: func(_ *tracker.Client, change zhelper.Packet) {
		if _, ok := change.(*zhelper.SetStartMarker); ok {
			echoes <- change
		}
	}})
	if err != nil {
		return "", nil, err
	}
	closeOnEnd(ctx, c)
	return fmt.Sprint(c.Board().OverworldStart), func(n int) error {
		if err := c.SetOverworldStart(startScreen(n)); err != nil {
			return err
		}
		_, err := next(ctx, echoes)
		return err
	}, nil
}

func paintTheRoom(ctx context.Context, s *process) (string, func(int) error, error) {
	room, told := worlds.ObjID{Name: "Home#Gallery"}, make(chan []worlds.Property, 1)
	c, err := worldsclient.Dial(ctx, s.ready["worlds"], worldsclient.Config{Name: "Painter", Password: sesame,
		OnMessage: func(_ *worldsclient.Client, m wire.Message) {
			if m, ok := m.(*worlds.PropUpd); ok && m.ObjID == room {
				told <- m.Properties
			}
		}})
	if err != nil {
		return "", nil, err
	}
	closeOnEnd(ctx, c)
	ask := func(m wire.Message) ([]worlds.Property, error) {
		if err := c.Send(m); err != nil {
			return nil, err
		}
		return next(ctx, told)
	}
	found, err := ask(&worlds.PropReq{ObjID: room})
	return append(found, worlds.Property{Value: "0"})[0].Value, func(n int) error {
		value := worlds.Property{ID: 100, Flags: worlds.PropertyFlagsDBStore, Value: strconv.Itoa(n)}
		_, err := ask(&worlds.PropSet{ObjID: room, Properties: []worlds.Property{value}})
		return err
	}, err
}
