package app

import (
	"context"
	"log/slog"
	"time"

	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/games"
)

// StartBots has a few bots play each game that listens, until Close. They are
// named demo1 and so on, and registration must be open for them.
func (a *App) StartBots(log *slog.Logger) {
	options := bot.DefaultOptions()
	options.Name = "demo"
	options.Duration, options.Stay, options.ChatPeriod = bot.Forever, 5*time.Minute, 10*time.Second
	options.Adventure = true
	options.GroupSize = 3 // so that there are several rooms and guilds

	for i, game := range games.All() {
		endpoints := a.Games[i].Endpoints()
		if len(endpoints) == 0 || !endpoints[0].Address.IsValid() {
			continue
		}
		options := options
		options.Addresses = []string{endpoints[0].Address.String()}
		a.untilClose(func(ctx context.Context) {
			// Other faults may be the operator's doing, such as a kick.
			if failed := bot.Run(ctx, game.Bots(), options).Faults[bot.FailedLogin]; failed.Count > 0 {
				log.Warn("a demo bot could not log in", "game", game.Name(), "err", failed.Err)
			}
		})
	}
}
