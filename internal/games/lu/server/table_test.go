package server

import (
	"slices"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/world"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func TestEveryClientMessageIsHandledOrIgnoredOnce(t *testing.T) {
	protocol, err := schema.LoadFS(lu.Schema)
	if err != nil {
		t.Fatal(err)
	}
	rows := make(map[string]int)
	for _, h := range slices.Concat(handled(), companyHandlers(), ignored()) {
		rows[h.name]++
	}
	rules := world.New(world.Config{})
	for _, m := range protocol.Messages {
		if rules.Handles(m.Name) {
			rows[m.Name]++
		}
		if m.From.Has(wire.Client) && m.Pos.Source.Name != "connection.wire" { // RakNet answers its own.
			if rows[m.Name] != 1 {
				t.Errorf("%s has %d rows", m.Name, rows[m.Name])
			}
			delete(rows, m.Name)
		}
	}
	for name := range rows {
		t.Errorf("no client can send %s", name)
	}
}
