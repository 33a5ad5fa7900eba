package server_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func unthrottled(o *server.Options) { o.FloodLimit = 1 << 26 }

// The schema's examples are sent in random order, half of them with a run of other bytes.
func TestRandomMessagesHarmNobody(t *testing.T) {
	w := start(t, unthrottled, withItems(t))
	protocol, err := schema.LoadFS(lu.Schema)
	check(t, err)
	var examples [][]byte
	for _, m := range protocol.Messages {
		for _, e := range m.Examples {
			if e.From == wire.Client && e.Bytes[0] == 0x53 {
				examples = append(examples, e.Bytes)
			}
		}
	}

	root, ann := w.meet()
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		for range 100 {
			data := slices.Clone(examples[random.IntN(len(examples))])
			if random.IntN(2) == 0 {
				from, filler := 8+random.IntN(len(data)-7), byte(random.Uint32())
				for i := range min(len(data)-from, 1<<random.IntN(9)) {
					data[from+i] = filler
				}
			}
			switch m, _ := lu.Decode(data, wire.Context{From: wire.Client}); m.(type) {
			case *lu.Handshake, *lu.CharacterListRequest, *lu.StringCheck: // These would end the game, or confuse drain.
				continue
			case lu.GameMessage:
				binary.LittleEndian.PutUint64(data[8:], uint64(root.id))
			}
			root.send(&wire.Unknown{Data: data})
		}
		root.drain()
		ann.drain()
	}
	if log := w.FinalLog(); strings.Contains(log, "level=ERROR") {
		t.Error(log)
	}
	w = w.restart()
	equal(t, "Root's look", len(w.join("Root").saved("mf")), 1)
}

// Players trade in pairs, while they throw on hats, leave and come back.
func TestNoRaceMakesOrLosesAnything(t *testing.T) {
	const players, each = 4, 20
	w := start(t, unthrottled, withItems(t))
	var all []*player
	for i := range players {
		p := w.join(fmt.Sprint("Root", i))
		p.do("coins %d mail", each)
		p.give(brick, each)
		all = append(all, p)
	}

	var playing sync.WaitGroup
	for i, p := range all {
		check(t, errors.Join(p.BackToSelection(w.ctx), p.Play(w.ctx, fmt.Sprint("Root", i))))
		var bricks lu.ObjectID
		_, err := fmt.Sscan(p.saved("i")[2]["id"], &bricks)
		check(t, err)
		playing.Go(func() {
			random := rand.New(rand.NewPCG(3, uint64(i)))
			for range 60 {
				p.send(&lu.ClientTradeRequest{Invitee: all[i^1].id}, offerOf(random.Uint64N(2), bricks, 1))
				p.drain()
				p.send(new(lu.ClientTradeAccept))
				switch random.IntN(8) {
				case 0:
					check(t, errors.Join(p.BackToSelection(w.ctx), p.Play(w.ctx, fmt.Sprint("Root", i))))
				case 1:
					p.command("zone 1000")
					p.arrive()
				case 2:
					p.send(&lu.MoveItemInInventory{ItemID: bricks, ToBag: -1, Slot: random.Int32N(9)})
				}
				p.drain()
			}
		})
	}
	playing.Wait()

	var told, kept []int64
	for _, p := range all {
		p.drain()
		told = append(told, p.Coins())
	}
	w = w.restart()
	var coins int64
	for i := range all {
		kept = append(kept, w.join(fmt.Sprint("Root", i)).Coins())
		coins += kept[i]
	}
	var bricks int
	check(t, w.Env.Store.DB.QueryRowContext(w.ctx, "SELECT sum(count) FROM lu_items WHERE lot = ?", brick).Scan(&bricks))
	equal(t, "coins as the players were told", kept, told)
	equal(t, "all coins and bricks", []int{int(coins), bricks}, []int{players * each, players * each})
	t.Log("coins at the end:", kept)
}
