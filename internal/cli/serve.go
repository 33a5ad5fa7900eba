package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/server/config"
)

// gcPercent is half of Go's default. A server keeps much and makes little garbage, so it can afford to collect
// twice as often, and a quarter of its heap is spared.
const gcPercent = 50

type serveCommand struct {
	server     *app.App
	data       *dataFlag
	settings   *pflag.FlagSet // the flags that are keys of the config file too
	configFile string
	readyFile  string
	recording  *recording
	helpAll    *bool
	check      bool
	demo       bool
	open       bool
}

func newServeCommand() *cobra.Command {
	s := &serveCommand{server: app.New(), settings: pflag.NewFlagSet("settings", pflag.ContinueOnError)}
	cmd := &cobra.Command{
		Use:   "serve [GAME...]",
		Short: "Host games",
		Long: `Host the named games, or all that have a server, until Ctrl-C.

Settings can also stand in the config file, where --zhelper-port is the key port in
the table [zhelper]. A flag wins over the file.`,
		Example:   "  retrowire serve\n  retrowire serve --demo --open\n  retrowire serve zhelper --host 0.0.0.0",
		ValidArgs: games.ServedNames(),
		RunE:      s.run,
	}
	s.data = addDataFlag(cmd)
	cmd.Flags().StringVar(&s.configFile, "config", "",
		"TOML `file` of settings (default "+config.FileName+" in the data folder, if it is there)")
	s.helpAll = addServeHelp(cmd)
	cmd.Flags().BoolVar(&s.check, "check", false,
		"load the config file and the games' files, report what was understood, and exit")
	cmd.Flags().BoolVar(&s.demo, "demo", false,
		"let a few bots play each game, in a temporary data folder with open registration")
	cmd.Flags().BoolVar(&s.open, "open", false, "open the console in the browser")

	s.server.Flags(s.settings)
	s.settings.StringVar(&s.readyFile, "ready-file", "",
		"once everything listens, write the addresses and the console's token to this `file`")
	s.recording = addRecordFlag(s.settings)
	cmd.Flags().AddFlagSet(s.settings)
	return cmd
}

func (s *serveCommand) run(cmd *cobra.Command, args []string) error {
	if *s.helpAll {
		return cmd.Help()
	}
	names, err := chooseGames(args)
	if err != nil {
		return err
	}
	s.server.BestEffort = len(args) == 0
	configFile := s.findConfig()
	if configFile != "" {
		if err := config.Load(configFile, s.settings); err != nil {
			return err
		}
	}
	switch {
	case s.server.Network.Host == "": // To package net, that would mean everyone.
		err = errors.New("--host is empty; give an address, or 0.0.0.0 to let other machines in")
		if s.settings.Changed("host") {
			return usageError{err}
		}
	case s.check:
		err = s.checkFiles(cmd, names, configFile)
	default:
		err = s.serve(cmd, names)
	}
	return config.Attribute(err, s.settings)
}

func (s *serveCommand) checkFiles(cmd *cobra.Command, names []string, configFile string) error {
	if err := report(cmd, "Config file: %s", cmp.Or(configFile, "none")); err != nil {
		return err
	}
	return s.server.Check(cmd.Context(), names, cmd.OutOrStdout())
}

func (s *serveCommand) serve(cmd *cobra.Command, names []string) (err error) {
	ctx, log := beginLongRun(cmd)
	if s.demo {
		if err := s.useDemoFolder(cmd); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(s.data.dir)) }()
		s.avoidBusyPorts()
	}

	s.recording.watch(&s.server.Network.Tap)
	defer func() { err = errors.Join(err, s.server.Close(ctx), s.recording.finish()) }()
	if err := s.server.Start(ctx, s.data.dir, names, log); err != nil {
		return ignoreCanceled(err)
	}
	if os.Getenv("GOGC") == "" { // Any earlier, it would only slow the loading of a large world.
		debug.SetGCPercent(gcPercent)
	}
	if err := s.recording.start(log); err != nil {
		return err
	}
	startup := startupText(s.server, s.data)
	if s.demo {
		startup = demoAdvice + startup
	}
	printStartup(cmd, startup)
	if s.demo {
		s.server.StartBots(log)
	}
	removeReadyFile, err := writeReadyFile(s.readyFile, s.ready())
	if err != nil {
		return err
	}
	defer removeReadyFile()
	if s.open {
		openInBrowser(cmd, s.server.Console.Link(""))
	}

	<-ctx.Done()
	log.Info("stopping")
	return nil
}

func chooseGames(args []string) ([]string, error) {
	if len(args) == 0 {
		return games.ServedNames(), nil
	}
	var names []string
	for _, arg := range args {
		game, err := games.FindServed(arg)
		if err != nil {
			return nil, usageErrorf("%w", err)
		}
		names = append(names, game.Name())
	}
	return names, nil
}

// findConfig returns the path of the config file, or "" if there is none. A demo leaves the user's
// data folder alone, and so its config file too.
func (s *serveCommand) findConfig() string {
	if s.configFile != "" || s.demo {
		return s.configFile
	}
	path := filepath.Join(s.data.dir, config.FileName)
	if _, err := os.Lstat(path); err != nil {
		return ""
	}
	return path
}

func (s *serveCommand) ready() map[string]string {
	ready := readyConsole(s.server.Console)
	for _, game := range s.server.Games {
		if endpoints := game.Endpoints(); len(endpoints) > 0 {
			if address := endpoints[0].Address; address.IsValid() {
				ready[game.Name] = address.String()
			}
			for _, link := range endpoints[0].Links {
				ready[link.Key] = link.URL
			}
		}
	}
	return ready
}
