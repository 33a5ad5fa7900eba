package host

import (
	"context"
	"io"
)

// A Checker is a [Service] that reads files of the operator's. serve --check calls it after Flags
// and in the place of Open, so it has no data folder and no network.
type Checker interface {
	// Check loads all that the settings name, and writes whole lines on what it understood and what it
	// passed over. It returns an error for anything that would keep the game from starting.
	Check(ctx context.Context, report io.Writer) error
}
