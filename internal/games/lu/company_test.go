package lu_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	client "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func (p *player) name() string { return p.Self().Name }

func (p *player) befriend(other *player) {
	p.t.Helper()
	outcome := make(chan error, 1)
	expect[*lu.AddFriendRequest](other, func() error {
		go func() { outcome <- p.Befriend(p.ctx, other.name()) }()
		return nil
	})
	must(p.t, errors.Join(other.AcceptFriend(other.ctx, p.name()), <-outcome))
}

func (p *player) teamUp(guest *player) {
	p.t.Helper()
	invitation := expect[*lu.TeamInvite](guest, func() error { return p.InviteToTeam(p.ctx, guest.name()) })
	must(p.t, guest.JoinTeam(guest.ctx, invitation.InviterID))
	p.await("a team", func() bool { return len(p.Team()) > 0 })
}

func (p *player) friends() []lu.Friend {
	p.t.Helper()
	friends, err := p.Friends(p.ctx)
	must(p.t, err)
	return friends
}

func (p *player) onlyLetter() lu.Letter {
	p.t.Helper()
	letters, err := p.Mail(p.ctx)
	if err != nil || len(letters) != 1 {
		p.t.Fatalf("%s has the letters %+v, %v", p.name(), letters, err)
	}
	return letters[0]
}

// refused checks that the server has refused a request for that reason.
func refused(t *testing.T, err error, reason any) {
	t.Helper()
	if refusal, ok := errors.AsType[*client.RefusedError](err); !ok || refusal.Reason != reason {
		t.Errorf("got %v, want the refusal %v", err, reason)
	}
}

func TestFriendsAndIgnoringOutlastARestart(t *testing.T) {
	g := startGame(t, "Ann", "Ben", "Cat")
	ann, cat := g.join("Ann"), g.join("Cat")
	ann.befriend(g.join("Ben"))
	must(t, ann.Ignore(ann.ctx, cat.name()))

	g.restart()
	ann, cat = g.join("Ann"), g.join("Cat")
	equal(t, "Ann's friend is online", ann.friends()[0].Online, false)
	var ben *player
	news := expect[*lu.FriendUpdateNotify](ann, func() error {
		ben = g.join("Ben")
		return nil
	})
	equal(t, "the news of Ben", *news, lu.FriendUpdateNotify{Event: lu.FriendEventLogin, PlayerName: "Ben", Zone: ben.Zone()})

	refused(t, cat.Befriend(cat.ctx, "Ann"), lu.AddFriendResultDeclined)
	whisper := expect[*lu.PrivateChatMessage](ann, func() error {
		cat.do(cat.Send(&lu.RoutedPrivateChatMessage{RecipientName: "Ann", Text: "ignored"}))
		return ben.Send(&lu.RoutedPrivateChatMessage{RecipientName: "Ann", Text: "heard"})
	})
	equal(t, "the first whisper that Ann gets", whisper.Text, "heard")

	must(t, ben.BackToSelection(ben.ctx))
	must(t, ben.Rename(ben.ctx, "Ben", "Benny"))
	equal(t, "the friend's new name", ann.friends()[0].Name, "Benny")
	must(t, ben.Delete(ben.ctx, "Benny"))
	equal(t, "the friends after a deletion", len(ann.friends()), 0)
}

func TestATeamSharesSmashesAndLoot(t *testing.T) {
	g := startGame(t, "Ann", "Ben")
	playAsATeam(g.join("Ann"), g.join("Ben"))
}

func playAsATeam(ann, ben *player) {
	t := ann.t
	ann.teamUp(ben)
	line := expect[*lu.PrivateChatMessage](ben, func() error { return ann.SayToTeam("hello") })
	equal(t, "the team's line", line.Channel.String()+" "+line.SenderName+" "+line.Text, "team Ann hello")
	for _, p := range []*player{ann, ben} {
		p.meetBob()
		p.takeMission(miniature.Bob, miniature.SmashCrates)
	}
	ann.smash(miniature.Crate)
	ann.smash(miniature.Crate)
	ben.do(nil)
	ben.pickUpAll()
	equal(t, "Ben's mission, after Ann's smashes", ben.Mission(miniature.SmashCrates), lu.MissionStateReadyToComplete)
	equal(t, "the bricks, by turns", [2]int32{ann.count(miniature.Brick), ben.count(miniature.Brick)}, [2]int32{1, 1})
	equal(t, "the coins of both", ann.Coins()+ben.Coins(), 2*50+2*miniature.CrateCoins)

	must(t, ben.LeaveTeam(ben.ctx))
	ann.await("the end of the team", func() bool { return len(ann.Team()) == 0 })
}

func TestALetterCarriesItsAttachmentOnce(t *testing.T) {
	g := startGame(t, "Ann", "Ben")
	must(t, g.join("Ben").Close())
	g.join("Ann").mailABrick("Ben")
	g.restart()
	g.join("Ben").takeTheBrick()
	g.restart()

	ann, ben := g.join("Ann"), g.join("Ben")
	equal(t, "the bricks", [2]int32{ann.count(miniature.Brick), ben.count(miniature.Brick)}, [2]int32{0, 1})
	letter := ben.onlyLetter()
	refused(t, ben.TakeAttachment(ben.ctx, letter.ID), lu.MailCollectResultNoAttachment)
	refused(t, ann.DeleteLetter(ann.ctx, letter.ID), lu.MailDeleteResultNoSuchLetter)
	must(t, ben.DeleteLetter(ben.ctx, letter.ID))
	g.restart()
	ben = g.join("Ben")
	if letters, err := ben.Mail(ben.ctx); err != nil || len(letters) > 0 {
		t.Errorf("after the deletion Ben has %+v, %v", letters, err)
	}
}

func (p *player) mailABrick(to string) {
	t := p.t
	refused(t, p.SendMail(p.ctx, client.Letter{To: to}), lu.MailSendResultTooFewCoins)
	p.meetBob()
	p.smash(miniature.Crate)
	brick, _ := p.Item(miniature.Brick)
	refused(t, p.SendMail(p.ctx, client.Letter{To: "Nobody"}), lu.MailSendResultNoSuchCharacter)
	refused(t, p.SendMail(p.ctx, client.Letter{To: p.name()}), lu.MailSendResultToSelf)

	before := p.Coins()
	postage := expect[*lu.SetCurrency](p, func() error {
		return p.SendMail(p.ctx, client.Letter{To: to, Title: "For you", Body: "A brick.", Attachment: brick.ID, Count: 1})
	})
	want := lu.NewSetCurrency()
	want.Subject, want.Currency, want.SourceType = p.Self().ID, before-miniature.MailFee-1, lu.LootSourceMail
	equal(t, "the postage, with a tenth of the brick's value", *postage, *want)
	equal(t, "the bricks that are left", p.count(miniature.Brick), 0)
}

func (p *player) takeTheBrick() {
	t, letter, before := p.t, p.onlyLetter(), p.count(miniature.Brick)
	equal(t, "the letter", letter.SenderName+": "+letter.Title+". "+letter.Body, "Ann: For you. A brick.")
	equal(t, "its attachment", letter.AttachmentLOT, miniature.Brick)
	refused(t, p.DeleteLetter(p.ctx, letter.ID), lu.MailDeleteResultHasAttachment)
	must(t, p.TakeAttachment(p.ctx, letter.ID))
	equal(t, "the bricks", p.count(miniature.Brick), before+1)
}

// A fullName asks after a player whose name fills its field, and so lacks its NUL.
type fullName struct{ lu.RoutedAddFriendRequest }

func (m *fullName) Append(b []byte, c wire.Context) ([]byte, error) {
	b, err := m.RoutedAddFriendRequest.Append(b, c)
	return bytes.Replace(b, []byte("n\x00\x00\x00"), []byte("n\x00n\x00"), 1), err
}

func TestANameThatLacksItsNULIsAnswered(t *testing.T) {
	ann := startGame(t, "Ann").join("Ann")
	name := strings.Repeat("n", 32)
	answer := expect[*lu.AddFriendResponse](ann, func() error {
		return ann.Send(&fullName{lu.RoutedAddFriendRequest{PlayerName: name}})
	})
	equal(t, "the name in the answer", answer.PlayerName, name)
}
