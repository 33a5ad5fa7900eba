package browsertest

import "github.com/chromedp/chromedp"

// OpenTab loads a page in another tab of the same browser, which shares this one's storage.
func (p *Page) OpenTab(url string) *Page {
	p.t.Helper()
	ctx, closeTab := chromedp.NewContext(p.Context)
	tab := &Page{Context: ctx, t: p.t}
	p.t.Cleanup(closeTab)
	tab.check(chromedp.Do(ctx)) // The first call owns the tab, so it must have no deadline.
	tab.watchForFaults()
	tab.Do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(url))
	return tab
}
