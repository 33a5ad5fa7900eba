package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/cli/output"
	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
	"github.com/retrowire/retrowire/internal/traffic/intercept"
	"github.com/retrowire/retrowire/internal/traffic/proxy"
	"github.com/retrowire/retrowire/internal/traffic/record"
	"github.com/retrowire/retrowire/internal/traffic/rule"
	"github.com/retrowire/retrowire/internal/traffic/tap"
	"github.com/retrowire/retrowire/wire"
)

type proxyCommand struct {
	schemaPaths      *[]string
	listen, upstream string
	version          string
	readyFile        string
	quiet            bool
	inspect, open    bool
	console          *inspectorConsole
	files            gameFiles
	display          *display
	recording        *recording
	rules            *ruleFlags
	interceptor      *intercept.Interceptor // nil if nothing can change the traffic
	tap              tap.Tap
}

func newProxyCommand() *cobra.Command {
	c := new(proxyCommand)
	cmd := &cobra.Command{
		Use:   "proxy (GAME | --schema FILE) --listen ADDR --upstream ADDR",
		Short: "Show or change a game's traffic live, from between its client and its server",
		Long: `Relay clients to a server, and print what they say to each other, until Ctrl-C.

Point the client at --listen. What cannot be decoded is passed on unchanged. When
the server sends a client on to another, the proxy opens a port for that one and
sends the client there. The link that it prints shows the same in the browser.
A --schema is reloaded whenever it is saved, and the game goes on.

--drop, --set, --hook, --hold and --delay change the traffic, in that order, and
each may be repeated. In the browser, messages can be held, edited and composed.`,
		Example: `  retrowire proxy uo --listen 127.0.0.1:2593 --upstream shard.example.org:2593
  retrowire proxy lu --upstream 192.0.2.7 --filter 'not transport' --record lu.pcapng
  retrowire proxy uo --upstream 192.0.2.7 --set 'UnicodeSpeech => text = text + "!"'
  retrowire proxy --schema mygame.wire --listen 7001 --upstream 7000 --format json`,
		Args:      argsBetween(0, 1),
		ValidArgs: games.Names(),
		RunE:      c.run,
	}
	flags := cmd.Flags()
	c.schemaPaths, c.display, c.recording = addSchemaFlag(cmd), addDisplayFlags(cmd), addRecordFlag(flags)
	flags.StringVar(&c.listen, "listen", "", "the `address` that clients connect to (default: 127.0.0.1, and the game's port)")
	flags.StringVar(&c.upstream, "upstream", "", "the server's `address`; without a port, the game's is taken")
	flags.StringVar(&c.version, "client-version", "", "the client's `version`, whatever it says itself")
	flags.StringVar(&c.readyFile, "ready-file", "",
		"once the proxy listens, write its address, and the inspector's, to this `file`")
	flags.BoolVar(&c.quiet, "quiet", false, "print no messages")
	flags.BoolVar(&c.inspect, "inspect", true, "keep the latest messages for the browser; --inspect=false opens no page")
	flags.BoolVar(&c.open, "open", false, "open the inspector in the browser")
	c.console, c.files = addInspectorFlags(cmd), addGameFilesFlags(cmd)
	c.rules = addRuleFlags(flags)
	return cmd
}

func (c *proxyCommand) run(cmd *cobra.Command, args []string) (err error) {
	protocols, err := c.protocols(args)
	if err != nil {
		return err
	}
	protocol := protocols[0] // It gives the usual port, and its name to a recording.
	options, err := c.options(protocol)
	if err != nil {
		return err
	}
	shown, err := c.display.compileFilter(protocols...)
	if err != nil {
		return err
	}
	rules, hold, err := c.rules.parse(filter.Scope{Protocols: protocols, Reveal: c.display.options.Reveal})
	if err != nil {
		return err
	}
	if hold.Filter != nil && !c.inspect {
		return usageErrorf("--hold keeps messages for the inspector, which --inspect=false turns off")
	}

	ctx, log := beginLongRun(cmd)
	rules.Hooks, err = c.rules.startHooks(rule.HookOptions{Options: c.display.options, Stderr: cmd.ErrOrStderr(), Log: log})
	if err != nil {
		return err
	}
	defer closeHooks(rules.Hooks)
	if c.inspect || !rules.Empty() {
		own, err := c.copyProtocols(protocols)
		if err != nil {
			return err
		}
		c.interceptor = intercept.New(own, rules, &c.tap, log)
		c.interceptor.SetHold(hold)
	}
	options.Log, options.Interceptor = log, c.interceptor
	if !c.quiet {
		finish := c.print(c.display.newPrinter(ctx, cmd), protocols, shown, log)
		defer func() { err = errors.Join(err, finish()) }()
	}
	ready, link := map[string]string{}, ""
	var page *inspector.Inspector
	if c.inspect {
		page = inspector.ForTap(inspector.Tapped{
			Tap: &c.tap, OnePort: true, Interceptor: c.interceptor,
			Protocols: func() ([]*traffic.Protocol, error) { return c.copyProtocols(protocols) },
		})
		server, finish, err := c.startInspector(ctx, page, log)
		if err != nil {
			return ignoreCanceled(err)
		}
		defer finish()
		ready, link = readyConsole(server), server.Link(inspector.ListPage)
	}
	reloadSchemas(ctx, cmd, protocols, page, log)
	c.recording.watch(&c.tap)
	relay, err := proxy.Start(ctx, options)
	if err != nil {
		return adviseListen(err, options.Listen)
	}
	defer func() {
		relay.Close()
		err = errors.Join(err, c.recording.finish())
	}()
	if err := c.recording.start(log); err != nil {
		return err
	}
	address := transport.Reachable(relay)
	cmd.PrintErrf("Relaying %s to %s. Point the client at %v, and press Ctrl-C to stop.\n", protocol.Name(),
		options.Upstream, address)
	if !address.Addr().IsLoopback() || address.String() != relay.Addr().String() {
		cmd.PrintErrln("Other machines can connect too. Redirects open further ports, which a firewall must let through.")
	}
	if c.inspect {
		cmd.PrintErrf("The inspector, for you alone:\n    %s\n", link)
	}
	if c.inspect && c.open {
		openInBrowser(cmd, link)
	}
	ready[protocol.Name()] = address.String()
	removeReadyFile, err := writeReadyFile(c.readyFile, ready)
	if err != nil {
		return err
	}
	defer removeReadyFile()

	<-ctx.Done()
	return nil
}

// adviseListen adds the remedy to an error of [proxy.Start].
func adviseListen(err error, address string) error {
	switch {
	case errors.Is(err, proxy.ErrLoop):
		return usageErrorf("%w; give --listen another port than the server's", err)
	case transport.IsForbidden(err):
		return transport.AdviseFixedPort(fmt.Errorf("cannot listen on %s: %w", address, transport.ErrPortForbidden),
			"choose another with --listen")
	}
	return ignoreCanceled(err)
}

func (c *proxyCommand) protocols(args []string) ([]*traffic.Protocol, error) {
	game := cmp.Or(args...)
	if game == "" && len(*c.schemaPaths) == 0 {
		return nil, usageErrorf("name a game (%s), or give --schema FILE", strings.Join(games.Names(), ", "))
	}
	if _, err := games.Find(game); game != "" && err != nil {
		return nil, usageErrorf("%w", err)
	}
	protocols, err := openProtocols(game, *c.schemaPaths)
	if err != nil {
		return nil, err
	}
	for _, p := range protocols {
		if first := protocols[0]; p.Schema().Transport != first.Schema().Transport {
			return nil, usageErrorf("%s and %s go over different transports; run a proxy for each", first.Name(), p.Name())
		}
		if c.version != "" {
			p.Version, err = wire.ParseVersion(c.version)
			if err != nil {
				return nil, usageErrorf("--client-version: %v", err)
			}
		}
		if err := c.files.give(p); err != nil {
			return nil, err
		}
	}
	return protocols, nil
}

func (c *proxyCommand) options(protocol *traffic.Protocol) (o proxy.Options, err error) {
	o = proxy.Options{Protocol: protocol.Name(), UDP: protocol.Schema().Transport == "udp", Tap: &c.tap}
	game, _ := games.Find(protocol.Name()) // A schema with a game's name is an edited copy.
	if game, ok := game.(games.WithProxyRules); ok {
		o.Rules = game.ProxyRules
	}
	if c.upstream == "" {
		return o, usageErrorf("give the server's address as --upstream HOST:PORT")
	}
	var ok bool
	o.Upstream, ok = completeAddress(c.upstream, protocol.Schema().Port)
	if !ok || strings.HasSuffix(o.Upstream, ":0") {
		return o, usageErrorf("--upstream %q: give HOST:PORT, a host or a port, with a port from 1 to 65535", c.upstream)
	}
	o.Listen, ok = completeAddress(cmp.Or(c.listen, thisMachine), protocol.Schema().Port)
	if !ok {
		return o, usageErrorf("--listen %q: give HOST:PORT, a host or a port, with a port up to 65535", c.listen)
	}
	return o, nil
}

const thisMachine = "127.0.0.1"

// completeAddress makes a "host:port" of an address that may lack either. A missing
// host means this machine, and not every address as it would to package net.
func completeAddress(text string, usualPort int) (address string, ok bool) {
	name, port, err := net.SplitHostPort(text)
	switch {
	case err == nil:
	case strings.Trim(text, "0123456789") == "":
		name, port = "", text
	default:
		name, port = strings.Trim(text, "[]"), strconv.Itoa(usualPort)
	}
	_, err = strconv.ParseUint(port, 10, 16)
	return net.JoinHostPort(cmp.Or(name, thisMachine), port), err == nil && !strings.ContainsAny(name, "/, ")
}

// copyProtocols returns the same protocols with new trackers. A tracker must see each connection
// once, so the printer, the inspector and the interceptor cannot share one.
func (c *proxyCommand) copyProtocols(protocols []*traffic.Protocol) (copies []*traffic.Protocol, err error) {
	for _, p := range protocols {
		own := newProtocol(p.Codec, p.File)
		own.Version = p.Version
		if err := c.files.give(own); err != nil {
			return nil, err
		}
		copies = append(copies, own)
	}
	return copies, nil
}

// startInspector shows the tap's messages in the browser until finish is called.
func (c *proxyCommand) startInspector(
	ctx context.Context, shown *inspector.Inspector, log *slog.Logger,
) (_ *console.Server, finish func(), err error) {
	server, err := c.console.start(ctx, shown, log)
	if err != nil {
		return nil, nil, err
	}
	return server, func() {
		server.Close(ctx)
		shown.Close()
	}, shown.WatchAlways()
}

// print shows the tap's messages until finish is called.
func (c *proxyCommand) print(
	printer *traffic.Printer, protocols []*traffic.Protocol, shown *filter.Filter, log *slog.Logger,
) (finish func() error) {
	watcher, done := c.tap.Watch(), make(chan struct{})
	stopPrinting := sync.OnceFunc(func() {
		watcher.Close()
		log.Warn("messages are no longer printed, and the relay goes on", "err", printer.Flush())
	})
	flush := func() {
		if printer.Flush() != nil { // It keeps its error.
			stopPrinting()
		}
	}
	go func() {
		defer close(done)
		record.Decoder{
			Protocols: protocols,
			OnePort:   true,
			Numbers:   c.interceptor.Numbers(),
			Message: func(m *traffic.Message) {
				if shown.Match(m) {
					printer.Print(m)
				}
			},
			Notice: func(n traffic.Notice) {
				flush()
				log.Warn(n.String())
			},
			Flush: flush,
		}.Run(watcher)
	}()
	return func() error {
		watcher.Close()
		<-done
		if err := printer.Flush(); !output.ReaderLost(err) {
			return err
		}
		return nil
	}
}
