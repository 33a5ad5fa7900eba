package browsertest

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/retrowire/retrowire/internal/testutil"
)

// chromium is shared by a package's tests, as it takes a while to start.
var chromium struct {
	once sync.Once
	ctx  context.Context
	stop func()
	err  error
}

func startChromium(path string) {
	// As root, and only then, chromedp adds --no-sandbox.
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path),
		chromedp.StartTimeout(testutil.Timeout),
		chromedp.DisableGPU,
		chromedp.Flag("force-prefers-reduced-motion", true), // Without a GPU, motion costs a core.
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		// Chromium calls its makers unasked, and a test talks to loopback alone.
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	})
	allocator, endProcess := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, endSession := chromedp.NewContext(allocator)
	chromium.ctx, chromium.err = ctx, chromedp.Do(ctx)
	chromium.stop = func() {
		_ = chromedp.Cancel(ctx) // This lets it finish writing the profile that is about to be removed.
		endSession()
		endProcess()
	}
}

func stopChromium() {
	if chromium.stop != nil {
		chromium.stop()
	}
}

// A Step is one of chromedp's actions that gives no result.
type Step = chromedp.Action[chromedp.Void]

// Open loads a page in Chromium at 1280 by 900, after any actions that set it up.
func Open(t testing.TB, url string, setup ...Step) *Page {
	t.Helper()
	path := findBrowser(t, "CHROMIUM", "google-chrome", "chromium-browser", "chromium")
	chromium.once.Do(func() { startChromium(path) })
	if chromium.err != nil {
		t.Fatalf("cannot start %s: %v", path, chromium.err)
	}
	return openTarget(chromium.ctx, t, url, setup, chromedp.WithNewBrowserContext())
}

// OpenTab loads a page in another tab of Chromium, which shares this one's storage.
func (p *Page) OpenTab(url string) *Page {
	p.t.Helper()
	return openTarget(p.Context, p.t, url, nil)
}

func openTarget(parent context.Context, t testing.TB, url string, setup []Step, options ...chromedp.ContextOption) *Page {
	t.Helper()
	ctx, closeWindow := chromedp.NewContext(parent, options...)
	w := new(chromiumWindow)
	p := &Page{Context: ctx, t: t, window: w}
	t.Cleanup(closeWindow)
	p.check(chromedp.Do(ctx)) // The first call owns the window, so it must have no deadline.
	p.check(chromedp.Listen(ctx, w.noteFault))
	p.failOnFaults()
	p.Do(chromedp.EmulateViewport(defaultWidth, defaultHeight), chromedp.Steps(setup...))
	p.Navigate(url)
	return p
}

// A chromiumWindow is found by the context that its methods are given.
type chromiumWindow struct {
	mu    sync.Mutex
	noted []string
}

func (*chromiumWindow) navigate(ctx context.Context, url string) error {
	return chromedp.Do(ctx, chromedp.Navigate(url))
}

func (*chromiumWindow) hover(ctx context.Context, x, y float64) error {
	return chromedp.Do(ctx, chromedp.MouseEvent(chromedp.MouseMoved, x, y))
}

func (*chromiumWindow) click(ctx context.Context, x, y float64, options []chromedp.MouseOption) error {
	return chromedp.Do(ctx, chromedp.MouseClickXY(x, y, options...))
}

func (*chromiumWindow) pressKeys(ctx context.Context, keys string, modifiers []chromedp.Modifier) error {
	return chromedp.Do(ctx, chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

func (*chromiumWindow) screenshot(ctx context.Context) ([]byte, error) {
	return chromedp.Run(ctx, chromedp.CaptureScreenshot())
}

func (w *chromiumWindow) noteFault(event any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		text, _ := json.Marshal(event.ExceptionDetails)
		w.noted = append(w.noted, string(text))
	case *log.EventEntryAdded:
		if event.Entry.Source == "security" {
			w.noted = append(w.noted, event.Entry.Text)
		}
	}
}

func (w *chromiumWindow) faults() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.noted
}
