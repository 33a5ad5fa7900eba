package worlds_test

import (
	"context"
	"fmt"
	"log"

	bot "github.com/retrowire/retrowire/client/worlds"
	"github.com/retrowire/retrowire/protocol/worlds"
)

// A greeter stands in the reception, and welcomes each visitor by name.
func Example() {
	ctx := context.Background()
	address, stop := startServer() // "127.0.0.1:6650", after retrowire serve --open-registration.
	defer stop()

	greeter, err := bot.Dial(ctx, address, bot.Config{
		Name:     "Greeter",
		Password: "open-sesame",
		Avatar:   "avatar:pengo.mov",
		OnAppear: func(c *bot.Client, visitor bot.User) {
			_ = c.Say("&|+action>wave")
			_ = c.Say("Welcome, " + visitor.Name + "!")
		},
		OnLine: func(c *bot.Client, line bot.Line) {
			if line.Whispered && line.Text == "go home" {
				fmt.Println(line.From, "sent the greeter home")
				_ = c.Close()
			}
		},
	})
	if err != nil {
		log.Panic(err)
	}
	if err := greeter.Enter(ctx, "GroundZero#Reception", worlds.Place{X: 1800, Y: 1200}); err != nil {
		log.Panic(err)
	}
	defer visit(address, "Ann")()
	if err := greeter.Wait(); err != nil {
		log.Panic(err)
	}
	// Output:
	// Greeter> Welcome, Ann!
	// Ann sent the greeter home
}
