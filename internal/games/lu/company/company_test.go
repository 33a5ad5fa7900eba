package company_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/company"
	"github.com/retrowire/retrowire/protocol/lu"
)

func TestAFriendshipIsConfirmedOnceItIsStored(t *testing.T) {
	s := start(t, bob)
	s.AskFriend(ann, "bOB", false)
	s.AskFriend(ann, "Bob", false)
	s.expect(ann, "awaiting_approval Bob 0")
	s.expect(bob, "asked by Ann")
	s.AnswerFriend(bob, "Ann", lu.FriendAnswerAccepted)
	s.expectUncommitted(ann)
	s.expect(ann, "accepted Bob 1000")
	s.expect(bob, "accepted Ann 1000")

	s.restart()
	s.enter(bob, 1100)
	s.Exit(bob)
	s.ListFriends(ann)
	s.enter(bob, 1200)
	s.expect(ann, "transfer Bob 1100", "logout Bob 0", "friends Bob", "login Bob 1200")

	s.RemoveFriend(bob, "ann")
	s.RemoveFriend(bob, "ann")
	s.expect(ann, "removed Bob true")
	s.expect(bob, "removed Ann true", "removed ann false")
	s.restart()
	s.ListFriends(ann)
	s.expect(ann, "friends")
}

func TestRequestsForFriendshipThatFail(t *testing.T) {
	s := start(t, eve)
	s.befriend(ann, bob)
	s.Exit(cat)
	s.Ignore(dan, "Ann")
	for _, name := range []string{"Ann", "Bob", "Cat", "Dan", "Zed", "Eve"} {
		s.AskFriend(ann, name, false)
	}
	s.AnswerFriend(eve, "Ann", lu.FriendAnswerBusy)
	s.expect(ann, "error Ann 0", "already_friend Bob 1000", "not_online Cat 0", "declined Dan 0",
		"no_such_character Zed 0", "busy Eve 0")
	s.expect(dan, "ignored Ann")

	s.AnswerFriend(eve, "Ann", lu.FriendAnswerAccepted)
	s.expect(eve, "asked by Ann", "error Ann 0")
	s.expect(ann)
}

func TestAListThatFilledUpWhileARequestWaited(t *testing.T) {
	s := start(t, company.MaxFriends+2)
	s.AskFriend(ann, "Bob", false)
	for id := cat; id <= company.MaxFriends+2; id++ {
		s.befriend(id, ann)
	}
	s.AnswerFriend(bob, "Ann", lu.FriendAnswerAccepted)
	s.expect(ann, "own_list_full Bob 0")
	s.expect(bob, "their_list_full Ann 0")
}

func TestBestFriendsAreThoseWhoBothWishIt(t *testing.T) {
	const last = company.MaxBestFriends + 2
	s := start(t, last)
	for id := bob; id <= last; id++ {
		s.befriend(ann, id)
	}
	for id := bob; id < last; id++ {
		s.AskFriend(ann, nameOf(id), true)
		s.expect(ann, "awaiting_approval "+nameOf(id)+" 1000")
	}
	s.restart()
	s.AskFriend(ann, nameOf(last), true)
	s.AskFriend(bob, "Ann", true)
	s.ListFriends(bob)
	s.expect(ann, "own_list_full Guest7 1000", "accepted Bob 1000 best")
	s.expect(bob, "accepted Ann 1000 best", "friends Ann online best")
}

func TestIgnoring(t *testing.T) {
	s := start(t, bob)
	for _, name := range []string{"bob", "Bob", "Ann", "Zed"} {
		s.Ignore(ann, name)
	}
	s.expect(ann, "ignored Bob", "already_ignored Bob", "error Ann", "no_such_character Zed")
	s.restart()
	s.InviteToTeam(bob, "Ann")
	if _, result := s.Address(bob, "Ann"); !s.Ignores(ann, bob) || s.Ignores(bob, ann) || result != lu.MailSendResultRecipientIgnored {
		t.Errorf("a letter gives %v", result)
	}
	s.ListIgnored(ann)
	s.StopIgnoring(ann, "Bob")
	s.StopIgnoring(ann, "Bob")
	s.expect(ann, "ignoring [{2 Bob}]", "heard Bob true", "heard Bob false")
}

func TestNothingChangesWhileTheDiskFails(t *testing.T) {
	s := start(t, bob)
	s.AskFriend(ann, "Bob", false)
	s.clear()
	s.fault = errors.New("the disk is full")
	s.AnswerFriend(bob, "Ann", lu.FriendAnswerAccepted)
	s.Ignore(bob, "Ann")
	s.ListFriends(bob)
	const notice = "The server cannot save just now, so that was not done."
	s.expectUncommitted(bob, "error Ann 0", notice, "error Ann", notice, "friends")
	s.expectUncommitted(ann, "error Bob 0")
	if len(s.waiting) > 0 {
		t.Errorf("the journal got %+v", s.waiting)
	}
}

func TestRenamedAndDeletedCharacters(t *testing.T) {
	s := start(t, cat)
	s.befriend(ann, bob)
	s.Ignore(cat, "Bob")
	s.SetCharacter(company.Character{ID: bob, Name: "Rob"})
	s.AskFriend(ann, "Bob", false)
	s.ListFriends(ann)
	s.expect(ann, "no_such_character Bob 0", "friends Rob online")

	s.Forget(func(c company.Character) bool { return c.ID == bob })
	s.ListFriends(ann)
	s.ListIgnored(cat)
	s.expect(ann, "logout Rob 0", "removed Rob true", "friends")
	s.expect(cat, "ignored Bob", "ignoring []")
}

func TestOfTwoNamesThatFoldAlikeTheVerySpellingWins(t *testing.T) {
	s := start(t, cat)
	s.SetCharacter(company.Character{ID: bob, Name: "ſam"})
	s.SetCharacter(company.Character{ID: cat, Name: "Sam"})
	for name, want := range map[string]lu.ObjectID{"ſam": bob, "Sam": cat} {
		if got, _ := s.Address(ann, name); got != want {
			t.Errorf("%s is %d", name, got)
		}
	}
}

func TestATeamFromItsFoundingToItsEnd(t *testing.T) {
	s := start(t, cat)
	s.InviteToTeam(ann, "Bob")
	s.AnswerTeamInvite(bob, ann, true)
	s.expect(ann, "invited Bob true", "joined Ann", "leader Ann", "member Bob 1000")
	s.expect(bob, "invited by Ann", "joined Ann", "leader Ann", "member Ann 1000")
	s.teamUp(bob, cat)

	s.enter(cat, 1100)
	s.DescribeTeam(cat)
	s.SayToTeam(cat, 0, "hi")
	s.KickFromTeam(cat, "Ann")
	s.expect(cat, "team of Ann by_turns", "leader Ann", "member Ann 1000", "member Bob 1000", "team Cat: hi",
		"Only the team's leader can do that.")
	s.expect(ann, "moved Cat 1100", "team Cat: hi")

	s.HandTeamOver(ann, "Cat")
	s.Exit(cat)
	s.KickFromTeam(ann, "Bob")
	s.LeaveTeam(ann)
	s.expect(ann, "leader Cat", "gone Cat under Ann", "leader Nobody", "gone Bob under Ann disband", "You are in no team.")
	s.expect(bob, "moved Cat 1100", "team Cat: hi", "leader Cat", "gone Cat under Ann", "gone Bob under Nobody kicked")
}

func TestNobodyJoinsAFullTeamOrOneThatHasNotAsked(t *testing.T) {
	s := start(t, eve)
	s.AnswerTeamInvite(eve, ann, true)
	s.InviteToTeam(ann, "Eve")
	s.expect(eve, "That invitation to a team has lapsed.", "invited by Ann")
	s.teamUp(ann, bob, cat, dan)
	s.AnswerTeamInvite(eve, ann, true)
	s.InviteToTeam(eve, "Ann")
	s.expect(eve, "The team is full.", "invited Ann false", "Ann is in a team already.")
}

func TestItemsGoByTurnsWhoeverMakesThemDrop(t *testing.T) {
	s := start(t, bob)
	s.teamUp(ann, bob)
	got := slices.Concat(s.ShareItem([]lu.ObjectID{ann, bob}),
		s.ShareItem([]lu.ObjectID{bob, ann}), s.ShareItem([]lu.ObjectID{bob, ann}))
	s.SetLootRule(ann, lu.LootRuleFreeForAll)
	got = append(got, s.ShareItem([]lu.ObjectID{bob, ann})...)
	if want := []lu.ObjectID{ann, bob, ann, bob, ann}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	s.expect(bob, "team of Ann free_for_all")
}

func TestAMailbox(t *testing.T) {
	s := start(t, bob)
	parcel := company.Letter{ID: 8, Recipient: bob, Sender: ann, Attachment: company.Attachment{LOT: 50, Count: 2}}
	s.Put(company.Letter{ID: 7, Recipient: bob})
	s.Put(parcel)
	s.MarkRead(bob, 7)
	s.ListLetters(bob)
	s.DeleteLetter(bob, 8)
	s.DeleteLetter(bob, 7)
	s.expect(bob, "unread 1", "unread 2", "marked 7", "letters 8 50 7 -1 read", "has_attachment 8", "deleted 7")

	s.MarkRead(ann, 8)
	s.DeleteLetter(ann, 8)
	s.expect(ann, "error 8", "no_such_letter 8")
	if _, found := s.Letter(ann, 8); found {
		t.Error("Ann can get at Bob's letter")
	}

	parcel.Attachment = company.Attachment{}
	s.Put(parcel)
	s.DeleteLetter(bob, 8)
	s.CountUnread(bob)
	s.expect(bob, "deleted 8", "unread 0")
}

func TestTextThatDoesNotFitSpoilsNoMailbox(t *testing.T) {
	s := start(t, ann)
	long := strings.Repeat("😀", 200)
	s.Put(company.Letter{ID: 7, Recipient: ann, SenderName: long, Title: long, Body: long})
	s.ListLetters(ann)
	s.expect(ann, "unread 1", "letters 7 -1")
}

func TestOneSenderCannotFillAMailbox(t *testing.T) {
	s := start(t, cat)
	for id := range lu.ObjectID(company.MaxLettersFromOne) {
		s.Put(company.Letter{ID: 100 + id, Recipient: bob, Sender: ann})
	}
	_, fromAnn := s.Address(ann, "Bob")
	_, fromCat := s.Address(cat, "Bob")
	if fromAnn != lu.MailSendResultError || fromCat != lu.MailSendResultSent {
		t.Errorf("Ann gets %v and Cat %v", fromAnn, fromCat)
	}
	s.expect(ann, "The mailbox of Bob has no room for another letter from you.")
}

func TestRandomRequestsKeepFriendshipsAndTeamsMutual(t *testing.T) {
	const players = 6
	for seed := range uint64(40) {
		s, random := start(t, players), rand.New(rand.NewPCG(seed, 0))
		for range 400 {
			a, b := lu.ObjectID(1+random.IntN(players)), lu.ObjectID(random.IntN(players+1))
			name, yes := nameOf(b), random.IntN(4) > 0
			requests := []func(){
				func() { s.AskFriend(a, name, !yes) }, func() { s.AnswerFriend(a, name, lu.FriendAnswerAccepted) },
				func() { s.RemoveFriend(a, name) }, func() { s.Ignore(a, name) }, func() { s.StopIgnoring(a, name) },
				func() { s.InviteToTeam(a, name) }, func() { s.AnswerTeamInvite(a, b, yes) }, func() { s.teamUp(a, b) },
				func() { s.KickFromTeam(a, name) }, func() { s.HandTeamOver(a, name) }, func() { s.LeaveTeam(a) },
				func() { s.DescribeTeam(a) }, func() { s.Exit(a) }, func() { s.enter(a, 1100) }, func() { s.enter(a, 1200) },
			}
			requests[random.IntN(len(requests))]()
			s.commit()
			for _, tie := range s.stored.Ties {
				isReturned := slices.ContainsFunc(s.stored.Ties, func(back company.Tie) bool {
					return back.Kind == company.Friend && back.From == tie.To && back.To == tie.From
				})
				if tie.From == tie.To || tie.Kind == company.Friend && !isReturned {
					t.Fatalf("seed %d: %+v is stored", seed, tie)
				}
			}
			team := s.Teammates(a)
			disagrees := func(id lu.ObjectID) bool { return !slices.Contains(s.Teammates(id), a) }
			if len(team) >= company.MaxTeam || slices.ContainsFunc(team, disagrees) {
				t.Fatalf("seed %d: the team of %d is %v", seed, a, team)
			}
		}
	}
}
