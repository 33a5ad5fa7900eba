package cli

import (
	"context"
	"log/slog"
	"sync"

	"github.com/spf13/cobra"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
)

// reloadSchemas follows the files of the protocols until ctx ends, and tells of each save on
// standard error and in the inspector, if there is one.
func reloadSchemas(
	ctx context.Context, cmd *cobra.Command, protocols []*traffic.Protocol, shown *inspector.Inspector, log *slog.Logger,
) {
	var oneAtATime sync.Mutex
	for _, p := range protocols {
		if p.File == nil {
			continue
		}
		go p.File.Watch(ctx, func(mistakes error) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			if shown != nil {
				shown.SchemaSaved(p.Name(), mistakes)
			}
			if mistakes == nil {
				log.Info("reloaded the schema", "file", p.File.Path)
				return
			}
			log.Warn("the schema has a mistake, so the last good one stays in use", "file", p.File.Path)
			// The log would put the mistakes on one line, where their source could not be underlined.
			printError(cmd, mistakes)
		})
	}
}
