package browsertest

// Firefox is driven over WebDriver BiDi: https://www.w3.org/TR/webdriver-bidi/

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/retrowire/retrowire/internal/testutil"
)

// firefoxPreferences keep Firefox from calling its makers, since a test talks to loopback alone.
const firefoxPreferences = `user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("ui.prefersReducedMotion", 1);
`

type object = map[string]any

// firefox is shared by a package's tests, as it takes a while to start.
var firefox firefoxProcess

type firefoxProcess struct {
	once    sync.Once
	err     error
	profile string
	process *exec.Cmd

	mu     sync.Mutex // for one command at a time
	conn   *websocket.Conn
	lastID int
	faults map[string][]string // by window
}

func (f *firefoxProcess) start(path string) (err error) {
	f.profile, err = os.MkdirTemp("", "firefox")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(f.profile, "user.js"), []byte(firefoxPreferences), 0o600); err != nil {
		return err
	}
	ctx := context.Background()
	process := exec.CommandContext(ctx, path,
		"--headless", "--no-remote", "--remote-debugging-port=0", "--profile", f.profile)
	log, err := process.StderrPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	f.process = process
	defer time.AfterFunc(testutil.Timeout, func() { _ = process.Process.Kill() }).Stop()

	for lines := bufio.NewScanner(log); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "WebDriver BiDi listening on "); found {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return f.connect(ctx, address)
		}
	}
	return errors.New("it ended without opening its WebDriver port")
}

func (f *firefoxProcess) connect(ctx context.Context, address string) (err error) {
	f.conn, _, err = websocket.Dial(ctx, address+"/session", nil) //nolint:bodyclose // Dial closes it.
	if err != nil {
		return err
	}
	f.conn.SetReadLimit(-1)
	f.faults = make(map[string][]string)
	if err := f.call("session.new", object{"capabilities": object{}}, nil); err != nil {
		return err
	}
	return f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil)
}

func stopFirefox() {
	if firefox.process != nil {
		if firefox.conn == nil || firefox.call("browser.close", object{}, nil) != nil {
			_ = firefox.process.Process.Kill()
		}
		_ = firefox.process.Wait()
	}
	_ = os.RemoveAll(firefox.profile)
}

// call runs a command, and notes the uncaught exceptions that are reported meanwhile. It takes no
// context, since one that ended would close the connection that all tests share.
func (f *firefoxProcess) call(method string, params object, result any) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), testutil.Timeout)
	defer cancel()
	f.lastID++
	if err := wsjson.Write(ctx, f.conn, object{"id": f.lastID, "method": method, "params": params}); err != nil {
		return err
	}
	for {
		var reply struct {
			Type, Message string
			Result        json.RawMessage
			Params        struct {
				Type, Text string
				Source     struct{ Context string }
			}
		}
		switch err := wsjson.Read(ctx, f.conn, &reply); {
		case err != nil:
			return err
		case reply.Type == "error":
			return fmt.Errorf("%s: %s", method, reply.Message)
		case reply.Type == "success" && result == nil:
			return nil
		case reply.Type == "success":
			return json.Unmarshal(reply.Result, result)
		case strings.Contains(reply.Params.Text, "ws://"): // Firefox reports a lost WebSocket as it does an exception.
		case reply.Params.Type == "javascript":
			f.faults[reply.Params.Source.Context] = append(f.faults[reply.Params.Source.Context], reply.Params.Text)
		}
	}
}

// OpenFirefox is [Open] in Firefox. The page cannot run chromedp's actions.
func OpenFirefox(t testing.TB, url string) *Page {
	t.Helper()
	path := findBrowser(t, "FIREFOX", "firefox", "firefox-esr")
	firefox.once.Do(func() { firefox.err = firefox.start(path) })
	if firefox.err != nil {
		t.Fatalf("cannot start %s: %v", path, firefox.err)
	}
	p := &Page{Context: context.Background(), t: t}
	var created struct{ UserContext, Context string }
	p.check(firefox.call("browser.createUserContext", object{}, &created))
	user := created.UserContext
	t.Cleanup(func() { p.check(firefox.call("browser.removeUserContext", object{"userContext": user}, nil)) })
	p.check(firefox.call("browsingContext.create", object{"type": "window", "userContext": user}, &created))
	size := object{"width": defaultWidth, "height": defaultHeight}
	p.check(firefox.call("browsingContext.setViewport", object{"context": created.Context, "viewport": size}, nil))
	p.window = firefoxWindow(created.Context)
	p.failOnFaults()
	p.Navigate(url)
	return p
}
