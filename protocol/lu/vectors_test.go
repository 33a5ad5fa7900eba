package lu_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func allVectors(t *testing.T) []vectors.Vector {
	return append(
		vectors.Lines[vectors.Vector](t, "vectors/lu-messages.jsonl"),
		vectors.Lines[vectors.Vector](t, "vectors/lu-session.jsonl")...)
}

func TestVectors(t *testing.T) { vectors.Check(t, engines, allVectors(t), locate) }

func TestVectorsDecodeByName(t *testing.T) {
	for _, v := range allVectors(t) {
		if got := decode(t, v.Hex, v.Context()).WireInfo().Name; !namesAgree(got, v.Message) {
			t.Errorf("%s decodes as %s", v.Message, got)
		}
	}
}

// The game messages and guild packets among the vectors hold no junk but
// GUILD_LEAVE's, so what generated code writes must be the very same bytes.
func TestVectorsAreWhatWeWrite(t *testing.T) {
	for _, v := range vectors.Lines[vectors.Vector](t, "vectors/lu-messages.jsonl") {
		if v.Message == "GUILD_LEAVE" {
			continue
		}
		if got := encode(t, decode(t, v.Hex, v.Context()), v.Context()); !bytes.Equal(got, v.Hex) {
			t.Errorf("%s (%s) is written as\n%x, want\n%x", v.Message, v.Note, got, []byte(v.Hex))
		}
	}
}

func TestCapturedMessages(t *testing.T) {
	type capture struct{ Messages []vectors.Vector }
	for _, name := range []string{"login", "world", "split", "loss"} {
		messages := vectors.Lines[capture](t, "captures/lu-raknet-"+name+".json")[0].Messages
		if len(messages) == 0 {
			t.Fatalf("the capture %s has no messages", name)
		}
		session := new(wire.Session)
		for i, v := range messages {
			if len(v.Hex) == 0 {
				continue // of a long message there is only a checksum
			}
			ctx := v.Context()
			ctx.Session = session
			engines.Compare(t, v.Hex, ctx)
			m := decode(t, v.Hex, ctx)
			if _, ok := m.(lu.GameMessage); ok && v.Message == "GameMessage" {
				continue
			}
			if got := m.WireInfo().Name; !namesAgree(got, v.Message) {
				t.Errorf("message %d of %s, a %s, decodes as %s", i, name, v.Message, got)
			}
		}
	}
}

// namesAgree allows for the prefixes that tell apart packets which others give one name.
func namesAgree(ours, theirs string) bool {
	prefix, ok := strings.CutSuffix(fold(ours), fold(theirs))
	return ok && (prefix == "" || prefix == "routed" || prefix == "chat" || prefix == "world" || prefix == "mail")
}

func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// renamed gives our name for a key of the vectors, or for the first part of one.
var renamed = map[string]string{
	"pos":        "position",
	"rot":        "rotation",
	"target_pos": "target_position",
	"muzzle_pos": "muzzle_position",
	"vert_vel":   "vertical_speed",

	"Handshake.service":                       "sender",
	"LoginResponse.event1":                    "events[0]",
	"CharacterListResponse.firstId":           "characters[0].id",
	"CharacterListResponse.firstName":         "characters[0].name",
	"CharacterListResponse.firstShirtColor":   "characters[0].look.shirt_color",
	"CharacterListResponse.firstEyes":         "characters[0].look.eyes",
	"CharacterListResponse.firstZone":         "characters[0].zone.map",
	"CharacterListResponse.firstItem":         "characters[0].worn[0]",
	"CharacterListResponse.secondId":          "characters[1].id",
	"CharacterListResponse.secondName":        "characters[1].name",
	"CharacterListResponse.secondPendingName": "characters[1].pending_name",
	"CharacterListResponse.secondHairColor":   "characters[1].look.hair_color",
	"ChatModerationString.spanStart":          "refused[0].start",
	"ChatModerationString.spanLength":         "refused[0].length",
	"PositionUpdate.rotationY":                "frame.rotation.y",
	"PositionUpdate.velocityX":                "frame.velocity.x",
	"PositionUpdate.velocityZ":                "frame.velocity.z",
	"ReplicaConstruction.ageMs":               "age",
	"ReplicaConstruction.firstItem":           "player.inventory.items[0].lot",
	"ReplicaSerialization.velocityX":          "player.physics.motion.frame.velocity.x",
	"ReplicaSerialization.velocityZ":          "player.physics.motion.frame.velocity.z",
}

func locate(v vectors.Vector, decoded *dynamic.Node, key string) string {
	if v.Message == "CreateCharacter" {
		return ldfPath(decoded, key)
	}
	if path, ok := renamed[v.Message+"."+key]; ok {
		return path
	}
	first, _, _ := strings.Cut(key, ".")
	if name, ok := renamed[first]; ok {
		return name + key[len(first):]
	}
	switch field := decoded.Field(first); {
	case field == nil:
	case field.Kind == dynamic.Leaf:
		return first // and not a part of another field, as Teleport's x could be taken for
	case field.Field("text") != nil:
		return first + ".text"
	}
	return ""
}

// ldfPath returns the path of the value of the LDF entry with that key.
func ldfPath(decoded *dynamic.Node, key string) string {
	for path, n := range decoded.All() {
		if k := n.Field("key"); k != nil && k.Value == key {
			return path + "." + n.Children[len(n.Children)-1].Name
		}
	}
	return ""
}
