package host

import (
	"context"
	"errors"
)

// Why the operator cannot act on a player.
var (
	ErrNoPlayer  = errors.New("there is no such player")
	ErrInTransit = errors.New("the player is between two zones; try again in a moment")
)

// A Player is someone who is online, or a character, as the operator sees them.
type Player struct {
	ID       string    `json:"id"` // unique within the game
	Name     string    `json:"name"`
	Account  string    `json:"account,omitempty"`
	Area     string    `json:"area,omitempty"`   // a board, a room, a map or a zone
	Detail   string    `json:"detail,omitempty"` // which part of the area
	Position *Position `json:"position,omitempty"`
}

// A Position is in the game's own units and axes.
type Position struct {
	X float32 `json:"x"`
	Y float32 `json:"y"`
	Z float32 `json:"z"`
}

// A Broadcaster is a [Service] whose players can be shown a line of text.
type Broadcaster interface {
	// Broadcast is called only while the game listens.
	Broadcast(text string)
}

// A CharacterKeeper is a [Service] whose players have characters.
type CharacterKeeper interface {
	// Characters returns them all, as they were last saved. One that is online has
	// the same id as a player.
	Characters(ctx context.Context) ([]Player, error)
	// SendToStart puts one where new characters begin, saves that, and returns its
	// name. It is called only while the game listens.
	SendToStart(ctx context.Context, id string) (name string, err error)
}
