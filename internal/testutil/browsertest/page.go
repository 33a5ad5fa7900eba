package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A Page is a window with storage of its own, as if on another machine. Its
// methods take CSS selectors, wait for what they need, and end the test on
// failure. So does an uncaught exception, or a breach of the security policy.
type Page struct {
	// Context is for what only chromedp itself can do.
	Context context.Context
	t       testing.TB
}

// Open loads a page at 1280 by 900, after any actions that set it up.
func Open(t testing.TB, url string, setup ...chromedp.Action[chromedp.Void]) *Page {
	t.Helper()
	ctx, closeWindow := chromedp.NewContext(sharedBrowser(t), chromedp.WithNewBrowserContext())
	p := &Page{ctx, t}
	t.Cleanup(closeWindow)
	p.check(chromedp.Do(ctx)) // The first call owns the window, so it must have no deadline.
	p.watchForFaults()
	p.Do(chromedp.EmulateViewport(1280, 900), chromedp.Steps(setup...), chromedp.Navigate(url))
	return p
}

func (p *Page) watchForFaults() {
	var mu sync.Mutex
	var faults []string
	p.check(chromedp.Listen(p.Context, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			text, _ := json.Marshal(event.ExceptionDetails)
			faults = append(faults, string(text))
		case *log.EventEntryAdded:
			if event.Entry.Source == "security" {
				faults = append(faults, event.Entry.Text)
			}
		}
	}))
	p.t.Cleanup(func() {
		mu.Lock()
		defer mu.Unlock()
		for _, fault := range faults {
			p.t.Errorf("in the page: %s", fault)
		}
	})
}

func (p *Page) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Run returns the result of one of chromedp's actions.
func Run[T any](p *Page, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.Context, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	p.check(err)
	return result
}

// Do runs chromedp's actions.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	Run(p, chromedp.Steps(actions...))
}

// Eval returns the value of a JavaScript expression, or of the promise that it
// gives. Each %s in it stands for an argument, as JSON.
func Eval[T any](p *Page, expression string, args ...any) T {
	p.t.Helper()
	return Run(p, chromedp.Evaluate[T](script(expression, args), chromedp.EvalAwaitPromise))
}

func script(expression string, args []any) string {
	if len(args) == 0 {
		return expression
	}
	literals := make([]any, len(args))
	for i, arg := range args {
		literals[i], _ = json.Marshal(arg)
	}
	return fmt.Sprintf(expression, literals...)
}

// Wait returns once an expression, written as for [Eval], is truthy.
func (p *Page) Wait(expression string, args ...any) {
	p.t.Helper()
	condition := script(expression, args)
	ctx, cancel := context.WithTimeout(p.Context, patience)
	defer cancel()
	for {
		holds, err := chromedp.Run(ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")) // It fails during a reload.
		if holds {
			return
		}
		if ctx.Err() != nil {
			p.t.Fatalf("gave up waiting for %s (%v); the page says:\n%s", condition, err, Eval[string](p, "document.body.innerText"))
		}
		time.Sleep(15 * time.Millisecond)
	}
}

// WaitFor returns once an element is there.
func (p *Page) WaitFor(selector string) {
	p.t.Helper()
	p.Wait("document.querySelector(%s)", selector)
}

// WaitGone returns once no such element is there.
func (p *Page) WaitGone(selector string) {
	p.t.Helper()
	p.Wait("!document.querySelector(%s)", selector)
}

// WaitText returns once some such element has the text in it.
func (p *Page) WaitText(selector, text string) {
	p.t.Helper()
	p.Wait("[...document.querySelectorAll(%s)].some(e => e.textContent.includes(%s))", selector, text)
}

// Center scrolls an element into view, and returns where its middle is.
func (p *Page) Center(selector string) (x, y float64) {
	p.t.Helper()
	return p.center(script("document.querySelector(%s)", []any{selector}))
}

func (p *Page) center(element string) (x, y float64) {
	p.t.Helper()
	p.Wait(element)
	at := Eval[[2]float64](p, `(e => {
		e.scrollIntoView({block: "nearest", inline: "nearest"});
		const box = e.getBoundingClientRect();
		return [box.x + box.width/2, box.y + box.height/2];
	})(`+element+")")
	return at[0], at[1]
}

// Hover moves the mouse onto an element.
func (p *Page) Hover(selector string) {
	p.t.Helper()
	x, y := p.Center(selector)
	p.Do(chromedp.MouseEvent(chromedp.MouseMoved, x, y))
}

// Click clicks an element with the mouse.
func (p *Page) Click(selector string, options ...chromedp.MouseOption) {
	p.t.Helper()
	x, y := p.Center(selector)
	p.Do(chromedp.MouseClickXY(x, y, options...))
}

// Press clicks the enabled button that has this label or text. While a dialog is
// open, it looks only there.
func (p *Page) Press(name string) {
	p.t.Helper()
	p.Do(chromedp.MouseClickXY(p.center(script(
		`[...(document.querySelector("dialog[open]") ?? document).querySelectorAll("button:enabled")]
			.find(b => (b.ariaLabel ?? b.textContent.trim()) === %s)`, []any{name}))))
}

// Type presses keys, which may be those of chromedp's package kb.
func (p *Page) Type(keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	p.Do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// Screenshot saves the window as NAME.png in the folder that $SCREENSHOTS names.
// Without one it does nothing.
func (p *Page) Screenshot(name string) {
	p.t.Helper()
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		p.check(os.WriteFile(filepath.Join(dir, name+".png"), Run(p, chromedp.CaptureScreenshot()), 0o600))
	}
}
