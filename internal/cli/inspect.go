package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/transport"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
)

type inspectCommand struct {
	source    *sourceFlags
	page      *inspectorPage
	filter    string
	workbench bool
}

func newInspectCommand() *cobra.Command {
	c := new(inspectCommand)
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Look through a capture or a packet log in the browser",
		Long: `Open a capture, a packet log or decode's JSON lines in the browser, until Ctrl-C.
With - it reads standard input, and shows messages as they come. A --schema is
reloaded whenever it is saved.`,
		Example: `  retrowire inspect session.pcapng
  retrowire inspect --schema mygame.wire --port 7000 mygame.pcap
  tcpdump -U -w - port 2593 | retrowire inspect -
  retrowire inspect --workbench`,
		Args: argsBetween(0, 1),
		RunE: c.run,
	}
	c.source, c.page = addSourceFlags(cmd), addInspectorPageFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.filter, "filter", "", "keep only the messages for which this `expression` holds")
	flags.BoolVar(&c.workbench, "workbench", false, "open the workbench, which needs no FILE")
	return cmd
}

func (c *inspectCommand) run(cmd *cobra.Command, args []string) error {
	path, page := cmp.Or(args...), inspector.ListPage
	if c.workbench {
		page = inspector.WorkbenchPage
	} else if path == "" {
		return usageErrorf("name a capture or a log, or give --workbench to work on hex and a schema")
	}
	protocols, err := c.source.protocols()
	if err != nil {
		return err
	}
	kept, err := (&display{filter: c.filter}).compileFilter(protocols...)
	if err != nil {
		return err
	}

	ctx, log := beginLongRun(cmd)
	shown := inspector.ForCapture(protocols)
	if path != "" {
		if err := c.read(cmd, path, kept, shown); err != nil {
			return ignoreCanceled(err)
		}
	}
	reloadSchemas(ctx, cmd, protocols, shown, log)
	return c.page.serve(ctx, shown, page, log)
}

// read returns at a file's first message, and reads the rest in the background. A file
// that is no capture thus fails on the command line, and not in a browser.
func (c *inspectCommand) read(cmd *cobra.Command, path string, kept *filter.Filter, shown *inspector.Inspector) error {
	ctx := cmd.Context()
	name, begun, failed := filepath.Base(path), make(chan struct{}), make(chan error, 1)
	begin := sync.OnceFunc(func() { close(begun) })
	if path == "-" {
		name = "standard input"
		begin() // Its first message may be long in coming.
	}
	read := func(h *traffic.Handler) error {
		in, err := openInput(cmd, path) // Opening a named pipe waits for its writer.
		if err != nil {
			if !isClosed(begun) {
				failed <- err
			}
			return err
		}
		defer in.close()
		err = c.source.read(in, &traffic.Handler{
			Message: func(m *traffic.Message) {
				begin()
				if kept.Match(m) {
					h.Message(m)
				}
			},
			Notice: func(n traffic.Notice) {
				h.Notice(n)
				if !isClosed(begun) {
					cmd.PrintErrln("retrowire:", n)
				}
			},
		})
		if !isClosed(begun) {
			failed <- cmp.Or(err, fmt.Errorf("%s has no messages to show", path))
		} else if err != nil {
			cmd.PrintErrln("retrowire:", err)
		}
		return err
	}
	if info, err := os.Stat(path); err == nil && path != "-" && info.Mode().IsRegular() {
		shown.CanReadAgain(read)
	}
	shown.Read(name, read)
	select {
	case <-begun:
		return nil
	case err := <-failed:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// An inspectorConsole is a console on this machine that has an inspector and no more.
type inspectorConsole struct{ options console.Options }

func addInspectorFlags(cmd *cobra.Command) *inspectorConsole {
	c := new(inspectorConsole)
	cmd.Flags().Var(config.Port(&c.options.Port), "console-port", "port of the inspector's page (default: any that is free)")
	return c
}

// A site is pages with their routes.
type site interface {
	Mount(*console.Server)
	// Home returns the path of the first page.
	Home() string
}

func (c *inspectorConsole) start(ctx context.Context, shown site, log *slog.Logger) (*console.Server, error) {
	server, err := console.Listen(ctx, transport.NewNetwork(), c.options, log)
	if err != nil {
		return nil, err
	}
	shown.Mount(server)
	server.Public.Handle("GET /{$}", http.RedirectHandler(shown.Home(), http.StatusFound))
	server.Start()
	return server, nil
}

// An inspectorPage is an [inspectorConsole] that is all that its command shows.
type inspectorPage struct {
	*inspectorConsole
	cmd       *cobra.Command
	readyFile string
	open      bool
}

func addInspectorPageFlags(cmd *cobra.Command) *inspectorPage {
	p := &inspectorPage{inspectorConsole: addInspectorFlags(cmd), cmd: cmd}
	flags := cmd.Flags()
	flags.StringVar(&p.readyFile, "ready-file", "", "once the page can be opened, write its address and token to this `file`")
	flags.BoolVar(&p.open, "open", true, "start the browser; with --open=false, only print the link")
	return p
}

// serve shows a page until ctx ends.
func (p *inspectorPage) serve(ctx context.Context, shown site, page string, log *slog.Logger) error {
	server, err := p.start(ctx, shown, log)
	if err != nil {
		return ignoreCanceled(err)
	}
	defer server.Close(ctx)
	p.cmd.PrintErrln("The inspector is at this link, until you press Ctrl-C:")
	link := server.Link(page)
	printStartup(p.cmd, link+"\n")
	removeReadyFile, err := writeReadyFile(p.readyFile, readyConsole(server))
	if err != nil {
		return err
	}
	defer removeReadyFile()
	if p.open {
		openInBrowser(p.cmd, link)
	}
	<-ctx.Done()
	return nil
}

func readyConsole(server *console.Server) map[string]string {
	return map[string]string{"console": server.Address, "console_token": server.Token}
}
