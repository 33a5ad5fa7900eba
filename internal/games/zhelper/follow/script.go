package follow

// A script in FCEUX, BizHawk or Mesen passes on the game's memory through a file, since
// files are all that the three have in common.

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/template"
	"time"

	"github.com/retrowire/retrowire/internal/files"
)

const (
	// defaultFileName is in the user's home folder, which the script can find by itself.
	defaultFileName = ".retrowire-follow"
	// maxFileAge allows for a few of the script's writes, which come once a second, to be late.
	maxFileAge  = 3 * time.Second
	maxFileSize = 1 << 10
)

var errNoScript = errors.New("nothing writes it; run the script that 'retrowire follow --lua' prints, or unpause the emulator")

//go:embed follow.lua
var scriptSource string

// WriteScript writes the Lua script. That will report to the named file or, if the name is
// empty, to [DefaultScriptFile].
func WriteScript(w io.Writer, file string) error {
	script := template.Must(template.New("").Funcs(template.FuncMap{"lua": luaString}).Parse(scriptSource))
	return script.Execute(w, map[string]any{"File": file, "DefaultName": defaultFileName, "Spans": spans})
}

// DefaultScriptFile returns the file to which the script reports, or "" for a user without a home.
func DefaultScriptFile() string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, defaultFileName)
}

// luaString quotes text for every version of Lua, which have only decimal escapes in common.
func luaString(text string) string {
	var quoted strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03d`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + `"`
}

// A scriptFile is the path of the file to which the script reports.
type scriptFile string

func (f scriptFile) String() string { return "the Lua script's file " + string(f) }

func (f scriptFile) read(context.Context) (memory, error) {
	info, err := os.Stat(string(f))
	if err != nil || !info.Mode().IsRegular() || time.Since(info.ModTime()) > maxFileAge {
		return nil, errNoScript
	}
	file, err := os.Open(string(f))
	if err != nil {
		return nil, files.Cause(err)
	}
	defer func() { _ = file.Close() }()
	text, err := files.ReadText(file, maxFileSize)
	if err != nil {
		return nil, err
	}
	return parseReport(string(text))
}

// parseReport also fails for a file that the script is just writing.
func parseReport(text string) (memory, error) {
	m := memory{}
	for line := range strings.Lines(text) {
		if err := m.add(line); err != nil {
			return nil, err
		}
	}
	if !m.complete() {
		return nil, errors.New("it lacks some bytes; print the script again with 'retrowire follow --lua'")
	}
	return m, nil
}
