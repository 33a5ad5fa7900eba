package extend

import (
	_ "embed"
	"fmt"
	"io/fs"

	"github.com/retrowire/retrowire/internal/schema/gen/lua"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// A spec is a [Game] as the list of games takes it.
type spec struct {
	name string
	game Game
}

func (s *spec) Name() string                           { return s.name }
func (s *spec) Schema() fs.FS                          { return s.game.Schema }
func (s *spec) Externs() map[string]func() wire.Extern { return s.game.Externs }

func (s *spec) NewTracker() traffic.Tracker {
	if s.game.NewStream == nil {
		return nil
	}
	return tracker{s.game.NewStream}
}

//go:embed layer.lua
var layerScript string

// Prelude puts the game's script in a block, so that its locals cannot hide the dissector's.
func (s *spec) Prelude() (lua.Prelude, error) {
	if s.game.NewStream != nil && s.game.Lua == "" {
		return lua.Prelude{}, fmt.Errorf(
			"%s has a stream layer in Go, which Wireshark cannot run; give its Game the Lua too", s.name)
	}
	return lua.Prelude{Script: "local layer = { externs = {} }\n\ndo\n" + s.game.Lua + "\nend\n\n" + layerScript}, nil
}
