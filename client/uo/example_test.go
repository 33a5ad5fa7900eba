package uo_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"

	bot "github.com/retrowire/retrowire/client/uo"
	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/protocol/uo"
)

// A new character runs three tiles to the east, and says so.
func Example() {
	ctx := context.Background()
	address, stop := startShard() // "127.0.0.1:2593", after retrowire serve --open-registration.
	defer stop()

	c, err := bot.Dial(ctx, address, bot.Config{
		Account:  "ann",
		Password: "open-sesame",
		OnSpeech: func(c *bot.Client, heard bot.Speech) {
			if heard.Speaker == c.Self().Serial {
				fmt.Printf("%s: %s\n", heard.Name, heard.Text)
				_ = c.Close()
			}
		},
	})
	must(err)
	must(c.Create(ctx, bot.Character{Name: "Lady Ann", Female: true}))
	must(c.Walk(ctx, uo.DirectionEast|uo.DirectionRunning, 3))
	self := c.Self()
	must(c.Say(fmt.Sprint("I am at ", self.X, self.Y)))
	must(c.Wait())
	// Output: Lady Ann: I am at 1499 1628
}

func startShard() (address string, stop func()) {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "retrowire")
	must(err)
	server := app.New()
	server.Network.RandomPorts = true
	server.AccountOptions.OpenRegistration, server.AccountOptions.WeakHashes = true, true
	must(server.Start(ctx, dir, []string{"uo"}, slog.New(slog.DiscardHandler)))
	for _, game := range server.Games {
		if endpoints := game.Endpoints(); len(endpoints) > 0 {
			address = endpoints[0].Address.String()
		}
	}
	return address, func() { must(errors.Join(server.Close(ctx), os.RemoveAll(dir))) }
}

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}
