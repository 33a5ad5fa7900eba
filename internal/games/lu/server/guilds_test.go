package server_test

import (
	"fmt"
	"testing"
	"time"

	client "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// guild returns the named players, as the leader and the recruits of Bricks, with
// nothing left to read.
func (w *world) guild(names ...string) (members []*player) {
	w.t.Helper()
	for i, name := range names {
		members = append(members, w.join(name))
		if i == 0 {
			check(w.t, members[0].CreateGuild(w.ctx, "Bricks"))
		} else {
			check(w.t, members[0].Invite(w.ctx, name))
			check(w.t, members[i].AcceptInvite(w.ctx))
		}
	}
	settle(members...)
	return members
}

// settle leaves nothing to read. One player's action may still be telling those who
// were drained before them, and so it goes round twice.
func settle(players ...*player) {
	for range 2 {
		for _, p := range players {
			p.drain()
		}
	}
}

func (p *player) wantRoster(want string) {
	p.t.Helper()
	data, err := p.Guild(p.ctx)
	check(p.t, err)
	p.drain()
	equal(p.t, "the guild", roster(data), want)
}

func roster(data *lu.GuildData) string {
	text := data.GuildName + ":"
	for _, m := range data.Members {
		text += fmt.Sprintf(" %s/%v", m.Name, m.Rank)
		if !m.Online {
			text += "/offline"
		}
	}
	return text
}

// logOut returns once the player's guild has been told.
func (p *player) logOut() {
	p.t.Helper()
	check(p.t, p.BackToSelection(p.ctx))
	p.drain()
}

func TestFoundingAGuild(t *testing.T) {
	w := start(t, func(o *server.Options) { o.Guilds.DeniedWords = []string{"darn"} })
	root, ann := w.meet()
	ann.command("/createguild")
	ann.expect(&lu.DisplayGuildCreateBox{Show: true})
	ann.send(new(lu.RoutedGuildGetAll), new(lu.RoutedGuildLeave))
	ann.expect(&lu.GuildData{Status: 1})
	for _, name := range []string{"ab", "a  b", "Zoë", "Oh Darn"} {
		ann.send(&lu.TmpGuildCreate{GuildName: " " + name + " "})
		ann.expect(&lu.GuildCreateResponse{Result: lu.GuildCreateResultBadName, GuildName: name})
	}

	ann.send(&lu.TmpGuildCreate{GuildName: " Bricks "})
	answer := ann.expectNames("GuildCreateResponse ReplicaSerialization")[0].(*lu.GuildCreateResponse)
	equal(t, "the answer", *answer, lu.GuildCreateResponse{GuildID: ann.Self().GuildID, GuildName: "Bricks"})
	root.expectNames("ReplicaSerialization")
	equal(t, "the guild that others see", root.Players()[0].GuildName, "Bricks")
	wantRefusal(t, ann.CreateGuild(w.ctx, "x"), lu.GuildCreateResultFailed)
	wantRefusal(t, root.CreateGuild(w.ctx, "BRICKS"), lu.GuildCreateResultExists)

	check(t, ann.LeaveGuild(w.ctx)) // The last one out frees the name.
	check(t, root.CreateGuild(w.ctx, "BRICKS"))
}

func TestJoiningAGuild(t *testing.T) {
	w := start(t)
	members := w.guild("Ann", "Bob")
	ann, bob, cy := members[0], members[1], w.join("Cy")
	settle(members...)

	ann.send(&lu.RoutedGuildInvite{PlayerName: "cY"})
	ann.expect(&lu.GuildInviteInitialResponse{PlayerName: "Cy"})
	cy.expect(&lu.GuildInvite{InviterName: "Ann", GuildName: "Bricks"})
	check(t, cy.DeclineInvite())
	cy.expect()
	ann.expect(&lu.GuildInviteFinalResponse{Response: lu.GuildInviteFinalResultDeclined, PlayerName: "Cy"})
	cy.send(new(lu.RoutedGuildInviteResponse))
	cy.expect(&lu.GuildInviteConfirm{Failed: true})

	check(t, ann.Invite(w.ctx, "Cy"))
	settle(ann, cy)
	cy.send(new(lu.RoutedGuildInviteResponse))
	equal(t, "the confirmation", only[*lu.GuildInviteConfirm](cy.expectNames("GuildInviteConfirm ReplicaSerialization")),
		[]*lu.GuildInviteConfirm{{GuildName: "Bricks"}})
	equal(t, "the news", only[*lu.GuildAddPlayer](bob.expectNames("ReplicaSerialization GuildAddPlayer")),
		[]*lu.GuildAddPlayer{{PlayerName: "Cy", PlayerID: cy.id, Rank: lu.GuildRankRecruit, Zone: cy.Zone(),
			Online: true}})
	data := ann.expectNames("ReplicaSerialization GuildInviteFinalResponse GuildData")[2].(*lu.GuildData)
	equal(t, "the inviter's list", roster(data), "Bricks: Ann/leader Bob/recruit Cy/recruit")
	if day, err := time.Parse("01/02/2006", data.JoinDate); err != nil || time.Since(day).Abs() > 48*time.Hour {
		t.Errorf("Ann joined on %q", data.JoinDate)
	}
}

func TestInvitationsThatFail(t *testing.T) {
	w := start(t, func(o *server.Options) { o.Guilds.Size = 3 })
	members := w.guild("Ann", "Bob")
	ann, bob, cy, di, ed := members[0], members[1], w.join("Cy"), w.join("Di"), w.join("Ed")
	wantRefusal(t, bob.Invite(w.ctx, "Cy"), lu.GuildInviteResultFailed)
	wantRefusal(t, di.Invite(w.ctx, "Cy"), lu.GuildInviteResultFailed)
	for _, name := range []string{"Cy", "Di", "Ed"} {
		check(t, ann.Invite(w.ctx, name))
	}
	ed.logOut()
	for name, want := range map[string]lu.GuildInviteResult{
		"ED": lu.GuildInviteResultNotOnline, "Nobody": lu.GuildInviteResultFailed, "Ann": lu.GuildInviteResultFailed,
		"Bob": lu.GuildInviteResultAlreadyInGuild, "Cy": lu.GuildInviteResultInvitePending,
	} {
		wantRefusal(t, ann.Invite(w.ctx, name), want)
	}
	check(t, ed.Play(w.ctx, "Ed"))
	wantRefusal(t, ed.AcceptInvite(w.ctx), nil) // It went when he logged out.

	check(t, cy.AcceptInvite(w.ctx))
	settle(ann, cy, di)
	di.send(new(lu.RoutedGuildInviteResponse))
	di.expect(&lu.GuildInviteConfirm{Failed: true, GuildName: "Bricks"})
	ann.expect(&lu.GuildInviteFinalResponse{Response: lu.GuildInviteFinalResultFailed, PlayerName: "Di"})
	wantRefusal(t, ann.Invite(w.ctx, "Di"), lu.GuildInviteResultFailed)
}

func TestAnInvitationExpires(t *testing.T) {
	w := start(t, func(o *server.Options) { o.Guilds.InviteLife = 0 })
	ann, bob := w.guild("Ann")[0], w.join("Bob")
	check(t, ann.Invite(w.ctx, "Bob"))
	check(t, ann.Invite(w.ctx, "Bob"))
	settle(ann, bob)
	bob.send(new(lu.RoutedGuildInviteResponse))
	bob.expect(&lu.GuildInviteConfirm{Failed: true, GuildName: "Bricks"})
	ann.expect()
}

func TestGuildRanks(t *testing.T) {
	w := start(t)
	members := w.guild("Ann", "Bob", "Cy Jr", "Di")
	ann, bob, cy, di := members[0], members[1], members[2], members[3]
	ann.command("/guildrank cy jr OFFICER")
	ann.expectNames("GeneralChatMessage GuildData")
	equal(t, "the list", roster(di.expectNames("GuildData")[0].(*lu.GuildData)),
		"Bricks: Ann/leader Cy Jr/officer Bob/recruit Di/recruit")
	cy.do("/grank Di veteran")
	settle(members...)

	for p, lines := range map[*player][]string{
		ann: {"/grank Ann officer", "/grank Di veteran", "/grank Di leader", "/grank officer", "/grank Zed recruit",
			"/gkick Ann", "/gkick", "/gdisband"},
		cy: {"/grank Di officer", "/grank Ann recruit", "/gleader Di", "/gkick Ann", "/gdisband confirm"},
		di: {"/grank Bob veteran", "/gkick Bob"},
	} {
		for _, line := range lines {
			p.command("%s", line)
			p.expectNames("GeneralChatMessage")
		}
	}
	bob.expect()

	ann.do("/gleader Bob")
	const want = "Bricks: Bob/leader Ann/officer Cy Jr/officer Di/veteran"
	bob.wantRoster(want)
	w = w.restart()
	di = w.join("Di")
	equal(t, "the guild at construction", di.Self().GuildName, "Bricks")
	di.wantRoster("Bricks: Bob/leader/offline Ann/officer/offline Cy Jr/officer/offline Di/veteran")
}

func TestLeavingAGuild(t *testing.T) {
	w := start(t)
	members := w.guild("Ann", "Bob", "Cy", "Di", "Ed")
	ann, bob, cy, di, ed := members[0], members[1], members[2], members[3], members[4]
	wantRemoval := func(want lu.GuildRemovePlayer, told ...*player) {
		t.Helper()
		for _, p := range told {
			equal(t, "the removal", only[*lu.GuildRemovePlayer](p.drain()), []*lu.GuildRemovePlayer{&want})
		}
	}
	ann.do("/grank Cy veteran")
	ed.logOut()
	ann.command("/gkick ed")
	wantRemoval(lu.GuildRemovePlayer{Reason: lu.GuildLeaveReasonKicked, PlayerName: "Ed", PlayerID: ed.id}, ann, bob,
		cy, di)
	ann.send(new(lu.RoutedGuildLeave))
	wantRemoval(lu.GuildRemovePlayer{PlayerName: "Ann", PlayerID: ann.id, NewLeaderID: cy.id}, ann, bob, cy, di)
	equal(t, "the leaver's guild", ann.Self().GuildID, 0)

	check(t, cy.DisbandGuild())
	for _, p := range []*player{cy, bob, di} {
		wantRemoval(lu.GuildRemovePlayer{PlayerName: p.Self().Name, PlayerID: p.id}, p)
		equal(t, "the guild", p.Self().GuildID, 0)
	}
	check(t, ann.CreateGuild(w.ctx, "Bricks"))
}

func TestAGuildFollowsItsCharacters(t *testing.T) {
	w := start(t)
	members := w.guild("Ann", "Bob")
	ann, bob := members[0], members[1]
	ann.logOut()
	check(t, ann.Rename(w.ctx, "Ann", "Anna"))
	bob.wantRoster("Bricks: Anna/leader/offline Bob/recruit")
	check(t, ann.Delete(w.ctx, "Anna"))
	bob.wantRoster("Bricks: Bob/leader")
	bob.logOut()
	check(t, bob.Delete(w.ctx, "Bob"))
	check(t, w.join("Cy").CreateGuild(w.ctx, "Bricks"))
}

func TestGuildPresenceAndChatAcrossZones(t *testing.T) {
	w := start(t)
	members := w.guild("Root", "Ann")
	root, ann, bob := members[0], members[1], w.join("Bob")
	wantPresence := func(online, moved bool) {
		t.Helper()
		equal(t, "presence", only[*lu.GuildLoginLogout](ann.drain()),
			[]*lu.GuildLoginLogout{{PlayerName: "Root", PlayerID: root.id, Online: online, Zone: root.Zone(),
				WorldUpdateOnly: moved}})
	}
	root.command("/zone 1100")
	root.arrive()
	wantPresence(true, true)
	equal(t, "the guild in the next zone", root.Self().GuildName, "Bricks")

	bob.drain()
	ann.command("/g")
	check(t, ann.SayToGuild("hello"))
	for _, p := range []*player{ann, root} {
		want := lu.NewPrivateChatMessage()
		want.Channel, want.SenderName, want.SenderID, want.RecipientName, want.Text = lu.ChatChannelGuild, "Ann",
			ann.id, p.Self().Name, "hello"
		p.expect(want)
	}
	bob.command("/guild hello")
	bob.expectNames("GeneralChatMessage")

	root.logOut()
	wantPresence(false, false)
	check(t, root.Play(w.ctx, "Root"))
	wantPresence(true, false)
}

func TestAnInvitationWaitsForOneWhoIsBetweenZones(t *testing.T) {
	w := start(t)
	ann := w.guild("Ann")[0]
	w.join("Root")
	invited := make(chan error, 1)
	root, err := client.Dial(w.ctx, w.address, client.Config{Account: "Root", Password: password,
		OnMessage: func(_ *client.Client, m wire.Message) {
			if _, leaving := m.(*lu.TransferToWorld); leaving {
				invited <- ann.Invite(w.ctx, "Root")
			}
		}})
	check(t, err)
	defer root.Close()
	check(t, root.Play(w.ctx, "Root"))
	invitation, err := client.Expect[*lu.GuildInvite](w.ctx, root, func() error { return root.Command("zone 1100") })
	check(t, err)
	check(t, <-invited)
	equal(t, "the invitation", *invitation, lu.GuildInvite{InviterName: "Ann", GuildName: "Bricks"})
}

func TestAGuildChangeThatCannotBeSavedIsNotAnnounced(t *testing.T) {
	w := start(t)
	members := w.guild("Ann", "Bob")
	w.breakTable("DELETE ON lu_guild_members")
	members[0].command("/gkick Bob")
	members[0].expectNames("GeneralChatMessage")
	members[1].expect()
	members[1].wantRoster("Bricks: Ann/leader Bob/recruit")
	w.wantLog("the disk is full")
}

func TestAClientCannotSpeakAsAWorldServer(t *testing.T) {
	w := start(t)
	members := w.guild("Ann", "Bob")
	ann, bob := members[0], members[1]
	for _, p := range members {
		p.send(&lu.ChatGuildKick{PlayerID: ann.id, PlayerName: "Bob"}, &lu.ChatGuildDisband{PlayerID: ann.id},
			&lu.ChatGuildSetRank{PlayerID: ann.id, PlayerName: "Bob", Rank: lu.GuildRankLeader},
			&lu.ChatGuildLeave{PlayerID: ann.id})
		p.expect()
	}
	bob.wantRoster("Bricks: Ann/leader Bob/recruit")
}
