// Package extend builds a retrowire that knows a game which no schema can say alone, because
// it has a cipher, a framing or a kind of value of its own.
//
// Write those parts in Go, and call [Main] from your own main. Your program has every
// command of retrowire, and the tools for traffic take your game by its name.
package extend

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/retrowire/retrowire/internal/cli"
	"github.com/retrowire/retrowire/internal/games"
	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// A Game is a schema and the code that goes with it. Only Schema is required.
type Game struct {
	// Schema has the game's .wire files at its top. The name of their protocol is the game's.
	// A file of that protocol which is given with --schema takes their place, and gets the same code.
	Schema fs.FS

	// Externs makes the schema's extern types, by their names there.
	Externs map[string]func() wire.Extern

	// NewStream returns the stream layer of one TCP connection. Without it, the schema's
	// framing is all that there is.
	NewStream func() Stream

	// Lua does for the Wireshark dissector what Externs and NewStream do for the other tools.
	// It sets these, of which the first two go together:
	//
	//	function layer.size(state, from, bytes)   -- the size of the first frame, or nil if the bytes are too few
	//	function layer.unwrap(state, from, frame) -- the plain message
	//	layer.externs.Name = { type = ftypes.UINT32, read = function(take) ... end }
	//
	// State is a table for one connection, and from is "client" or "server". Unwrap is called
	// once for each frame, in order. An extern's read gets its bytes from take(n), and returns its value.
	Lua string
}

// A Stream turns the bytes of a connection into plain messages, as the schema describes them, and
// back. It is a [wire.Stream], so generated code can use it too.
//
// Every message of both sides passes through either Next or Wrap, in the order in which they were
// sent. So a stream that takes a key from a message must do so in both.
//
// A stream that embeds a [*wire.Framer] has to write only Next and Wrap.
type Stream interface {
	wire.Stream
	// Pending returns the bytes, as they were fed, that are in no message yet.
	Pending(from wire.Side) []byte
	// Discard drops the pending bytes, so that the next Feed starts a message.
	Discard(from wire.Side)
}

// Main runs the command in [os.Args] with these games added to the built-in ones, and exits.
func Main(own ...Game) {
	for _, game := range own {
		added, err := newSpec(game)
		if err != nil {
			fmt.Fprintln(os.Stderr, "retrowire: cannot add a game:", err)
			os.Exit(1)
		}
		games.Add(added)
	}
	os.Exit(cli.Main())
}

func newSpec(game Game) (*spec, error) {
	if game.Schema == nil {
		return nil, errors.New("it has no Schema")
	}
	p, err := schema.LoadFS(game.Schema)
	if err != nil {
		return nil, err
	}
	if _, err := games.Find(p.Name); err == nil {
		return nil, fmt.Errorf("there is a game named %s already", p.Name)
	}
	if game.NewStream != nil && p.Transport != "tcp" {
		return nil, fmt.Errorf("%s goes over %s, and a Stream is only for tcp", p.Name, p.Transport)
	}
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			if extern, ok := decl.(*schema.Extern); ok && game.Externs[extern.Name] == nil {
				return nil, fmt.Errorf("%s: Externs has no %s", extern.Pos, extern.Name)
			}
		}
	}
	return &spec{name: p.Name, game: game}, nil
}
