package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema/gen/lua/luatest"
	"github.com/retrowire/retrowire/internal/testutil"
)

// A tutorial's block is a file, which the line before it names, or a session.
var tutorialBlock = regexp.MustCompile("(?s)(?:`([\\w.]+)`[ a-z]*:\n\n)?```(wire|go|text|console)\n(.*?)```")

func TestTutorial(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("the tutorial's commands are a Unix shell's")
	}
	luatest.Require(t)
	page, err := os.ReadFile("../../docs/tools/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	save := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	checkout, _ := filepath.Abs("../..")
	save("go.mod", "module snail\n\ngo 1.26.0\n")
	save("go.work", fmt.Sprintf("go 1.26.0\n\nuse .\nuse %q\n", checkout))

	commands := 0
	for _, block := range tutorialBlock.FindAllStringSubmatch(string(page), -1) {
		if block[2] != "console" {
			save(block[1], block[3])
			continue
		}
		for _, step := range strings.Split("\n"+block[3], "\n$ ")[1:] {
			command, want, _ := strings.Cut(step, "\n")
			var complaints strings.Builder
			shell := exec.CommandContext(t.Context(), "sh", "-c", command)
			shell.Dir, shell.Stderr = dir, &complaints
			if got, err := shell.Output(); err != nil || strings.TrimSpace(string(got)) != strings.TrimSpace(want) {
				t.Errorf("$ %s\n%s%v %s\nwant:\n%s", command, got, err, &complaints, want)
			}
			commands++
		}
	}
	if want := strings.Count(string(page), "\n$ "); commands != want {
		t.Errorf("ran %d of %d commands", commands, want)
	}
}
