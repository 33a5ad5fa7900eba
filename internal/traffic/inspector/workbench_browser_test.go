package inspector_test

import (
	"context"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
)

const (
	editor      = `document.querySelector(".editor")?.shadowRoot`
	activeLine  = editor + `?.querySelector(".cm-activeLine")?.textContent`
	editorLines = `[...` + editor + `?.querySelectorAll(".cm-line") ?? []].map(e => e.textContent).join("\n")`
)

func openWorkbench(t *testing.T) page {
	p := mount(t, inspector.ForCapture(must(builtIn()))).open(inspector.WorkbenchPage)
	p.WaitText(".diagnostics", "No mistakes")
	return p
}

func (p page) waitSchema(part string) { p.Wait(editorLines+".includes(%s)", part) }

// toEnd puts the caret at the end of the schema.
func (p page) toEnd() {
	p.Click(".editor")
	p.Type(kb.End, chromedp.ModifierCtrl)
}

// pressKey sends a key with its text, as a keyboard does. Type sends the text apart, and
// then it arrives even though the editor has handled the key.
func (p page) pressKey(key, text string) {
	p.Do(func(ctx context.Context, _ *chromedp.Target) (chromedp.Void, error) {
		_, err := chromedp.Call(ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: key, Text: text})
		return chromedp.Void{}, err
	})
}

func (p page) typeLines(lines ...string) {
	for i, line := range lines {
		if i > 0 {
			p.pressKey("Enter", "\r")
		}
		p.Type(line)
	}
}

func (p page) pickProtocol(name string) {
	browsertest.Eval[bool](p.Page, `(e => (e.value = %s, e.dispatchEvent(new Event("change"))))(document.querySelector(%s))`,
		name, `select[aria-label="Protocol"]`)
}

func TestWorkbenchDecodesAsYouType(t *testing.T) {
	p := openWorkbench(t)
	p.waitAll(".field .name", "length id name running facing health x y unknown")
	p.Hover(`[data-path="unknown"]`)
	p.WaitText(".readings", "1.5")
	p.Screenshot("workbench")

	p.toEnd()
	p.Type(kb.ArrowUp + kb.ArrowUp + kb.End)
	p.Type(kb.Home, chromedp.ModifierShift)
	p.Type("speed: f33")
	p.WaitText(".diagnostics", "f33")
	p.Wait(editor + `.querySelector(".cm-lintRange-error")?.textContent === "f33"`)
	p.WaitFor(".stale .field")
	p.Screenshot("workbench-mistake")
	p.Type(kb.Backspace + "2")
	p.WaitText(`[data-path="speed"]`, "1.5")

	p.retype(".pasted textarea", "00 10 01 03 42 6f 62 b1 01 f4 ff fb 40 20 00 0g")
	p.WaitText(".pasted .failure", "column")
	p.Type(kb.Backspace + "0")
	p.WaitText(`[data-path="speed"]`, "2.5")

	p.Do(chromedp.Reload())
	p.WaitText(`[data-path="speed"]`, "2.5")
	p.Press("Reset")
	p.WaitFor("dialog[open]")
	p.Press("Reset")
	p.WaitFor(`[data-path="unknown"]`)
	p.waitSchema("unknown: [..]byte opaque")
}

func TestEditorIndentsCompletesAndGoesToAMistakeOnce(t *testing.T) {
	p := openWorkbench(t)
	p.toEnd()
	p.typeLines("message Turn = Packet(2) {", "to: Fac")
	p.Wait(editor + `.querySelector(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)")?.textContent === "Facing"`)
	p.Screenshot("workbench-completion")
	p.pressKey("Tab", "")
	p.typeLines("", "by: u6", "at: Plce", "}", "")
	p.waitSchema("message Turn = Packet(2) {\n\tto: Facing\n\tby: u6\n\tat: Plce\n}\n")

	p.WaitText(".diagnostics", "Plce")
	p.Click(".diagnostics button")
	p.Type("[2]")
	p.waitSchema("\tat: [2]Plce\n")
	p.toEnd()
	p.Type("// the end")
	p.waitSchema("\tat: [2]Plce\n}\n// the end")
}

func TestWorkbenchTabsKeepEachOthersEdits(t *testing.T) {
	first := openWorkbench(t)
	second := page{first.OpenTab(browsertest.Eval[string](first.Page, "location.href"))}
	second.WaitText(".diagnostics", "No mistakes")

	first.toEnd()
	first.Type("// first")
	second.waitSchema("// first")
	second.pickProtocol("zhelper")
	second.waitSchema("protocol zhelper")
	second.toEnd()
	second.Type("// second")

	first.Do(chromedp.Reload())
	first.waitSchema("// first")
	first.pickProtocol("zhelper")
	first.waitSchema("protocol zhelper")
	first.toEnd()
	first.waitSchema("// second")
}

func TestWorkbenchKeepsNoRevealedPassword(t *testing.T) {
	p := withMessages(t, login).open(inspector.ListPage)
	p.choose(1)
	p.Press("Reveal secrets")
	p.WaitText(`[data-path="password"]`, "hunter2")
	p.openInWorkbench()
	p.WaitText(`[data-path="name"]`, "Ann")
	p.waitNoPassword()

	p.Press("Reveal")
	p.WaitText(`[data-path="password"]`, "hunter2")
	p.Wait(`document.querySelector("textarea").value.includes("68 75 6e")`)
	p.cutOff(true)
	p.Press("Mask secrets")
	p.waitNoPassword()

	p.cutOff(false)
	p.WaitText(`[data-path="name"]`, "Ann")
	p.Press("Reveal")
	p.WaitText(`[data-path="password"]`, "hunter2")
	p.Do(chromedp.Reload())
	p.WaitText(`[data-path="name"]`, "Ann")
	p.waitNoPassword()
}

func TestWorkbenchSaysWhenItCannotCheck(t *testing.T) {
	p := openWorkbench(t)
	p.cutOff(true)
	p.toEnd()
	p.Type("mesage Broken")
	p.waitAll(".diagnostics", "Not checked. The server cannot be reached.")
	p.cutOff(false)
	p.WaitText(".diagnostics", "did you mean message")
}

func TestWhatTheWorkbenchSavesIsAWholeSchema(t *testing.T) {
	p := openWorkbench(t)
	save := func(name string) string {
		p.Press("Save")
		p.Wait(`window.savedAs === %s && window.saved?.includes("protocol " + %s)`, name+".wire", name)
		return browsertest.Eval[string](p.Page, "window.saved")
	}
	p.Click(".editor")
	p.Type(kb.Home, chromedp.ModifierCtrl)
	p.Type(kb.ArrowDown + kb.End + kb.ArrowLeft + kb.ArrowLeft + "2")
	save("mygame2")

	for _, original := range must(builtIn()) {
		p.pickProtocol(original.Name())
		p.waitSchema("protocol " + original.Name())
		p.toEnd()
		p.Type("const added = 1")
		text := save(original.Name())
		saved, err := schema.Parse(schema.NewSource("saved.wire", text))
		if err != nil || len(saved.Messages) != len(original.Schema().Messages) || !strings.Contains(text, "const added") {
			t.Errorf("%s: %.500v", original.Name(), err)
		}
	}
}
