package games

import (
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen/lua"
)

// A Wrapped game has something around its messages, such as compression, that its
// Wireshark dissector must take off.
type Wrapped interface {
	Spec
	// Prelude returns the part of the dissector that the schema cannot give.
	Prelude() (lua.Prelude, error)
}

// Dissector returns the Wireshark dissector of a protocol. One that has a game's
// name, such as an edited copy of its schema, gets that game's prelude.
func Dissector(p *schema.Protocol) ([]byte, error) {
	game, _ := Find(p.Name)
	wrapped, ok := game.(Wrapped)
	if !ok {
		return lua.Generate(p, lua.Prelude{}), nil
	}
	prelude, err := wrapped.Prelude()
	if err != nil {
		return nil, err
	}
	return lua.Generate(p, prelude), nil
}
