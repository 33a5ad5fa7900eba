package server_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func TestEnteringAZone(t *testing.T) {
	w := start(t)
	w.join("Bob")
	ann := w.logIn("Ann")
	_, err := ann.Create(w.ctx, "Ann", lu.Look{})
	check(t, err)
	ann.drain()
	check(t, ann.Play(w.ctx, "Ann"))
	got := ann.expectNames(`LoadStaticZone CreateCharacter ReplicaConstruction ReplicaConstruction ReplicaConstruction
		ServerDoneLoadingAllObjects PlayerReady PlayerReady RestoreToPostLoadStats`)
	equal(t, "the zone", got[0].(*lu.LoadStaticZone), &lu.LoadStaticZone{
		Zone: lu.Zone{Map: 1000, Instance: 1}, Checksum: 0x20B8087C, Position: lu.Vec3{X: -626.58, Y: 613.35, Z: -28.64},
	})
	objects := only[*lu.ReplicaConstruction](got)
	equal(t, "the first object", objects[0].ObjectID, 70368744177662)
	equal(t, "the players", objects[1].Name+" "+objects[2].Name, "Ann Bob")
	equal(t, "who is ready", only[*lu.PlayerReady](got)[1].Subject, objects[0].ObjectID)
}

func TestATransferKeepsThePlayer(t *testing.T) {
	root, ann := start(t).meet()
	root.command("zone 1100")
	root.arrive()
	equal(t, "the zone", root.Zone(), lu.Zone{Map: 1100, Instance: 1})
	ann.expectNames("ReplicaDestruction")
	equal(t, "players left with Ann", len(ann.Players()), 0)
}

func TestATransferThatIsNotFollowedCountsAsALogout(t *testing.T) {
	w := start(t, func(o *server.Options) { o.TransferTimeout = 50 * time.Millisecond })
	id := w.join("Root").id
	key, address := w.key("Root")
	first := w.dial(address, key, &lu.CharacterLoginRequest{CharacterID: id}, new(lu.LevelLoadComplete),
		&lu.ParseChatMessage{Subject: id, Text: "/zone 1200"})
	for err := error(nil); !errors.Is(err, io.EOF); {
		_, err = first.ReadMessage()
		equal(t, "the server has kept the connection", errors.Is(err, os.ErrDeadlineExceeded), false)
	}
	equal(t, "a latecomer's map", read[*lu.LoadStaticZone](w.dial(address, key)).Zone.Map, 1200)
	w.wantLog("silent for too long")
}

func TestABanReachesOneWhoIsBetweenZones(t *testing.T) {
	w := start(t, func(o *server.Options) { o.TransferTimeout = time.Hour })
	root, ann := w.meet()
	check(t, errors.Join(ann.CreateGuild(w.ctx, "Bricks"), ann.Invite(w.ctx, "Root"), root.AcceptInvite(w.ctx)))
	key, address := w.key("Root")
	w.dial(address, key, &lu.CharacterLoginRequest{CharacterID: root.id}, new(lu.LevelLoadComplete),
		&lu.ParseChatMessage{Subject: root.id, Text: "/zone 1200"})
	next[*lu.ReplicaConstruction](ann)
	next[*lu.ReplicaDestruction](ann)

	_, err := w.Env.Accounts.SetBan(w.ctx, "test", "Root", new(account.Sanction))
	check(t, err)
	equal(t, "Root is online", next[*lu.GuildLoginLogout](ann).Online, false)
}

func TestInstancesFillInTurnAndKeepToThemselves(t *testing.T) {
	w := start(t, func(o *server.Options) { o.InstanceSize = 2 })
	root, ann := w.meet()
	bob := w.join("Bob")
	equal(t, "Bob's instance", bob.Zone().Instance, 2)

	frame := lu.Frame{Position: lu.Vec3{X: 1, Y: 2, Z: 3}, Rotation: lu.Rotation{Y: 1}, Velocity: wire.Some(lu.Vec3{X: 4})}
	check(t, errors.Join(ann.Move(frame), ann.Say("Hello"), ann.Emote(0), ann.Emote(7)))
	ann.expectNames("GeneralChatMessage EmotePlayed")
	heard := root.expectNames("ReplicaSerialization GeneralChatMessage EmotePlayed")
	equal(t, "Ann's frame", root.Players()[0].Frame, frame)
	line := heard[1].(*lu.GeneralChatMessage)
	equal(t, "the line", []any{line.Channel, line.SenderID, line.SenderName, line.Text}, []any{lu.ChatChannelLocal, ann.id, "Ann", "Hello"})
	equal(t, "the emote", heard[2].(*lu.EmotePlayed), &lu.EmotePlayed{Subject: ann.id, EmoteID: 7})
	bob.expect()

	check(t, ann.BackToSelection(w.ctx))
	root.expectNames("ReplicaDestruction")
	equal(t, "the next player's instance", w.join("Cat").Zone().Instance, 1)
	check(t, ann.Play(w.ctx, "Ann"))
	equal(t, "where Ann is back", ann.Self().Position, frame.Position)
}

func TestWhispersAndMutes(t *testing.T) {
	w := start(t)
	root, ann := w.meet()
	whisper := func(to string) {
		m := lu.NewRoutedPrivateChatMessage()
		m.SenderName, m.RecipientName, m.Text = "Forged", to, "Psst"
		ann.send(m)
	}
	whisper("nemo")
	equal(t, "the result", next[*lu.PrivateChatMessage](ann).Result, lu.WhisperResultNotOnline)
	whisper("rOOT")
	equal(t, "the result", next[*lu.PrivateChatMessage](ann).Result, lu.WhisperResultSent)
	equal(t, "the sender", next[*lu.PrivateChatMessage](root).SenderName, "Ann")

	check(t, ann.Say(strings.Repeat("a", 4097)))
	ann.expectNotice("longer than 4096")
	_, err := w.Env.Accounts.SetMute(w.ctx, "test", "Ann", new(account.Sanction))
	check(t, err)
	whisper("Root")
	ann.expectNotice("muted")
	check(t, ann.Say("Hello"))
	ann.expectNotice("muted")
	root.expect()
}
