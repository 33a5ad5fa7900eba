package zhelper_test

import (
	"context"
	"fmt"
	"log"

	tracker "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// Link marks a shop, and Zelda sees it.
func Example() {
	ctx := context.Background()
	address, stop := startServer() // "127.0.0.1:6510", after retrowire serve.
	defer stop()

	zelda, err := tracker.Dial(ctx, address, tracker.Config{
		Name: "Zelda",
		OnChange: func(c *tracker.Client, change zhelper.Packet) {
			if mark, ok := change.(*zhelper.SetOverworldIcon); ok {
				fmt.Println(c.Board().Players[mark.Sender].Name, "found a", mark.Icon, "on screen", mark.Screen)
				_ = c.Close()
			}
		},
	})
	if err != nil {
		log.Panic(err)
	}

	link, err := tracker.Dial(ctx, address, tracker.Config{Name: "Link", Color: 0x00c000})
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = link.Close() }()
	if err := link.SetOverworldIcon(52, zhelper.OverworldIconBombShop); err != nil {
		log.Panic(err)
	}

	if err := zelda.Wait(); err != nil {
		log.Panic(err)
	}
	// Output: Link found a bomb_shop on screen 52
}
