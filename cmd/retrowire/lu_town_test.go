//go:build unix

package main

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	minifig "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient"
	"github.com/retrowire/retrowire/internal/games/lu/cdclient/cdclienttest"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/lu"
)

func TestLUGuildsObjectsAndDealsSurviveKill9(t *testing.T) {
	t.Parallel()
	const npc, hat, mission = 100, 101, 7
	files := cdclienttest.Folder(t, cdclient.Tables{
		ComponentsRegistry:  []cdclient.Component{{LOT: npc, Type: 3}, {LOT: npc, Type: 16}, {LOT: npc, Type: 73}, {LOT: hat, Type: 11}},
		VendorComponent:     []cdclient.Vendor{{BuyScalar: 1}},
		LootMatrix:          []cdclient.LootMatrix{{}},
		LootTable:           []cdclient.Loot{{Item: hat}},
		ItemComponent:       []cdclient.Item{{BaseValue: 30}},
		MissionNPCComponent: []cdclient.MissionNPC{{Mission: mission, Offers: true, Accepts: true}},
		Missions:            []cdclient.Mission{{ID: mission, RewardCoins: 100}},
		MissionTasks:        []cdclient.MissionTask{{Mission: mission, Type: 4, Target: npc}},
	})
	ctx, cancel := context.WithTimeout(t.Context(), testutil.Timeout)
	defer cancel()
	data := t.TempDir()
	add := exec.CommandContext(ctx, "retrowire", "account", "add", "ann", "--admin", "--password-stdin", "--data", data)
	add.Stdin = strings.NewReader("sesame-1\n")
	check(t, add.Run())
	// play runs the server for one visit, and kills it at the last answer.
	play := func(visit func(*minifig.Client)) {
		s := startServer(t, data, "--lu-files", files)
		c, err := minifig.Dial(ctx, s.ready["lu"], minifig.Config{Account: "ann", Password: "sesame-1"})
		check(t, err)
		t.Cleanup(func() { _ = c.Close() })
		if len(c.Characters()) == 0 {
			_, err = c.Create(ctx, "Ann", lu.Look{})
			check(t, err)
		}
		check(t, c.Play(ctx, "Ann"))
		visit(c)
		check(t, s.Process.Kill())
		_ = s.Wait()
	}

	var object lu.ObjectID
	finishMission := func(c *minifig.Client) {
		check(t, c.AcceptMission(object, mission))
		check(t, c.Use(object))
		check(t, c.CompleteMission(object, mission))
	}
	play(func(c *minifig.Client) {
		check(t, c.CreateGuild(ctx, "Bricks"))
		placed, err := minifig.Expect[*lu.ReplicaConstruction](ctx, c, func() error { return c.Command("spawn 100") })
		check(t, err)
		object = placed.ObjectID
		finishMission(c)
		check(t, c.Buy(ctx, object, hat, 1))
	})
	play(func(c *minifig.Client) {
		finishMission(c)
		check(t, c.Buy(ctx, object, hat, 1))
		if c.Coins() != 40 || c.Self().GuildName != "Bricks" || strings.Count(c.CharacterXML(), `<i l="101"`) != 1 {
			t.Errorf("the player has %d coins, is in the guild %q, and came back as %s", c.Coins(), c.Self().GuildName, c.CharacterXML())
		}
	})
}
