package browsertest

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A firefoxWindow is the id of a browsing context.
type firefoxWindow string

// WebDriver names the keys that type nothing by characters of Unicode's private area, and chromedp by others.
var (
	webDriverKeys = map[string]string{
		kb.Backspace: "\ue003", kb.Tab: "\ue004", kb.Enter: "\ue006", kb.Escape: "\ue00c", kb.Delete: "\ue017",
		kb.ArrowLeft: "\ue012", kb.ArrowUp: "\ue013", kb.ArrowRight: "\ue014", kb.ArrowDown: "\ue015",
	}
	webDriverModifiers = map[chromedp.Modifier]string{
		kb.ModifierShift: "\ue008", kb.ModifierCtrl: "\ue009", kb.ModifierAlt: "\ue00a", kb.ModifierMeta: "\ue03d",
	}
	webDriverButtons = map[input.MouseButton]int{input.MouseButtonMiddle: 1, input.MouseButtonRight: 2}
)

func (w firefoxWindow) navigate(_ context.Context, url string) error {
	return firefox.call("browsingContext.navigate", object{"context": w, "url": url, "wait": "complete"}, nil)
}

func (w firefoxWindow) evaluate(expression string, result any) error {
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	params := object{
		"expression":   "Promise.resolve((" + expression + ")).then(value => JSON.stringify(value ?? null))",
		"target":       object{"context": w},
		"awaitPromise": true,
	}
	if err := firefox.call("script.evaluate", params, &reply); err != nil {
		return err
	}
	if reply.ExceptionDetails != nil {
		return errors.New(reply.ExceptionDetails.Text)
	}
	return json.Unmarshal([]byte(reply.Result.Value), result)
}

func (w firefoxWindow) perform(device string, actions ...object) error {
	source := object{"type": device, "id": device, "actions": actions}
	return firefox.call("input.performActions", object{"context": w, "actions": []object{source}}, nil)
}

func moveTo(x, y float64) object { return object{"type": "pointerMove", "x": int(x), "y": int(y)} }

func (w firefoxWindow) hover(_ context.Context, x, y float64) error {
	return w.perform("pointer", moveTo(x, y))
}

func (w firefoxWindow) click(_ context.Context, x, y float64, options []chromedp.MouseOption) error {
	var event input.DispatchMouseEventParams
	for _, option := range options {
		option(&event)
	}
	button := webDriverButtons[event.Button]
	down, up := object{"type": "pointerDown", "button": button}, object{"type": "pointerUp", "button": button}
	return w.perform("pointer", moveTo(x, y), down, up)
}

func (w firefoxWindow) pressKeys(_ context.Context, keys string, modifiers []chromedp.Modifier) error {
	var hold, presses, release []object
	for _, modifier := range modifiers {
		hold = append(hold, object{"type": "keyDown", "value": webDriverModifiers[modifier]})
		release = append(release, object{"type": "keyUp", "value": webDriverModifiers[modifier]})
	}
	for _, r := range keys {
		key, named := webDriverKeys[string(r)]
		if !named {
			key = string(r)
		}
		presses = append(presses, object{"type": "keyDown", "value": key}, object{"type": "keyUp", "value": key})
	}
	return w.perform("key", slices.Concat(hold, presses, release)...)
}

func (w firefoxWindow) screenshot(context.Context) ([]byte, error) {
	var png struct{ Data []byte }
	err := firefox.call("browsingContext.captureScreenshot", object{"context": w}, &png)
	return png.Data, err
}

func (w firefoxWindow) faults() []string {
	firefox.mu.Lock()
	defer firefox.mu.Unlock()
	return firefox.faults[string(w)]
}
