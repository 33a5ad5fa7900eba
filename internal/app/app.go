// Package app puts a server together over one data folder: the store, the
// games and the console. It also gives commands their way to the operator API,
// whether or not a server is running.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/journal"
	"github.com/retrowire/retrowire/internal/server/sched"
	"github.com/retrowire/retrowire/internal/server/store"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
)

// An App is the one process that holds a data folder.
type App struct {
	Network *transport.Network
	// Games has every game that can be hosted. One that does not listen is open
	// all the same, so that the operator's actions reach its data.
	Games []Game
	// AccountOptions and ConsoleOptions are settings, as those of Network are.
	AccountOptions account.Options
	ConsoleOptions console.Options
	// InspectAlways has the inspector keep traffic even while no page is open.
	InspectAlways bool
	// BestEffort lets Start go on without a game whose port the system keeps from this
	// user, or that cannot listen on an IPv6 host.
	BestEffort bool
	// Accounts, Console and LeftOut are set by Start.
	Accounts *account.Registry
	Console  *console.Server
	LeftOut  []error // why, for each game that BestEffort did without

	journal *journal.Journal
	started time.Time
	history history
	// cleanups holds what Close must do. It runs them in reverse.
	cleanups []func(context.Context) error
}

// A Game is a game's server, with the game's names.
type Game = console.Game

// New returns an App with the default settings.
func New() *App {
	a := &App{Network: transport.NewNetwork(), AccountOptions: account.DefaultOptions()}
	a.ConsoleOptions.Port = console.DefaultPort
	for _, game := range games.All() {
		a.Games = append(a.Games, Game{Name: game.Name(), Title: game.Title(), Service: game.NewService()})
	}
	return a
}

// Flags declares the settings, the games' own among them.
func (a *App) Flags(flags *pflag.FlagSet) {
	a.Network.Flags(flags)
	a.AccountOptions.Flags(flags)
	a.ConsoleOptions.Flags(flags)
	flags.BoolVar(&a.InspectAlways, "inspect-always", false,
		"keep the latest traffic for the inspector from the start, and not only while it is open")
	for _, game := range a.Games {
		game.Flags(flags)
	}
}

// Start takes the data folder at the absolute path dir, and serves the console
// and the named games. Call Close afterwards, even if Start fails.
func (a *App) Start(ctx context.Context, dir string, listening []string, log *slog.Logger) error {
	if err := a.Network.Resolve(ctx); err != nil {
		return err
	}
	folder, server, err := acquire(ctx, dir)
	if err != nil {
		return err
	}
	if folder == nil {
		return fmt.Errorf("the data folder %s is in use by another server, with its console on %s; "+
			"stop that one, or choose another folder with --data",
			dir, server.Address)
	}
	data, err := a.open(ctx, folder, listening, log)
	if err != nil {
		return err
	}
	if err := a.Accounts.SetLinkBase(ctx, a.Network.LinkBase()); err != nil {
		log.Error("new invitations may lead to an old address", "err", err)
	}
	if err := writeAccess(dir, a.Console.Access); err != nil {
		return err
	}
	a.onClose(func(context.Context) error { return removeAccess(dir) })

	a.untilClose(func(ctx context.Context) { data.Watch(ctx, log) })
	a.untilClose(func(ctx context.Context) { data.CopyDaily(ctx, log) })
	a.untilClose(func(ctx context.Context) { a.Network.KeepResolved(ctx, log) })
	a.untilClose(a.keepHistory)
	return nil
}

// untilClose runs work on a goroutine, which Close ends and waits for.
func (a *App) untilClose(work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	a.onClose(func(context.Context) error {
		cancel()
		running.Wait()
		return nil
	})
}

// Close tells every client, saves and frees the data folder. It finishes even
// if ctx has ended.
func (a *App) Close(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	var err error
	for _, cleanup := range slices.Backward(a.cleanups) {
		err = errors.Join(err, cleanup(ctx))
	}
	a.cleanups = nil
	return err
}

func (a *App) onClose(cleanup func(context.Context) error) { a.cleanups = append(a.cleanups, cleanup) }

// open takes over the folder, and opens its store, the games and the console.
func (a *App) open(ctx context.Context, folder *store.Folder, listening []string, log *slog.Logger) (*store.Store, error) {
	a.started = time.Now().UTC().Truncate(time.Second)
	a.onClose(func(context.Context) error { return folder.Unlock() })
	data, err := folder.Open(ctx, migrations())
	if err != nil {
		return nil, err
	}
	a.onClose(func(context.Context) error { return data.Close() })
	a.journal = journal.New(data, log)
	a.onClose(func(context.Context) error { return a.journal.Close() })
	a.Accounts, err = account.Open(ctx, data, a.journal, a.AccountOptions, log, games.AccountRules()...)
	if err != nil {
		return nil, err
	}

	// The console's port opens first, since games tell their clients of it.
	a.Console, err = console.Listen(ctx, a.Network, a.ConsoleOptions, log)
	if err != nil {
		return nil, err
	}
	a.onClose(func(ctx context.Context) error {
		a.Console.Close(ctx)
		return closeGames(ctx, a.running())
	})

	traffic := inspector.ForTap(inspector.Tapped{Tap: &a.Network.Tap, Protocols: games.Protocols, WholeWrites: true})
	a.onClose(func(context.Context) error {
		traffic.Close()
		return nil
	})
	if a.InspectAlways {
		if err := traffic.WatchAlways(); err != nil {
			return nil, err
		}
	}

	for i := range a.Games {
		game := &a.Games[i]
		err := game.Open(ctx, host.Env{
			Store: data, Journal: a.journal, Accounts: a.Accounts, Log: log.With("game", game.Name),
			Clock: sched.WallClock{}, Seed: rand.Uint64(),
		})
		if err == nil && slices.Contains(listening, game.Name) {
			err = a.listen(ctx, game)
		}
		if err != nil {
			return nil, err
		}
		game.Routes(a.Console.Operator)
	}
	a.addRoutes(data, log)
	traffic.Mount(a.Console)
	a.Console.Start()
	return data, nil
}

func (a *App) listen(ctx context.Context, game *Game) error {
	err := game.Listen(ctx, a.Network, a.Console.Public)
	game.Running = err == nil
	if a.BestEffort && (errors.Is(err, transport.ErrPortForbidden) || errors.Is(err, transport.ErrNeedsIPv4)) {
		a.LeftOut = append(a.LeftOut, err)
		return nil
	}
	return err
}

// closeGames closes them side by side, as each waits a moment for its clients.
func closeGames(ctx context.Context, running []Game) error {
	var closing errgroup.Group
	for _, game := range running {
		closing.Go(func() error { return game.Close(ctx) })
	}
	return closing.Wait()
}

func migrations() store.Migrations {
	all := store.Migrations{account.Owner: account.Migrations()}
	for _, game := range games.All() {
		all[game.Name()] = game.Migrations()
	}
	return all
}
