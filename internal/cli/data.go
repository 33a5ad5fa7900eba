package cli

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/files"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/store"
)

// A dataFlag is --data: the absolute path of the data folder.
type dataFlag struct {
	dir   string
	given bool
}

// serviceDataDir is the data folder of the service that the .deb installs.
var serviceDataDir = "/var/lib/retrowire"

func defaultDataDir() string { return filepath.Join(xdg.DataHome, "retrowire") }

// addDataFlag gives the flag to cmd and its subcommands.
func addDataFlag(cmd *cobra.Command) *dataFlag {
	data := &dataFlag{dir: defaultDataDir()}
	cmd.PersistentFlags().Var(data, "data", "the data folder")
	cobra.CheckErr(cmd.MarkPersistentFlagDirname("data"))
	return data
}

func (d *dataFlag) String() string { return d.dir }
func (d *dataFlag) Type() string   { return "folder" }

func (d *dataFlag) Set(path string) (err error) {
	if path == "" { // Most likely an unset shell variable, which must not mean here.
		return usageErrorf("give the path of a folder")
	}
	d.dir, err = filepath.Abs(path)
	d.given = true
	return err
}

// checkUnambiguous refuses to guess between the service's data and the caller's own, on a machine that has both.
func (d *dataFlag) checkUnambiguous() error {
	if d.given || !hasService() {
		return nil
	}
	if strings.HasPrefix(d.dir, serviceDataDir+string(filepath.Separator)) { // The service's user has no other data.
		return fmt.Errorf("add --data %s for the service's data", serviceDataDir)
	}
	return fmt.Errorf("this machine has the retrowire service, so say whose data you mean: "+
		"run this with sudo -u retrowire and --data %s for the service's, or with --data %s for your own",
		serviceDataDir, d.dir)
}

func hasService() bool {
	_, err := os.Stat(serviceDataDir)
	return err == nil
}

// checkExists keeps a mistyped path from becoming a new, empty data folder.
func (d *dataFlag) checkExists() error {
	if err := d.checkUnambiguous(); err != nil {
		return err
	}
	if !store.Exists(d.dir) {
		return fmt.Errorf("there is no data in %s; give the server's data folder with --data", d.dir)
	}
	return nil
}

// call runs one operator action on the folder, as [console.Access.Call] does.
func (d *dataFlag) call(cmd *cobra.Command, method, path string, request, result any) error {
	if err := d.checkUnambiguous(); err != nil {
		return err
	}
	fresh := d.given && !store.Exists(d.dir)
	return app.Operate(cmd.Context(), d.dir, func(api console.Access) error {
		if fresh { // Otherwise a mistyped path looks like a server that has lost its data.
			cmd.PrintErrf("There was no data in %s, so this starts a new data folder there.\n", d.dir)
		}
		return api.Call(cmd.Context(), method, path, request, result)
	})
}

func addForceFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("force", false, "replace FILE if it exists")
}

// download saves what a route gives as a file, whole or not at all.
func (d *dataFlag) download(cmd *cobra.Command, route, path string, force bool) error {
	return d.saveAs(cmd, path, force, func(f *os.File) error { return d.call(cmd, http.MethodGet, route, nil, f) })
}

// saveAs has fill write a file, whole or not at all. It replaces one only by force.
func (d *dataFlag) saveAs(cmd *cobra.Command, path string, force bool, fill func(*os.File) error) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if store.IsDatabase(d.dir, info) {
			return fmt.Errorf("%s is the server's own database; choose another name", path)
		}
		if info.Size() > 0 && !force {
			return fmt.Errorf("%s exists; choose another name, or replace it with --force", path)
		}
	}
	catchSignals(cmd) // An interrupted download removes its temporary file.
	return files.Replace(path, fill)
}

// report prints one line of a command's result.
func report(cmd *cobra.Command, format string, args ...any) error {
	_, err := fmt.Fprintf(cmd.OutOrStdout(), format+"\n", args...)
	return err
}
