package server_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/servertest"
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

	frame := lu.Frame{Position: lu.Vec3{X: 1, Y: 2, Z: 3}, Rotation: lu.Rotation{Y: 1},
		Velocity: wire.Some(lu.Vec3{X: 4})}
	check(t, errors.Join(ann.Move(frame), ann.Say("Hello"), ann.Emote(0), ann.Emote(7)))
	ann.expectNames("GeneralChatMessage EmotePlayed")
	heard := root.expectNames("ReplicaSerialization GeneralChatMessage EmotePlayed")
	equal(t, "Ann's frame", root.Players()[0].Frame, frame)
	line := heard[1].(*lu.GeneralChatMessage)
	equal(t, "the line", []any{line.Channel, line.SenderID, line.SenderName, line.Text},
		[]any{lu.ChatChannelLocal, ann.id, "Ann", "Hello"})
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

// The first release told names apart by their lower case alone, and so could store all of these.
func TestStoredNamesThatNowCountAsTheSameStayApart(t *testing.T) {
	w := start(t)
	stored := map[string]string{"Ann": "ſam", "Bob": "Sam", "Cat": "Straße"}
	for _, account := range []string{"Ann", "Bob", "Cat"} {
		check(t, w.join(account).BackToSelection(w.ctx))
		const rename = "UPDATE lu_characters SET name = ?, folded_name = ? WHERE name = ?"
		_, err := w.Env.Store.DB.ExecContext(w.ctx, rename, stored[account], strings.ToLower(stored[account]), account)
		check(t, err)
	}

	w = w.restart()
	root := w.join("Root")
	reaches := func(typed string) string {
		m := lu.NewRoutedPrivateChatMessage()
		m.RecipientName, m.Text = typed, "Psst"
		root.send(m)
		if answer := next[*lu.PrivateChatMessage](root); answer.Result == lu.WhisperResultSent {
			return answer.RecipientName
		}
		return "nobody"
	}
	play := func(account string) { check(t, w.logIn(account).Play(w.ctx, stored[account])) }
	play("Ann")
	equal(t, "who gets a whisper while Sam is away", reaches("Sam"), "nobody")
	play("Bob")
	play("Cat")
	for typed, want := range map[string]string{"Sam": "Sam", "SAM": "Sam", "ſam": "ſam", "STRASSE": "Straße"} {
		equal(t, "who gets a whisper to "+typed, reaches(typed), want)
	}
}

func TestMovesDoNotWaitForACommit(t *testing.T) {
	t.Parallel()
	var disk sync.RWMutex
	w := startOn(t, t.TempDir(), []servertest.Option{servertest.BeforeCommit(func() {
		disk.RLock()
		defer disk.RUnlock()
	})})
	root, ann := w.meet()
	disk.Lock()
	root.command("coins 5 mail")
	check(t, root.MoveTo(lu.Vec3{X: 1}))
	next[*lu.ReplicaSerialization](ann)
	check(t, ann.MoveTo(lu.Vec3{X: 2}))
	first := root.receive().WireInfo().Name
	disk.Unlock()
	equal(t, "what Root gets before the commit", first, "ReplicaSerialization")
	equal(t, "the coins after it", next[*lu.SetCurrency](root).Currency, 5)
}

func TestTheOperatorSeesAZonesObjects(t *testing.T) {
	folder := miniature.Folder(t)
	w := start(t, func(o *server.Options) { o.Files = folder })
	get := func(path string, into any) int {
		answer := httptest.NewRecorder()
		w.API.ServeHTTP(answer, httptest.NewRequestWithContext(w.ctx, http.MethodGet, "/api/lu/zones"+path, nil))
		check(t, json.Unmarshal(answer.Body.Bytes(), into))
		return answer.Code
	}
	w.join("Ann")
	var running []map[string]any
	get("", &running)
	equal(t, "the instances", running,
		[]map[string]any{{"map": 1000.0, "instance": 1.0, "name": "Venture Explorer", "players": 1.0}})

	type object struct {
		Kind   string
		X      float32
		Health int
	}
	var objects []object
	get("/1000/1/objects", &objects)
	equal(t, "the enemy is listed", slices.Contains(objects, object{"enemy", miniature.Lair.X, 3}), true)
	equal(t, "another instance", get("/1000/2/objects", new(any)), http.StatusNotFound)
}
