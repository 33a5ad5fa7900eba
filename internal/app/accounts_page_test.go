package app_test

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
)

func (s server) wantLogin(name, password string, want error) {
	s.t.Helper()
	if _, found := s.Accounts.Find(name); !found { // A login would make it.
		s.t.Fatalf("there is no account %s", name)
	}
	if _, err := s.Accounts.Login(s.t.Context(), netip.IPv6Loopback(), name, password); !errors.Is(err, want) {
		s.t.Errorf("the login of %s gave %v, want %v", name, err, want)
	}
}

func TestAccountsPage(t *testing.T) {
	s := demo(t, "worlds")
	p := s.open("accounts")
	const name = "a/b?#" + markup // which a route must take too
	p.Press("Add an account")
	fill(p, "name", name)
	fill(p, "password", password)
	p.Press("Add")
	p.WaitText("dialog", "This name cannot be typed into Worlds")
	p.Press("Close")
	shownAsText(t, p, "td")

	press(p, "Make admin: "+name)
	p.WaitText(".tag", "admin")
	press(p, "Set password: "+name)
	fill(p, "password", "changed")
	p.Press("Set")
	p.WaitText("dialog h2", "Changed the password")
	p.Press("Close")
	s.wantLogin(name, "changed", nil)

	press(p, "Mute: "+name)
	fill(p, "reason", "spam")
	p.Wait(`document.querySelector("select").value = "12"`)
	p.Press("Mute")
	p.WaitText(".tag", "muted until")
	press(p, "Unmute: "+name)
	p.WaitFor(`button[aria-label="Mute: ` + name + `"]`)

	testutil.Eventually(t, "a bot is online", func() bool {
		_, online := s.find("/api/worlds/players", "demo1")
		return online
	})
	press(p, "Ban: demo1")
	p.Press("Ban")
	p.WaitText(".tag", "banned")
	testutil.Eventually(t, "it is gone", func() bool {
		_, online := s.find("/api/worlds/players", "demo1")
		return !online
	})
	press(p, "Unban: demo1")
	p.WaitFor(`button[aria-label="Ban: demo1"]`)

	press(p, "Remove: "+name)
	p.Press("Cancel")
	s.wantLogin(name, "changed", nil)
	press(p, "Remove: "+name)
	p.Press("Remove")
	p.WaitGone(`button[aria-label="Remove: ` + name + `"]`)

	p.Click(`nav a[href="./log"]`)
	p.WaitText("tr", "remove"+name)
	p.Click(`input[type="search"]`)
	p.Type("SPAM")
	p.Wait(`document.querySelectorAll("tbody tr").length === 1`)
	shownAsText(t, p, "td")
}

func TestADoubleClickActsOnce(t *testing.T) {
	s := serve(t)
	s.addAccount("Ann", false)
	p := s.open("accounts")
	const action = "td.actions .action"
	x, y := p.Center(action)
	p.Do(chromedp.MouseClickXY(x, y))
	p.WaitText(action, "Make player")
	p.Click(action, chromedp.ClickCount(2))

	press(p, "Remove: Ann")
	p.Click("dialog .danger", chromedp.ClickCount(2)) // As if it had opened under the pointer.
	p.Press("Cancel")
	if log := get[[]account.AuditEntry](s, console.AdminLogRoute); len(log) != 2 || log[1].Action != "admin" {
		t.Errorf("the log has %+v", log)
	}
}

func TestADialogGivesNoAdviceForTheCommandLine(t *testing.T) {
	s := serve(t)
	s.addAccount("Ann", false)
	p := s.open("accounts")
	p.Press("Add an account")
	fill(p, "name", "ann")
	fill(p, "password", password)
	p.Press("Add")
	p.WaitText("dialog .refusal", "choose another, or give that one a new password.")
}

func TestEveryActionIsInSightAtAnyWidth(t *testing.T) {
	s := demo(t, games.Names()...)
	name := strings.Repeat("W", account.MaxName)
	s.addAccount(name, true)
	sanction := &account.Sanction{Until: time.Now().Add(time.Hour), Reason: strings.Repeat("was rude. ", 20)}
	_, err := s.Accounts.SetBan(t.Context(), account.Operator, name, sanction)
	check(t, err)
	s.invite()

	p := s.open("")
	for _, page := range []struct{ path, ready string }{
		{"", ".games"}, {"zhelper", ".dot"}, {"worlds", "td"}, {"uo", "td"},
		{"lu", ".members"}, {"log", "td"}, {"accounts", ".standing .typed"},
	} {
		p.Do(chromedp.Navigate("http://" + s.Console.Address + "/" + page.path))
		p.WaitFor(page.ready)
		for _, width := range []int64{1280, 1000, 700, 390, 320} {
			p.Do(chromedp.EmulateViewport(width, 844))
			wantInSight(t, p, "button, nav a, td")
			p.Screenshot(fmt.Sprint("console-", page.path, "-", width))
		}
	}
	lines := browsertest.Eval[int](p,
		`new Set([...document.querySelector(".standing .typed").getClientRects()].map(r => r.top)).size`)
	if lines > 7 {
		t.Errorf("on the narrowest phone, a ban's reason takes %d lines", lines)
	}
}
