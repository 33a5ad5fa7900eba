package uo

import (
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
	"github.com/retrowire/retrowire/internal/traffic/replay"
	"github.com/retrowire/retrowire/protocol/uo"
)

var _ interface {
	replay.Pacer
	diff.LivingWorld
} = (*tracker)(nil)

// Pace implements [replay.Pacer]. Shards time steps, the handling of things, and skills and spells.
func (*tracker) Pace(message string) (action string, enough time.Duration) {
	switch message {
	case "MovementRequest", "NewStepRequest", "NewMovementRequest":
		return "step", 400 * time.Millisecond
	case "LiftRequest", "UseRequest":
		return "handle", 600 * time.Millisecond
	case "TextCommand", "CastSpell", "TargetedSpell", "TargetedSkillUse":
		return "skill", 10 * time.Second
	}
	return "", 0
}

const firstItem = 0x40000000

// Unasked implements [diff.LivingWorld]. It selects the daylight, and the coming, walking and going of
// all mobiles but the recording's own players.
func (*tracker) Unasked(recording []traffic.Message) func(*traffic.Message) bool {
	players := map[uint64]bool{}
	for i := range recording {
		var login uo.LoginConfirmation
		if m := &recording[i]; m.Name == "LoginConfirmation" && login.Decode(m.Bytes, m.Context()) == nil {
			players[uint64(login.Serial)] = true
		}
	}
	return func(m *traffic.Message) bool {
		switch m.Name {
		case "MobileIncoming", "MobileMoving", "RemoveEntity":
			if field := m.Tree().Root.Field("serial"); field != nil {
				serial, isRead := field.Value.(uint64)
				return isRead && serial < firstItem && !players[serial]
			}
		case "GlobalLightLevel":
			return true
		}
		return false
	}
}
