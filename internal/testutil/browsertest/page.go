package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/retrowire/retrowire/internal/testutil"
)

const defaultWidth, defaultHeight = 1280, 900

// A Page is a window with storage of its own, as if on another machine. Its
// methods take CSS selectors, wait for what they need, and end the test on
// failure. So does an uncaught exception, or a breach of the security policy.
type Page struct {
	// Context is for what only chromedp itself can do.
	Context context.Context
	t       testing.TB
	window  window
}

func (p *Page) failOnFaults() {
	p.t.Cleanup(func() {
		for _, fault := range p.window.faults() {
			p.t.Errorf("in the page: %s", fault)
		}
	})
}

// within runs one step, and ends the test if that fails or takes too long.
func (p *Page) within(step func(context.Context) error) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.Context, testutil.Timeout)
	defer cancel()
	p.check(step(ctx))
}

// Navigate loads another address in the window.
func (p *Page) Navigate(url string) {
	p.t.Helper()
	p.within(func(ctx context.Context) error { return p.window.navigate(ctx, url) })
}

func (p *Page) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// Run returns the result of one of chromedp's actions.
func Run[T any](p *Page, action chromedp.Action[T]) (result T) {
	p.t.Helper()
	p.within(func(ctx context.Context) (err error) {
		result, err = chromedp.Run(ctx, action)
		return err
	})
	return result
}

// Do runs chromedp's actions.
func (p *Page) Do(actions ...Step) {
	p.t.Helper()
	Run(p, chromedp.Steps(actions...))
}

// Eval returns the value of a JavaScript expression, or of the promise that it
// gives. Each %s in it stands for an argument, as JSON.
func Eval[T any](p *Page, expression string, args ...any) (result T) {
	p.t.Helper()
	p.within(func(ctx context.Context) (err error) {
		result, err = evaluate[T](ctx, p.window, script(expression, args))
		return err
	})
	return result
}

// evaluate is no method of [window], since methods cannot have type parameters.
func evaluate[T any](ctx context.Context, w window, expression string) (result T, err error) {
	if w, inFirefox := w.(firefoxWindow); inFirefox {
		err = w.evaluate(expression, &result)
		return result, err
	}
	return chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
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
	ctx, cancel := context.WithTimeout(p.Context, testutil.Timeout)
	defer cancel()
	for {
		holds, err := evaluate[bool](ctx, p.window, "Boolean("+condition+")") // It fails during a reload.
		if holds {
			return
		}
		if ctx.Err() != nil {
			text := Eval[string](p, "document.body.innerText")
			p.t.Fatalf("gave up waiting for %s (%v); the page says:\n%s", condition, err, text)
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
	p.within(func(ctx context.Context) error { return p.window.hover(ctx, x, y) })
}

// Click clicks an element with the mouse.
func (p *Page) Click(selector string, options ...chromedp.MouseOption) {
	p.t.Helper()
	x, y := p.Center(selector)
	p.within(func(ctx context.Context) error { return p.window.click(ctx, x, y, options) })
}

// Press clicks the enabled button that has this label or text. While a dialog is
// open, it looks only there.
func (p *Page) Press(name string) {
	p.t.Helper()
	x, y := p.center(script(
		`[...(document.querySelector("dialog[open]") ?? document).querySelectorAll("button:enabled")]
			.find(b => (b.ariaLabel ?? b.textContent.trim()) === %s)`, []any{name}))
	p.within(func(ctx context.Context) error { return p.window.click(ctx, x, y, nil) })
}

// Type presses keys, which may be those of chromedp's package kb.
func (p *Page) Type(keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	p.within(func(ctx context.Context) error { return p.window.pressKeys(ctx, keys, modifiers) })
}

// Screenshot saves the window as NAME.png in the folder that $SCREENSHOTS names.
// Without one it does nothing.
func (p *Page) Screenshot(name string) {
	p.t.Helper()
	dir := os.Getenv("SCREENSHOTS")
	if dir == "" {
		return
	}
	p.within(func(ctx context.Context) error {
		png, err := p.window.screenshot(ctx)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name+".png"), png, 0o600)
	})
}
