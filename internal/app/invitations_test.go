package app_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
)

func (s server) invite() (link string) {
	s.t.Helper()
	var made console.MadeInvitation
	check(s.t, s.Console.Call(s.t.Context(), http.MethodPost, console.InvitationsRoute, struct{}{}, &made))
	return made.Link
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
	friend.WaitText(".incompatible", "Not every game")
	fill(friend, "password", password)
	friend.Press("Make my account")
	friend.WaitText(".refusal", "The name is taken")
	friend.Screenshot("invitation")
	fill(friend, "name", "Bob")
	friend.Press("Make my account")
	friend.WaitText("h1", "Your account is ready")
	s.wantLogin("Bob", password, nil)
	browsertest.Open(t, link).WaitText("main", "has been used")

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

func TestAnInvitationWarnsBeforeItIsSpentAndEndsWithTheGames(t *testing.T) {
	s := serve(t, games.Names()...)
	p := browsertest.Open(t, s.invite(), phone)
	fill(p, "name", "A")
	fill(p, "password", password)
	p.Press("Make my account")
	p.WaitText("[role=alert]", "Your name cannot be typed into Worlds")
	p.Screenshot("invitation-warned")
	if s.Accounts.Count() > 0 {
		t.Fatal("the link was spent before the warning")
	}

	p.Press("Make my account anyway")
	p.WaitText("h1", "Your account is ready")
	p.Do(chromedp.Reload())
	p.WaitText(panel("Worlds")+"pre", "worldserver://"+s.address("worlds"))
	p.WaitText(panel("Worlds"), "cannot be typed")
	p.WaitText(panel("Ultima Online")+"pre", `"ip": "127.0.0.1"`)
	p.WaitText(panel("LEGO Universe")+"pre", "AUTHSERVERIP=0:127.0.0.1,")
	p.WaitText(panel("ZHelper"), "link to a board")
	wantInSight(t, p, "pre, button")
	p.Screenshot("invitation-done")
}

func TestAGuestIsGivenAnAddressThatWorksFromWhereTheyAre(t *testing.T) {
	for name, c := range map[string]struct {
		public, host, want string
		localOnly          bool
	}{
		"on the home network":               {public: "192.0.2.7", host: "198.51.100.2:8420", want: "198.51.100.2"},
		"through a tunnel":                  {public: "192.0.2.7", host: "team.example", want: "192.0.2.7"},
		"through a tunnel, with no address": {host: "team.example", want: "127.0.0.1", localOnly: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := serveWith(t, t.TempDir(), func(a *app.App) { a.Network.PublicAddress = c.public }, "uo")
			body := strings.NewReader(`{"name": "Ann", "password": "sesame"}`)
			request, err := http.NewRequestWithContext(t.Context(), http.MethodPost,
				"http://"+s.Console.Address+"/invite/accept", body)
			check(t, err)
			request.Host = c.host
			request.Header.Set("Authorization", "Bearer "+secretOf(s.invite()))
			answer, err := http.DefaultClient.Do(request)
			check(t, err)
			defer answer.Body.Close()

			var got struct {
				Games     []struct{ Paste host.Paste }
				LocalOnly bool `json:"local_only"`
			}
			check(t, json.NewDecoder(answer.Body).Decode(&got))
			if len(got.Games) != 1 || !strings.Contains(got.Games[0].Paste.Lines, c.want) || got.LocalOnly != c.localOnly {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAStrayClickLosesNeitherAFormNorALink(t *testing.T) {
	s := serve(t)
	p := s.open("accounts")
	clickBeside := func() { p.Do(chromedp.MouseClickXY(5, 5)) }
	doubleClick(p, ".heading .primary")
	fill(p, "note", "for Bob")
	clickBeside()
	p.Click(`input[name="admin"]`)
	doubleClick(p, `dialog button[type="submit"]`)
	p.WaitFor(".secret-link")
	clickBeside()
	p.Press("Close") // It is still there.

	p.Click(`nav a[href="./log"]`)
	p.WaitText("tr", "invitation 1, for a new admin: for Bob")
	if made := get[[]account.Invitation](s, console.InvitationsRoute); len(made) != 1 {
		t.Errorf("it made %+v", made)
	}
}
