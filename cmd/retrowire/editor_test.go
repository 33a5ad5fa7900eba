package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/retrowire/retrowire/internal/testutil"
)

// Neovim is set up as the manual says, and the script uses it by its keys.
func TestNeovimUsesTheLanguageServer(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	nvim, home := testutil.FindProgram(t, "nvim"), t.TempDir()
	script, _ := filepath.Abs("testdata/neovim.lua")
	if err := os.CopyFS(filepath.Join(home, "nvim/pack/retrowire/start/wire"), os.DirFS("../../editors/vim")); err != nil {
		t.Fatal(err)
	}
	editor := exec.CommandContext(t.Context(), nvim, "--headless", "-n", "-i", "NONE", "-S", script, "-c", "cquit")
	editor.Dir, editor.Env = home, os.Environ()
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"} {
		editor.Env = append(editor.Env, name+"="+home)
	}
	if out, err := editor.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
