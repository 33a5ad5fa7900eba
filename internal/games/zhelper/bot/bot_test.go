package bot_test

import (
	"testing"

	client "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/bot/bottest"
	zhelperbot "github.com/retrowire/retrowire/internal/games/zhelper/bot"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

func TestBotsMarkTheBoardsInTurn(t *testing.T) {
	t.Parallel()
	options := bottest.Serve(t, "zhelper")
	options.Count, options.Addresses = 16, append(options.Addresses, bottest.Serve(t, "zhelper").Addresses...)
	report := bottest.WantClean(t, zhelperbot.Script, options, "mark_echo", "sync")
	if made, seen := report.Latencies["mark_echo"].Count, report.Latencies["mark_seen"].Count; seen != 7*made {
		t.Errorf("on boards of eight, %d marks were seen %d times", made, seen)
	}
}

func TestBotsSpareOthersMarks(t *testing.T) {
	t.Parallel()
	options := bottest.Serve(t, "zhelper")
	person, err := client.Dial(t.Context(), options.Addresses[0], client.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = person.Close() }()
	for screen := range uint8(zhelper.Screens) {
		if err := person.SetOverworldIcon(screen, zhelper.OverworldIconLevel9); err != nil {
			t.Fatal(err)
		}
	}
	// The answer comes after the echo of all that went before.
	board := func() zhelper.Board {
		if _, err := person.DungeonMap(t.Context(), [4]uint8{1, 2, 3, 4}, 0); err != nil {
			t.Fatal(err)
		}
		return person.Board()
	}
	before := board()
	bottest.WantClean(t, zhelperbot.Script, options, "mark_echo")
	if after := board(); after.OverworldIcons != before.OverworldIcons {
		t.Errorf("the overworld has become %v", after.OverworldIcons)
	}
}

func TestNinthBotIsTurnedAway(t *testing.T) {
	t.Parallel()
	options := bottest.Serve(t, "zhelper")
	options.Count = 9
	bottest.WantFault(t, zhelperbot.Script, options, bot.FailedLogin, "the board is full")
}

func TestBotsNoticeLostAndChangedMarks(t *testing.T) {
	t.Parallel()
	bottest.WantFaults(t, "zhelper", zhelperbot.Script, bottest.TamperingTCP(zhelper.NewConn), map[string]bottest.Case{
		"marks lost": {Tamper: bottest.Drop[*zhelper.SetOverworldIcon](), Cause: bot.LostMark, Text: "on screen"},
		"marks changed": {
			Tamper: bottest.Alter(func(m *zhelper.SetOverworldIcon) { m.Icon-- }),
			Cause:  bot.DifferentBoard, Text: "SyncOverworldIcons",
		},
	})
}
