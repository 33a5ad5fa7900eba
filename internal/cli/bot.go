package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/cli/output"
	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/internal/server/names"
)

const (
	maxBots = 50_000
	maxRun  = 7 * 24 * time.Hour
)

func newBotCommand() *cobra.Command {
	options := bot.DefaultOptions()
	var passwordStdin bool
	cmd := &cobra.Command{
		Use:   "bot GAME ADDR...",
		Short: "Fill a server with bots that check what they are told",
		Long: `Log bots in to a server of yours, let them play for a while, and report how fast it
answered and what it got wrong. The exit status is 1 after any fault.

ADDR is HOST:PORT, or HOST for the game's usual port. Several take the bots in turn.
The bots need accounts, or a server with --open-registration.`,
		Example: "  retrowire bot uo 127.0.0.1\n" +
			"  retrowire bot worlds 127.0.0.1:6650 --count 200 --duration 2m --format json",
		Args: argsBetween(2, math.MaxInt),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return games.ServedNames(), cobra.ShellCompDirectiveNoFileComp
		},
	}
	flags := cmd.Flags()
	flags.Var(config.Int(&options.Count, 1, maxBots), "count", "how many bots play (default: a few)")
	flags.Var(config.Duration(&options.Duration, time.Millisecond, maxRun), "duration",
		"how long they play, once all are in")
	flags.StringVar(&options.Name, "name", options.Name, "`prefix` of their names, to which a number from 1 is added")
	flags.StringArrayVar(&options.Names, "account", nil,
		"play as the account of this `name`, with no number added; may be repeated")
	flags.BoolVar(&passwordStdin, "password-stdin", false,
		"read their password from standard input (default: a random one, kept in "+botPasswordPath()+")")
	flags.Var(config.Int(&options.GroupSize, 1, maxBots), "group",
		"how many share a spot, a room or a guild (default: by the game)")
	flags.BoolVar(&options.Adventure, "adventure", false,
		"shop, hunt and loot in Ultima Online, or smash and loot in LEGO Universe, rather than keep to a spot")
	flags.StringVar(&options.Files, "lu-files", "", "the server's `folder` of a LEGO Universe client, which --adventure needs")
	flags.Var(config.Duration(&options.ChatPeriod, time.Second, maxRun), "chat-period",
		"about how long a bot is silent between two lines")
	flags.Var(config.Duration(&options.Stay, time.Second, maxRun), "stay",
		"about how long a bot plays before it logs out and in again (default: all the run)")
	flags.Var(config.Duration(&options.Timeout, 100*time.Millisecond, 10*time.Minute), "timeout",
		"how long the server has to answer before that is a fault")
	flags.Lookup("stay").DefValue = "0"
	format := addChoiceFlag(cmd, "format", "text", "a table, or one line of JSON", "text", "json")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		game, err := games.FindServed(args[0])
		if err != nil {
			return usageErrorf("%w", err)
		}
		options.Addresses, err = botAddresses(game, args[1:])
		if err != nil {
			return err
		}
		if err := checkBotNames(cmd, options); err != nil {
			return err
		}
		if options.Adventure && game.Name() == "lu" && options.Files == "" {
			return usageErrorf("only the game's files say how to strike a blow; give --lu-files too, as for the server")
		}
		if passwordStdin {
			options.Password, err = readPassword(cmd, true)
		} else if _, logsIn := game.(games.WithAccounts); logsIn {
			options.FallbackPassword = publishedBotPassword
			options.Password, err = keptBotPassword()
		}
		if err != nil {
			return err
		}
		return runBots(cmd, game.Bots(), options, *format == "json")
	}
	return cmd
}

func checkBotNames(cmd *cobra.Command, options bot.Options) error {
	if err := account.CheckName(fmt.Sprint(options.Name, options.Count)); err != nil {
		return usageErrorf("--name: %w", err)
	}
	if len(options.Names) > 0 && (cmd.Flags().Changed("name") || options.Count > 0 && options.Count != len(options.Names)) {
		return usageErrorf("each --account is one bot; leave out --name and --count")
	}
	given := make(map[string]bool)
	for _, name := range options.Names {
		if err := account.CheckName(name); err != nil {
			return usageErrorf("--account: %w", err)
		}
		if given[names.Fold(name)] {
			return usageErrorf("--account %s is given twice, and an account can play only once at a time", name)
		}
		given[names.Fold(name)] = true
	}
	return nil
}

func botAddresses(game games.Game, args []string) (addresses []string, _ error) {
	for _, arg := range args {
		host, port, err := net.SplitHostPort(arg)
		if err != nil && (!strings.Contains(arg, ":") || net.ParseIP(strings.Trim(arg, "[]")) != nil) {
			codec, err := games.Codec(game)
			if err != nil {
				return nil, err
			}
			host, port = strings.Trim(arg, "[]"), fmt.Sprint(codec.Protocol.Port)
		}
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || host == "" {
			return nil, usageErrorf("%q is no address; give HOST or HOST:PORT", arg)
		}
		address := net.JoinHostPort(host, port)
		if slices.Contains(addresses, address) {
			return nil, usageErrorf("%s is given twice; for more bots, use --count", address)
		}
		addresses = append(addresses, address)
	}
	return addresses, nil
}

func runBots(cmd *cobra.Command, script bot.Script, options bot.Options, asJSON bool) (err error) {
	ctx, _ := beginLongRun(cmd)
	progress := botProgress{cmd: cmd, duration: options.Duration, terminal: term.IsTerminal(int(os.Stderr.Fd()))}
	options.OnProgress = progress.show
	report := bot.Run(ctx, script, options)
	progress.erase()
	if report.Fallbacks > 0 {
		cmd.PrintErrf("warning: anyone can log in to %s of these bots, "+
			"with the password that the first release published; end that "+
			"with 'retrowire account remove' or 'retrowire account passwd'\n",
			plural.Of(report.Fallbacks, "account"))
	}
	flushLog(cmd)

	out := output.Interruptible(ctx, cmd.OutOrStdout())
	if asJSON {
		err = json.NewEncoder(out).Encode(report)
	} else {
		err = report.WriteTable(out)
	}
	switch login := report.Faults[bot.FailedLogin].Err; {
	case err != nil && !output.ReaderLost(err):
		return err
	case errors.Is(login, bot.ErrNoAccount):
		return fmt.Errorf("a bot could not log in: %w. %s", bot.ErrNoAccount, botAccountAdvice(options, report.Bots))
	case login != nil:
		return login
	case report.FaultCount > 0:
		return fmt.Errorf("the bots found faults: %d", report.FaultCount)
	case report.Connected == 0:
		return errors.New("interrupted before any bot was in")
	}
	return nil
}

func botAccountAdvice(options bot.Options, bots int) string {
	const advice = "Start the server with --open-registration, or add %s and give the password with --password-stdin"
	switch {
	case len(options.Names) > 0:
		return fmt.Sprintf(advice, "each --account")
	case bots > 1:
		return fmt.Sprintf(advice, fmt.Sprintf("the accounts %s1 to %[1]s%d", options.Name, bots))
	}
	return fmt.Sprintf(advice, "the account "+options.Name+"1") + ". For a name with no number, use --account"
}

// botProgress keeps one line up to date on a terminal. Elsewhere it writes a line
// for each phase, and one every ten seconds.
type botProgress struct {
	cmd      *cobra.Command
	duration time.Duration
	terminal bool

	phase bot.Phase
	shown time.Duration // in that phase
	width int           // of the line on the terminal
}

func (b *botProgress) show(p bot.Progress) {
	if !b.terminal && p.Phase == b.phase && (p.Elapsed-b.shown).Round(time.Second) < 10*time.Second {
		return
	}
	b.phase, b.shown = p.Phase, p.Elapsed
	elapsed := p.Elapsed.Round(time.Second).String()
	if p.Phase == bot.Playing {
		elapsed += " of " + b.duration.String()
	}
	line := fmt.Sprintf("%s: %s, online %d of %d, faults %d", p.Phase, elapsed, p.Online, p.Bots, p.Faults)
	if !b.terminal {
		b.cmd.PrintErrln(line)
		return
	}
	b.width = max(b.width, len(line))
	b.cmd.PrintErrf("\r%-*s", b.width, line)
}

func (b *botProgress) erase() {
	if b.terminal {
		b.cmd.PrintErrf("\r%*s\r", b.width, "")
	}
}
