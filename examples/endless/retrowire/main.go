// This is retrowire with Endless Online built in.
package main

import (
	"github.com/retrowire/retrowire/examples/endless"
	"github.com/retrowire/retrowire/extend"
)

func main() {
	extend.Main(extend.Game{
		Schema:    endless.Schema,
		Externs:   endless.Externs,
		NewStream: func() extend.Stream { return endless.NewStream() },
		Lua:       endless.Lua,
	})
}
