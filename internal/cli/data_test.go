package cli

import (
	"io"
	"os"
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

	for _, line := range []string{"account add ann --password-stdin", "account ban ann", "board add team", "backup x.db", "restore x.db"} {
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
}
