package bot_test

import (
	"io"
	"sync/atomic"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/bot"
	"github.com/retrowire/retrowire/internal/bot/bottest"
	uobot "github.com/retrowire/retrowire/internal/games/uo/bot"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/wire"
)

func TestBotsPlayAndComeBack(t *testing.T) {
	t.Parallel()
	options := bottest.Serve(t, "uo")
	options.Name = "odd_name"
	for range 2 {
		bottest.WantClean(t, uobot.Script, options, "step", "move_seen", "chat_echo", "chat_heard", "resynchronize")
	}
}

func TestAdventurersShopHuntAndLoot(t *testing.T) {
	t.Parallel()
	options := bottest.Serve(t, "uo", "--uo-content=testdata/easy-prey")
	options.Adventure, options.Duration = true, 10*time.Second
	bottest.WantClean(t, uobot.Script, options, "step", "buy", "loot")
}

// There are eight cities, so two groups start in Britain.
func TestGroupsAreOutOfEachOthersSight(t *testing.T) {
	t.Parallel()
	options := bottest.Serve(t, "uo")
	options.Count, options.GroupSize = 9, 1
	if seen := bottest.WantClean(t, uobot.Script, options, "step").Latencies[bot.MoveSeen]; seen.Count > 0 {
		t.Errorf("the bots saw %d moves", seen.Count)
	}
}

func TestBotsNoticeWrongMessages(t *testing.T) {
	t.Parallel()
	refuseElsewhere := func(m wire.Message) wire.Message {
		if ack, ok := m.(*uo.MovementAcknowledgment); ok {
			return &uo.MovementRejection{Sequence: ack.Sequence, X: 7, Y: 9}
		}
		return m
	}
	bottest.WantFaults(t, "uo", uobot.Script, bottest.TamperingTCP(speak), map[string]bottest.Case{
		"a move to elsewhere":    {Tamper: bottest.Alter(func(m *uo.MobileMoving) { m.Y += 14 }), Cause: bot.WrongPosition, Text: "not on its way"},
		"others never shown":     {Tamper: bottest.Drop[*uo.MobileIncoming](), Cause: bot.WrongPosition, Text: "does not see"},
		"a refusal to elsewhere": {Tamper: refuseElsewhere, Cause: bot.WrongPosition, Text: "was put at 7,9"},
		"own place differs":      {Tamper: shiftAfterSteps(), Cause: bot.WrongPosition, Text: "was put at"},
		"steps not answered":     {Tamper: bottest.Drop[*uo.MovementAcknowledgment](), Cause: bot.NoAnswer, Text: "the answer to a step"},
		"speech lost":            {Tamper: bottest.Drop[*uo.UnicodeMessage](), Cause: bot.LostChat, Text: "the line"},
	})
}

// shiftAfterSteps leaves the login alone, and lies in the answer to Resynchronize.
func shiftAfterSteps() bottest.Tamper {
	var stepped atomic.Bool
	return func(m wire.Message) wire.Message {
		switch m := m.(type) {
		case *uo.MovementAcknowledgment:
			stepped.Store(true)
		case *uo.MobileUpdate:
			if stepped.Load() {
				m.X++
			}
		}
		return m
	}
}

func speak(rw io.ReadWriter, as wire.Side) *wire.Conn {
	return uo.NewStream(uo.StreamConfig{Version: wire.NewVersion(7, 0, 95, 0)}).Conn(rw, as)
}
