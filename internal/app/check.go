package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/server/host"
)

// Check loads the operator's files for the named games, and writes what it found under a heading
// for each. It opens no port and no data folder. A failure in one game does not hide another's.
func (a *App) Check(ctx context.Context, names []string, out io.Writer) error {
	failures := []error{a.Network.Resolve(ctx)}
	for _, game := range a.Games {
		checker, ok := game.Service.(host.Checker)
		if !ok || !slices.Contains(names, game.Name) {
			continue
		}
		var report strings.Builder
		failures = append(failures, checker.Check(ctx, &report))
		if report.Len() == 0 {
			continue
		}
		indented := strings.ReplaceAll(strings.TrimSpace(report.String()), "\n", "\n  ")
		if _, err := fmt.Fprintf(out, "%s:\n  %s\n", game.Title, indented); err != nil {
			return err
		}
	}
	return errors.Join(failures...)
}
