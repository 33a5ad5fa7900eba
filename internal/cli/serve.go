package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/server/config"
)

type serveCommand struct {
	server     *app.App
	data       *dataFlag
	settings   *pflag.FlagSet // the flags that are keys of the config file too
	configFile string
	readyFile  string
	recording  *recording
	demo       bool
	open       bool
}

func newServeCommand() *cobra.Command {
	s := &serveCommand{server: app.New(), settings: pflag.NewFlagSet("settings", pflag.ContinueOnError)}
	cmd := &cobra.Command{
		Use:   "serve [GAME...]",
		Short: "Host games",
		Long: `Host the named games, or all that have a server, until Ctrl-C.

Every flag but --data, --config, --demo and --open is a setting, which the config file
can hold too: --zhelper-port is the key port in the table [zhelper]. A flag wins.`,
		Example:   "  retrowire serve\n  retrowire serve --demo --open\n  retrowire serve zhelper --host 0.0.0.0",
		ValidArgs: games.Names(),
		RunE:      s.run,
	}
	s.data = addDataFlag(cmd)
	cmd.Flags().StringVar(&s.configFile, "config", "",
		"TOML `file` of settings (default "+config.FileName+" in the data folder, if it is there)")
	cmd.Flags().BoolVar(&s.demo, "demo", false, "let a few bots play each game, in a temporary data folder with open registration")
	cmd.Flags().BoolVar(&s.open, "open", false, "open the console in the browser")

	s.server.Flags(s.settings)
	s.settings.StringVar(&s.readyFile, "ready-file", "",
		"once everything listens, write the addresses and the console's token to this `file`")
	s.recording = addRecordFlag(s.settings)
	cmd.Flags().AddFlagSet(s.settings)
	return cmd
}

func (s *serveCommand) run(cmd *cobra.Command, args []string) (err error) {
	listening, err := chooseGames(args)
	if err != nil {
		return err
	}
	s.server.BestEffort = len(args) == 0
	if s.demo {
		var remove func() error
		if remove, err = s.useDemoFolder(cmd); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, remove()) }()
	}
	if err := s.loadConfig(); err != nil {
		return err
	}
	if s.server.Network.Host == "" { // To package net, that would mean everyone.
		return usageErrorf("the host is empty; give an address, or 0.0.0.0 to let other machines in")
	}
	if s.demo {
		s.avoidBusyPorts()
	}

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	s.recording.watch(&s.server.Network.Tap)
	defer func() { err = errors.Join(err, s.server.Close(ctx), s.recording.finish()) }()
	if err := s.server.Start(ctx, s.data.dir, listening, log); err != nil {
		return ignoreCanceled(err)
	}
	if err := s.recording.start(log); err != nil {
		return err
	}
	if s.demo {
		s.server.StartBots(log)
		_, _ = fmt.Fprint(cmd.OutOrStdout(), demoAdvice)
	}
	_, _ = fmt.Fprint(cmd.OutOrStdout(), welcome(s.server, s.data)) // The games run, read or not.
	withdraw, err := announce(s.readyFile, s.ready())
	if err != nil {
		return err
	}
	defer withdraw()
	if s.open {
		openInBrowser(cmd, s.server.Console.Link(""))
	}

	<-ctx.Done()
	stop() // A second Ctrl-C ends the process at once.
	log.Info("stopping")
	return nil
}

// ignoreCanceled makes Ctrl-C during start-up no failure.
func ignoreCanceled(err error) error {
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func chooseGames(args []string) ([]string, error) {
	if len(args) == 0 {
		return games.Names(), nil
	}
	var names []string
	for _, arg := range args {
		game, err := games.Find(arg)
		if err != nil {
			return nil, usageErrorf("%w", err)
		}
		names = append(names, game.Name())
	}
	return names, nil
}

func (s *serveCommand) loadConfig() error {
	if s.configFile != "" {
		return config.Load(s.configFile, s.settings)
	}
	path := filepath.Join(s.data.dir, config.FileName)
	if _, err := os.Lstat(path); err == nil {
		return config.Load(path, s.settings)
	}
	return nil
}

func (s *serveCommand) ready() map[string]string {
	ready := readyConsole(s.server.Console)
	for _, game := range s.server.Games {
		if endpoints := game.Endpoints(); len(endpoints) > 0 {
			ready[game.Name] = endpoints[0].Address.String()
			for _, link := range endpoints[0].Links {
				ready[link.Key] = link.URL
			}
		}
	}
	return ready
}
