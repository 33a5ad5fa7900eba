package bot_test

import (
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/bot/bottest"
	worldsbot "github.com/retrowire/retrowire/internal/games/worlds/bot"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

func TestBotsPlayInRooms(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	options := bottest.Serve(t, "worlds")
	options.Count, options.GroupSize = 6, 2
	report := bottest.WantClean(t, worldsbot.Script, options, "move_seen", "chat_echo")
	if said, heard := report.Latencies["chat_echo"].Count, report.Latencies["chat_heard"].Count; heard != said {
		t.Errorf("in rooms of two, %d lines were heard %d times", said, heard)
	}
}

func TestComingAndGoingIsNoFault(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	options := bottest.Serve(t, "worlds")
	options.Count, options.Duration = 6, 4*time.Second
	options.Stay, options.ChatPeriod = 500*time.Millisecond, 100*time.Millisecond
	bottest.WantClean(t, worldsbot.Script, options, "chat_heard")
}

func TestBotsNoticeEachKindOfFault(t *testing.T) {
	testutil.SkipIfShort(t)
	t.Parallel()
	bottest.WantFaults(t, "worlds", worldsbot.Script, bottest.TamperingTCP(worlds.NewConn), map[string]bottest.Case{
		"a move to elsewhere": {Tamper: inFrames(bottest.Alter(func(m *worlds.ShortLoc) { m.Dx += 3 })),
			Cause: bot.WrongPosition, Text: "not on its way"},
		"moves lost": {Tamper: inFrames(loseMoves), Cause: bot.WrongPosition, Text: "who stands at"},
		"a line garbled": {Tamper: bottest.Alter(func(m *worlds.Text) { m.Text += "?" }), Cause: bot.LostChat,
			Text: "the line"},
		"logged out": {Tamper: logOutOnMove, Cause: bot.Dropped, Text: "logged the user out"},
	})
}

func loseMoves(m wire.Message) wire.Message {
	switch m.(type) {
	case *worlds.ShortLoc, *worlds.LongLoc:
		return nil
	}
	return m
}

func logOutOnMove(m wire.Message) wire.Message {
	if inFrames(loseMoves)(m) == nil {
		return &worlds.SessExit{ObjID: worlds.ObjID{Short: worlds.SelfID}}
	}
	return m
}

// inFrames applies a tamper to a combined frame's entries too.
func inFrames(tamper bottest.Tamper) bottest.Tamper {
	return func(m wire.Message) wire.Message {
		if combined, ok := m.(*worlds.Combined); ok {
			for _, entry := range combined.Entries {
				if tamper(entry) == nil {
					return nil
				}
			}
		}
		return tamper(m)
	}
}
