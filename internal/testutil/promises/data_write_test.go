package promises

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	luclient "github.com/retrowire/retrowire/client/lu"
	uoclient "github.com/retrowire/retrowire/client/uo"
	tracker "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient/cdclienttest"
	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

// The frozen folders rely on these.
const (
	password               = "sesame-1"
	vendor, hat            = 100, 101 // LOTs
	doneMission, inMission = 7, 8
)

var gallery = worlds.ObjID{Name: "Home#Gallery"}

func luFiles(t *testing.T) string {
	return cdclienttest.Folder(t, cdclient.Tables{
		ComponentsRegistry:  []cdclient.Component{{LOT: vendor, Type: 3}, {LOT: vendor, Type: 16}, {LOT: vendor, Type: 73}, {LOT: hat, Type: 11}},
		VendorComponent:     []cdclient.Vendor{{BuyScalar: 1}},
		LootMatrix:          []cdclient.LootMatrix{{}},
		LootTable:           []cdclient.Loot{{Item: hat}},
		ItemComponent:       []cdclient.Item{{Type: 2, BaseValue: 30, BindOnEquip: true}},
		MissionNPCComponent: []cdclient.MissionNPC{{Mission: doneMission, Offers: true, Accepts: true}, {Mission: inMission, Offers: true, Accepts: true}},
		Missions:            []cdclient.Mission{{ID: doneMission, RewardCoins: 100}, {ID: inMission}},
		MissionTasks:        []cdclient.MissionTask{{Mission: doneMission, Type: 4, Target: vendor}, {Mission: inMission, Type: 4, Target: vendor}},
	})
}

// writeFolder has an operator and players leave something of every kind.
func writeFolder(t *testing.T, folder string) {
	ok(t, os.MkdirAll(filepath.Dir(folder), 0o777))
	ok(t, os.Mkdir(folder, 0o777)) // It refuses one that exists.
	save := func(name, text string) { ok(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666)) }
	save(config.FileName, "random_ports = true\n\n[zhelper]\nwrite_gap = \"0s\"\n")

	s := serveCopy(t, folder)
	save(secretsFile, s.writeAccounts())
	s.writeBoards()
	s.writeWorlds()
	s.writeUO()
	s.writeLU()
	// This comes last, since a muted player cannot send a letter.
	s.call("PUT /api/accounts/Bob/mute", `{"until": "2200-01-01T00:00:00Z", "reason": "too loud"}`)
	s.stop()
	save(databaseFile, string(must(os.ReadFile(filepath.Join(s.dir, databaseFile)))(t)))
	save(shownFile, strings.Join(survey(t, folder), "\n")+"\n")
}

func (s *server) writeAccounts() (secrets string) {
	for _, account := range []string{`"Ann", "admin": true`, `"Bob"`, `"Zoë"`, `"Gone"`} {
		s.call("POST /api/accounts", `{"password": "`+password+`", "name": `+account+`}`)
	}
	s.call("DELETE /api/accounts/Gone", "")
	s.call("PUT /api/accounts/Zoë/ban", `{"reason": "déjà vu"}`)
	for _, invitation := range []string{`"admin": true, "note": "a guest"`, `"account": "Bob"`} {
		made := s.call("POST /api/invitations", `{"expires": "2200-01-01T00:00:00Z", `+invitation+`}`)
		_, secret, _ := strings.Cut(made.(map[string]any)["link"].(string), "#")
		secrets += secret + "\n"
	}
	return secrets
}

const raceBoard = `{"format": "retrowire-zhelper-board", "version": 1, "slots": {"2": "Zelda"},
	"browser": {"box/1/2": "have", "box_time/1/2": 61000, "triforce/0/2": 1, "triforce_time/0/2": 90000, "blocker/3/0": "ladder",
		"note/2/0": "Bombs at 5C", "timer": -120000, "quest": "second", "mirrored": 1, "race": 1}}`

func (s *server) writeBoards() {
	s.call("POST /api/zhelper/boards", `{"name": "race", "no_port": true}`)
	s.call("POST /api/zhelper/boards/race/import", raceBoard)
	s.call("PUT /api/zhelper/boards/race/lock", "")

	c := must(tracker.Dial(s.ctx, s.address("zhelper"), tracker.Config{Name: "Link"}))(s.t)
	defer c.Close()
	for _, err := range []error{
		c.SetItem(3, zhelper.ItemRaft), c.SetHint(8, 2), c.SetOverworldStart(119), c.SetOverworldIcon(52, 3), c.SetOverworldMarker(52, true),
		c.SetDungeonStart(1, 59), c.SetDungeonNumber(1, 3), c.SetDungeonColor(1, 0xff102030), c.SetDungeonIcon(1, 58, 4),
		c.SetDungeonMarker(1, 58, true), c.SetHorizontalDoor(1, 52, 2), c.SetVerticalDoor(1, 50, 3),
		c.SetClassicIcon(1, 0, 5), c.SetClassicMarker(1, 7, true),
	} {
		ok(s.t, err)
	}
	must(c.DungeonMap(s.ctx, [4]uint8{0x2c, 0x1c, 0x0c, 0x12}, 0x3b))(s.t)
}

func (s *server) writeWorlds() {
	c, heard := s.dialWorlds("Ann", password)
	ok(s.t, c.Send(&worlds.PropSet{ObjID: gallery, Properties: []worlds.Property{
		{ID: 100, Flags: worlds.PropertyFlagsDBStore, Value: "the door is open"},
		{ID: 101, Flags: worlds.PropertyFlagsDBStore | worlds.PropertyFlagsAutoUpdate, Access: worlds.PropertyAccessPossess, Value: "a\x00é😀"},
	}}))
	for await[*worlds.PropUpd](s, heard).ObjID != gallery {
		continue
	}
}

func (s *server) writeUO() {
	second, _ := s.dialUO("Ann")
	c, heard := s.dialUO("Ann")
	ok(s.t, c.Create(s.ctx, uoclient.Character{
		Name: "Annika", Female: true, Race: uo.RaceElf, City: 1, Strength: 20, Dexterity: 25, Intelligence: 45,
		Skills:  []uo.StartingSkill{{ID: 25, Points: 50}, {ID: 46, Points: 40}, {ID: 16, Points: 20}, {ID: 17, Points: 10}},
		SkinHue: 0x4de, ShirtHue: 0x21, TrousersHue: 0x35, HairStyle: 0x2fc1, HairHue: 0x34,
	}))
	ok(s.t, c.Walk(s.ctx, uo.DirectionEast, 2))
	ok(s.t, c.Send(&uo.ChangeSkillLock{Skill: 25, Lock: uo.SkillLockLocked}))
	ok(s.t, c.Say("[notoriety 6"))
	ok(s.t, c.Say("[speed 1"))
	ok(s.t, c.Say("[go 700 858"))
	ok(s.t, c.Say("[add Reaper"))
	ok(s.t, c.TargetPlace(s.ctx, uoclient.Position{X: 718, Y: 858}))
	ok(s.t, c.Say("[go 635 858"))
	ok(s.t, c.Say("[addtopack RecallScroll 3"))
	ok(s.t, c.Target(s.ctx, c.Self().Serial))
	ok(s.t, c.Send(new(uo.PingRequest)))
	await[*uo.PingAck](s, heard)
	// This login replaces the first.
	ok(s.t, second.Create(s.ctx, uoclient.Character{Name: "Anders", HairStyle: 0x203b, HairHue: 0x44e, BeardStyle: 0x203e, BeardHue: 0x450}))
}

func (s *server) writeLU() {
	other := s.dialLU("Bob")
	must(other.Create(s.ctx, "Bobbin", lu.Look{}))(s.t)
	ok(s.t, other.Close())
	play := func(account, name string, look lu.Look) *luclient.Client {
		c := s.dialLU(account)
		must(c.Create(s.ctx, name, look))(s.t)
		ok(s.t, c.Play(s.ctx, name))
		return c
	}
	ann, bob := play("Ann", "Annie", lu.Look{HairStyle: 3, HairColor: 5, Eyes: 7, Mouth: 9}), play("Bob", "Bobby", lu.Look{})
	ok(s.t, ann.CreateGuild(s.ctx, "Brick Layers"))
	must(luclient.Expect[*lu.GuildInvite](s.ctx, bob, func() error { return ann.Invite(s.ctx, "Bobby") }))(s.t)
	ok(s.t, bob.AcceptInvite(s.ctx))
	ok(s.t, ann.SetRank("Bobby", lu.GuildRankOfficer))
	s.writeLUCompany(ann, bob)

	must(luclient.Expect[*lu.PlayerReady](s.ctx, ann, func() error { return ann.Command("zone 1100") }))(s.t)
	ok(s.t, ann.MoveTo(lu.Vec3{X: 10, Y: 20, Z: 30}))
	npc := must(luclient.Expect[*lu.ReplicaConstruction](s.ctx, ann, func() error { return ann.Command("spawn 100") }))(s.t).ObjectID
	for _, err := range []error{
		ann.AcceptMission(npc, doneMission), ann.Use(npc), ann.CompleteMission(npc, doneMission), ann.AcceptMission(npc, inMission),
		ann.Command("checkpoint"), ann.Command("score 250"), ann.Command("gm 3"), ann.Command("rocket"),
	} {
		ok(s.t, err)
	}
	must(luclient.Expect[*lu.ChatModerationString](s.ctx, ann, func() error { return ann.Send(new(lu.StringCheck)) }))(s.t)
	bought := must(luclient.Expect[*lu.AddItemToInventoryClientSync](s.ctx, ann, func() error { return ann.Buy(s.ctx, npc, hat, 1) }))(s.t)
	for _, m := range []wire.Message{
		&lu.EquipInventory{ItemToEquip: bought.ItemID},
		&lu.SetTooltipFlag{Flag: true, Tooltip: 24},
		&lu.SetFlag{Flag: true, FlagID: 1234},
		&lu.SetLastCustomBuild{TokenizedLOTList: "1:14454;1:4714;1:4715;"},
		&lu.ModifyPlayerZoneStatistic{StatName: "EnemiesSmashed", StatValue: 4},
		&lu.ReportBug{Body: "The wall is thin.", ClientVersion: "1.10.64", OtherPlayerID: "0", Selection: "other"},
	} {
		ok(s.t, ann.Send(m))
	}
	ok(s.t, ann.MoveTo(lu.Vec3{X: 11, Y: 21, Z: 31.5}))
	must(luclient.Expect[*lu.ChatModerationString](s.ctx, ann, func() error { return ann.Send(new(lu.StringCheck)) }))(s.t)
}

// writeLUCompany leaves Annie with a friend, a character whom she ignores, and a letter with an attachment.
func (s *server) writeLUCompany(ann, bob *luclient.Client) {
	befriended := make(chan error, 1)
	must(luclient.Expect[*lu.AddFriendRequest](s.ctx, bob, func() error {
		go func() { befriended <- ann.Befriend(s.ctx, "Bobby") }()
		return nil
	}))(s.t)
	ok(s.t, bob.AcceptFriend(s.ctx, "Annie"))
	ok(s.t, <-befriended)
	ok(s.t, ann.Ignore(s.ctx, "Bobbin"))

	s.call("PUT /api/accounts/Bob/admin", "")
	ok(s.t, bob.Command("coins 100 mail"))
	hats := must(luclient.Expect[*lu.AddItemToInventoryClientSync](s.ctx, bob, func() error {
		return bob.Command(fmt.Sprint("give ", hat))
	}))(s.t)
	ok(s.t, bob.SendMail(s.ctx, luclient.Letter{
		To: "Annie", Title: "A hat", Body: "For the café.", Attachment: hats.ItemID, Count: 1,
	}))
}
