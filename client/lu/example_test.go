package lu_test

import (
	"context"
	"fmt"
	"log"
	"time"

	client "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/protocol/lu"
)

// This bot smashes the nearest object of one kind, picks up what drops, and says so. It
// needs a server, as from "retrowire serve lu --lu-files DIR", and the same folder for itself.
func Example() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := smashAndTell(ctx, "localhost:1001", "/games/LEGO Universe", 4859); err != nil {
		log.Print(err)
	}
}

func smashAndTell(ctx context.Context, address, folder string, kind lu.LOT) error {
	files, err := client.LoadFiles(folder)
	if err != nil {
		return err
	}
	c, err := client.Dial(ctx, address, client.Config{Account: "smasher", Password: "correct horse", Files: files})
	if err != nil {
		return err
	}
	defer c.Close()
	if len(c.Characters()) == 0 {
		if _, err := c.Create(ctx, "Smasher", lu.Look{}); err != nil {
			return err
		}
	}
	if err := c.Play(ctx, "Smasher"); err != nil {
		return err
	}

	target, found := c.Nearest(kind)
	if !found {
		return fmt.Errorf("no object of LOT %d is in sight", kind)
	}
	if err := c.MoveTo(target.Position); err != nil {
		return err
	}
	if err := c.Smash(ctx, target.ID); err != nil {
		return err
	}
	for _, drop := range c.Drops() {
		if err := c.PickUp(drop); err != nil {
			return err
		}
	}
	if err := c.Sync(ctx); err != nil {
		return err
	}
	return c.Say(fmt.Sprintf("I have %d coins now.", c.Coins()))
}
