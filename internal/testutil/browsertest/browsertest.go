// Package browsertest drives the pages in a real Chromium or Firefox. It is for tests.
//
// A test skips under -short, and without its browser. $CHROMIUM and $FIREFOX can name the programs.
package browsertest

import (
	"context"
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/retrowire/retrowire/internal/testutil"
)

// Main runs a package's tests, and then ends the browsers that they have shared. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	stopChromium()
	stopFirefox()
}

// A window is what each browser has to do in its own way.
type window interface {
	navigate(ctx context.Context, url string) error
	hover(ctx context.Context, x, y float64) error
	click(ctx context.Context, x, y float64, options []chromedp.MouseOption) error
	pressKeys(ctx context.Context, keys string, modifiers []chromedp.Modifier) error
	screenshot(ctx context.Context) ([]byte, error)
	// faults returns the page's uncaught exceptions, and its breaches of the security policy.
	faults() []string
}

// findBrowser returns the program that an environment variable names, or else the first of the usual ones.
func findBrowser(t testing.TB, variable string, names ...string) string {
	t.Helper()
	testutil.SkipIfShort(t)
	return testutil.FindProgram(t, append([]string{os.Getenv(variable)}, names...)...)
}
