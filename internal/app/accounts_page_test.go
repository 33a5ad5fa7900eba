package app_test

import (
	"errors"
	"net/netip"
	"testing"

	"github.com/retrowire/retrowire/internal/server/account"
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
	p.WaitText("dialog", "This name cannot be typed into worlds")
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

func TestInvitations(t *testing.T) {
	s := serve(t, "uo")
	s.addAccount("Ann", false)
	operator := s.open("accounts")
	makeLink := func() string {
		operator.Press("Make a link")
		operator.WaitFor(".secret-link")
		link := browsertest.Eval[string](operator, `document.querySelector(".secret-link").textContent`)
		operator.Screenshot("invitation-made")
		operator.Press("Close")
		return link
	}
	operator.Press("Invite a friend")
	fill(operator, "note", "for Bob")
	link := makeLink()
	operator.WaitText(panel("Open invitations"), "for Bob")

	friend := browsertest.Open(t, link)
	visit := func(link string) { friend.Wait("location.href = %s", link) }
	friend.WaitText(".warning", "send passwords in clear")
	fill(friend, "name", "ann")
	fill(friend, "password", "with spaces")
	friend.WaitText(".misfit", "Not every game")
	friend.Press("Make my account")
	friend.WaitText(".refusal", "The name is taken")
	friend.Screenshot("invitation")
	fill(friend, "name", "Bob")
	fill(friend, "password", password)
	friend.Press("Make my account")
	friend.WaitText("h1", "Your account is ready")
	s.wantLogin("Bob", password, nil)
	visit(link)
	friend.WaitText("main", "has been used")

	press(operator, "Password link: Ann")
	visit(makeLink())
	friend.WaitText("h1", "Choose a new password")
	fill(friend, "password", "changed")
	friend.Press("Set the password")
	friend.WaitText("h1", "Your password is changed")
	s.wantLogin("Ann", password, account.ErrWrongPassword)
	s.wantLogin("Ann", "changed", nil)

	operator.Press("Invite a friend")
	link = makeLink()
	press(operator, "Withdraw: invitation 3")
	operator.Press("Withdraw")
	operator.WaitText(panel("Open invitations"), "None")
	visit(link)
	friend.WaitText("main", "has been withdrawn")
}
