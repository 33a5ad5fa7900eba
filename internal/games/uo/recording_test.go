package uo_test

import (
	"os"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/capture"
	"github.com/retrowire/retrowire/protocol/uo"
)

// The recording is of two ClassicUO clients, as 7.0.114.4 and 5.0.9.1, that play an
// evening on this shard with made-up files. It is scrubbed, and has neither pings nor the steps of others.
func TestAnEveningWithClassicUODecodesWhole(t *testing.T) {
	protocols, err := games.Protocols()
	if err != nil {
		t.Fatal(err)
	}
	recording, err := os.Open("testdata/classicuo-evening.jsonl.gz")
	if err != nil {
		t.Fatal(err)
	}
	defer recording.Close()

	seen := make(map[string]bool)
	err = capture.Read(recording, capture.Options{Protocols: protocols}, &traffic.Handler{
		Message: func(m *traffic.Message) {
			seen[m.Name] = true
			if _, err := uo.Decode(m.Bytes, m.Context()); err != nil {
				t.Errorf("%s %x: %v", m.Name, m.Bytes, err)
			}
			for path, node := range m.Tree().Root.All() {
				if node.Mark != "" {
					t.Errorf("%s %x: %s: %s", m.Name, m.Bytes, path, node.Mark)
				}
			}
		},
		Notice: func(n traffic.Notice) { t.Errorf("%+v", n) },
	})
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(`CreateCharacterNew CreateCharacterOld WorldEntity WorldItem LiftRequest DropRequest
		EquipRequest TradeOpen TradeAccept VendorBuyReply VendorSellReply DisplayContextMenu PartyAccept NewSpellbookContent
		TargetResponse AttackRequest DeathAnimation DeathStatus GumpResponse`) {
		if !seen[name] {
			t.Errorf("the recording has no %s", name)
		}
	}
}
