// Package browsertest drives the pages in a real Chromium. It is for tests.
//
// Without Chromium a test skips, or with CI set, fails.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/retrowire/retrowire/internal/testutil"
)

// patience is generous, since only a failing test waits that long.
const patience = 90 * time.Second

// browser is shared by a package's tests, as it takes a while to start.
var browser struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

// Main runs a package's tests, and then ends the browser. Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	if browser.stop != nil {
		browser.stop()
	}
}

func sharedBrowser(t testing.TB) context.Context {
	t.Helper()
	testutil.SkipIfShort(t)
	path, found := findChromium()
	if !found {
		const advice = "Chromium is not on the PATH; install it, or name a Chrome in $CHROMIUM"
		if os.Getenv("CI") != "" {
			t.Fatal(advice)
		}
		t.Skip(advice)
	}
	browser.once.Do(func() {
		// As root, and only then, chromedp adds --no-sandbox.
		options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
			chromedp.ExecPath(path),
			chromedp.StartTimeout(patience),
			chromedp.DisableGPU,
			chromedp.Flag("force-prefers-reduced-motion", true), // Without a GPU, motion costs a core.
			chromedp.Flag("disable-quic", true),
			chromedp.Flag("disable-component-update", true),
			// Chromium calls its makers unasked; a test talks to loopback alone.
			chromedp.Flag("no-proxy-server", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		})
		allocator, endProcess := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, endSession := chromedp.NewContext(allocator)
		browser.ctx, browser.err = ctx, chromedp.Do(ctx)
		browser.stop = func() {
			_ = chromedp.Cancel(ctx) // Lets it finish writing the profile that is about to be removed.
			endSession()
			endProcess()
		}
	})
	if browser.err != nil {
		t.Fatalf("cannot start %s: %v", path, browser.err)
	}
	return browser.ctx
}

func findChromium() (path string, found bool) {
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, true
		}
	}
	return "", false
}
