package cli

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adrg/xdg"
)

func TestBesideTheServiceACommandMustSayWhoseDataItMeans(t *testing.T) {
	service, home := serviceDataDir, xdg.DataHome
	t.Cleanup(func() { serviceDataDir, xdg.DataHome = service, home })
	serviceDataDir, xdg.DataHome = t.TempDir(), t.TempDir()
	run := func(line string, more ...string) error {
		root := NewRootCommand()
		root.SetArgs(append(strings.Fields(line), more...))
		root.SetIn(strings.NewReader("long-enough\n"))
		root.SetOut(io.Discard)
		return root.ExecuteContext(t.Context())
	}

	for _, line := range []string{
		"account add ann --password-stdin", "account ban ann", "board add team", "backup x.db", "restore x.db",
	} {
		if err := run(line); err == nil || !strings.Contains(err.Error(), "--data "+serviceDataDir) {
			t.Errorf("%s: got %v", line, err)
		}
	}
	if made, _ := os.ReadDir(xdg.DataHome); len(made) > 0 {
		t.Errorf("the caller's own folder has %v", made)
	}
	if err := run("account add ann --password-stdin --data", defaultDataDir()); err != nil {
		t.Error(err)
	}

	xdg.DataHome = filepath.Join(serviceDataDir, ".local", "share")
	if err := run("board list"); err == nil || strings.Contains(err.Error(), xdg.DataHome) {
		t.Errorf("as the service's user: got %v", err)
	}
}

func TestACommandSaysWhenItStartsANewDataFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "mistyped")
	for _, isNew := range []bool{true, false} {
		var said strings.Builder
		root := NewRootCommand()
		root.SetArgs([]string{"account", "list", "--data", dir})
		root.SetOut(io.Discard)
		root.SetErr(&said)
		if err := root.ExecuteContext(t.Context()); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(said.String(), "no data in "+dir) != isNew {
			t.Errorf("with a new folder: %v, it said %q", isNew, &said)
		}
	}
}
