package lu_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/dissect"
	"github.com/retrowire/retrowire/internal/vectors"
)

var described = []string{
	"SetCurrency", "Teleport", "SetTooltipFlag", "UIMessageServerToSingleClient", "CreateCharacter", "GUILD_INVITE",
	"LoginRequest", "LoginResponse", "ClientValidation", "GENERAL_CHAT_MESSAGE", "GeneralChatMessage",
	"ReplicaConstruction", "ReplicaSerialization", "ReplicaDestruction",
}

func TestVectors(t *testing.T) {
	for _, file := range []string{"vectors/lu-messages.jsonl", "vectors/lu-session.jsonl"} {
		list := slices.DeleteFunc(vectors.Lines[vectors.Vector](t, file), func(v vectors.Vector) bool {
			return !slices.Contains(described, v.Message) || v.Message == "GeneralChatMessage" && v.From == "client"
		})
		vectors.Check(t, engines, list, locate)
	}
}

var paths = map[string]string{
	"event1":       "events[0]",
	"ageMs":        "age",
	"args.visible": "args",
	"args.title":   "args",
	"firstItem":    "player.inventory.items[0].lot",
	"velocityX":    "player.physics.motion.frame.velocity.x",
	"velocityZ":    "player.physics.motion.frame.velocity.z",
}

func locate(v vectors.Vector, decoded *dissect.Node, key string) string {
	if v.Message == "CreateCharacter" {
		return ldfPath(decoded, key)
	}
	if axis, ok := strings.CutPrefix(key, "pos."); ok {
		return "position." + axis
	}
	if v.Message == "Teleport" && len(key) == 1 {
		return key
	}
	return paths[key]
}

// ldfPath returns the path of the value of the LDF entry with that key.
func ldfPath(decoded *dissect.Node, key string) string {
	for path, n := range decoded.All() {
		if k := n.Field("key"); k != nil && k.Value == key {
			return path + "." + n.Children[len(n.Children)-1].Name
		}
	}
	return ""
}
