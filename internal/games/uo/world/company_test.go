package world

import (
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

func (p *tester) recruit(guest *tester) {
	p.request(&uo.PartyAddMember{})
	p.pointAt(guest.serial)
	guest.request(&uo.PartyAccept{Leader: last[*uo.PartyInvitation](guest).Leader})
}

func TestPartySpeechReachesMembersAloneAtAnyDistance(t *testing.T) {
	s := newShard(t)
	ann, bob, eve := s.join("Ann", at(0, 0)), s.join("Bob", at(1, 0)), s.join("Eve", at(2, 0))
	ann.request(&uo.PartySpeech{Text: "anyone?"})
	ann.wantTold("no party")
	ann.recruit(bob)
	bob.wantAnswer("PartyMemberList")
	bob.wantAnswer("MobileStatus MobileAttributes")
	bob.jump(at(3000, 3000))
	ann.request(&uo.PartySpeech{Text: "come\nback"})
	want(t, "what Bob reads", *last[*uo.PartyPublicMessage](bob),
		uo.PartyPublicMessage{Serial: ann.serial, Text: "come back"})
	bob.request(&uo.PartyPrivateMessage{Serial: ann.serial, Text: "no"})
	want(t, "who whispers to Ann", last[*uo.PartyPrivateMessage](ann).Serial, bob.serial)
	bob.request(&uo.PartyPrivateMessage{Serial: eve.serial, Text: "psst"})
	bob.wantTold("no member")
	want(t, "party packets to Eve", strings.Contains(eve.answer(), "Party"), false)

	ann.conn.account.Mute = &account.Sanction{}
	ann.request(&uo.PartySpeech{Text: "spam"})
	ann.wantTold("muted")
	want(t, "lines to Bob from one who is muted", len(all[*uo.PartyPublicMessage](bob)), 0)
}

func TestAPartyGrowsToTenAndEndsWithItsLeader(t *testing.T) {
	s := newShard(t)
	var players []*tester
	for _, name := range strings.Fields("Ann Bob Cy Di Ed Flo Gus Hal Ivy Jo Kim") {
		players = append(players, s.join(name, at(0, 0)))
	}
	ann, bob, kim := players[0], players[1], players[10]
	ann.request(&uo.PartyAddMember{Serial: kim.serial})
	s.wait(invitationLifetime)
	kim.request(&uo.PartyAccept{Leader: ann.serial})
	kim.wantTold("no invitation")

	for _, guest := range players[1:10] {
		ann.recruit(guest)
	}
	want(t, "members", len(last[*uo.PartyMemberList](bob).Members), 10)
	ann.request(&uo.PartyAddMember{Serial: kim.serial})
	ann.wantTold("full")
	bob.request(&uo.PartyRemoveMember{Serial: ann.serial})
	bob.wantTold("leader")
	bob.request(&uo.PartyRemoveMember{Serial: bob.serial})
	want(t, "who remains, for the leaver", len(last[*uo.PartyMemberRemoved](bob).Members), 0)
	want(t, "who remains, for the others", len(last[*uo.PartyMemberRemoved](ann).Members), 9)
	ann.logOut()
	want(t, "anyone still in a party", slices.ContainsFunc(players, func(p *tester) bool { return p.party != nil }),
		false)
}

func TestAPartyMayLootOnlyByLeave(t *testing.T) {
	for _, allowed := range []bool{true, false} {
		s := newShard(t)
		ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(1, 0))
		apple := s.stow("Apple", 1, ann.backpack())
		ann.recruit(bob)
		ann.request(&uo.PartySetCanLoot{CanLoot: allowed})
		ann.kill()
		bob.move(apple, bob.serial)
		want(t, "a crime", bob.outlaw(), !allowed)
	}
}

func TestGuildAndAllianceChatAreNotSaidAloud(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(1, 0))
	for _, kind := range []uo.SpeechType{uo.SpeechTypeGuild, uo.SpeechTypeAlliance | uo.SpeechTypeKeywords} {
		ann.request(&uo.UnicodeSpeech{Type: kind, Text: "secret"})
		ann.wantTold("no guilds")
		want(t, "what Bob heard", bob.heard(), "")
	}
}

func TestOthersSeeABowAndASalute(t *testing.T) {
	s := newShard(t)
	ann, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(1, 0))
	for action, request := range map[uint16]wire.Message{
		32: &uo.TextCommand{Action: uo.TextActionAnimate, Text: "bow"},
		33: &uo.TextCommand{Action: uo.TextActionAnimate, Text: "salute"},
		5:  &uo.Animate{Action: 5},
	} {
		ann.request(request)
		want(t, "the action", last[*uo.MobileAnimation](bob).Action, action)
	}
}

func TestEveryButtonOfTheClientGetsAnAnswer(t *testing.T) {
	s := newShard(t)
	ann := s.join("Ann", at(0, 0))
	shirt := ann.wornOn(uo.LayerShirt).serial
	for _, request := range []wire.Message{
		&uo.HelpRequest{}, &uo.LookRequest{Serial: shirt}, &uo.UseRequest{Serial: shirt}, &uo.UseRequest{Serial: 99},
		&uo.AttackRequest{Serial: 99}, &uo.AttackRequest{Serial: ann.serial}, &uo.CastSpell{Spell: 1},
		&uo.CastSpell{Spell: 4},
		&uo.TextCommand{Action: uo.TextActionUseSkill, Text: "21 0"}, &uo.TextCommand{Action: uo.TextActionOpenDoor},
		&uo.TextCommand{Action: uo.TextActionOpenSpellbook},
		&uo.TextCommand{Action: uo.TextActionInvokeVirtue, Text: "1"},
		&uo.TextCommand{Action: uo.TextActionAnimate, Text: "dance"}, &uo.TextCommand{Action: uo.TextActionUseScroll},
		&uo.GuildGumpRequest{}, &uo.QuestGumpRequest{}, &uo.OpenUOStore{}, &uo.ProfileRequest{}, &uo.ChatAction{},
		&uo.GumpResponse{TypeID: 461, Button: 1}, &uo.PartyAddMember{}, &uo.PartyAccept{}, &uo.PartyRemoveMember{},
		&uo.ContextMenuRequest{Serial: ann.serial}, &uo.StatLockChange{}, &uo.ToggleFlying{}, &uo.EquipLastWeapon{},
		&uo.LiftRequest{Serial: 99}, &uo.DropRequest{}, &uo.EquipRequest{}, &uo.TradeAccept{}, &uo.VendorBuyReply{},
		&uo.UnicodeSpeech{Text: strings.Repeat("é", 129)},
	} {
		if ann.request(request); ann.answer() == "" {
			t.Errorf("%T %[1]v got no answer", request)
		}
	}
}

func TestASecondLoginOfAnAccountReplacesTheFirst(t *testing.T) {
	s := newShard(t)
	first, bob := s.join("Ann", at(0, 0)), s.join("Bob", at(1, 0))
	second := first.again()
	first.wantTold("logged in from somewhere else")
	want(t, "why the first was closed", first.conn.closed, errReplaced)
	first.stride(uo.DirectionSouth, 1)
	first.logOut()
	want(t, "her place", second.Place, at(0, 0))
	want(t, "players", s.PlayerCount(), 2)
	bob.checkScreen()
}

func TestARemovedAccountLeavesNothingBehind(t *testing.T) {
	for name, remove := range map[string]func(*shard, uo.Serial){
		"while the shard runs": func(s *shard, serial uo.Serial) { s.RemoveAccount(int64(serial)) },
		"while it is down": func(s *shard, serial uo.Serial) {
			delete(s.disk.characters, serial)
			s.crash()
		},
	} {
		s := newShard(t)
		ann := s.join("Ann", at(0, 0))
		s.stow("Apple", 1, s.stow("Bag", 1, ann.backpack()))
		s.do(func() { ann.newPet(s.config.Content.Creature("Horse")).settleAt(ann.Place) })
		remove(s, ann.serial)
		s.settle()
		want(t, "rows "+name, len(s.disk.characters)+len(s.disk.items)+len(s.disk.creatures), 0)
		if _, err := s.FindSlot(2, 0, "ANN"); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
