// Package api has the bodies of the operator's routes for ZHelper boards, for the server
// that answers them and the commands that call them.
package api

import (
	"fmt"
	"net/netip"
	"regexp"
)

const (
	// Route is where the operator API has the boards.
	Route = "/api/zhelper/boards"
	// PageRoute is the tracker's page. A board's links lead there.
	PageRoute = "/board"
	// SocketRoute is the WebSocket of pages and followers.
	SocketRoute = PageRoute + "/socket"
	// StatusFinal is the code of a close after which a page or a follower should not connect again.
	StatusFinal = 4000

	// DefaultBoard names the board that every server has.
	DefaultBoard = "default"
	// MaxFileSize bounds a board file. It is above that of a board whose players have all set every mark.
	MaxFileSize = 8 << 20
)

// A Board describes a board to the operator.
type Board struct {
	Name     string   `json:"name"`
	Port     int      `json:"port"`              // 0 for a board that only browsers reach
	Address  string   `json:"address,omitempty"` // while it is being served
	Players  []Player `json:"players"`           // those who are present
	Away     []string `json:"away,omitempty"`    // the names of its other players
	Waiting  []Waiter `json:"waiting,omitempty"`
	Locked   bool     `json:"locked"`
	Open     bool     `json:"open,omitempty"` // to ZHelper from every address
	EditLink string   `json:"edit_link"`
	ViewLink string   `json:"view_link"`
}

// A Player is one who is on a board now.
type Player struct {
	Slot int    `json:"slot"`
	Name string `json:"name"`
}

// A Waiter is a ZHelper client that asks to be admitted. In a request, either field is enough.
type Waiter struct {
	Name    string     `json:"name,omitempty"`
	Address netip.Addr `json:"address,omitzero"`
}

// An AddRequest asks for a new board.
type AddRequest struct {
	Name   string `json:"name"`
	Port   int    `json:"port,omitempty"` // without it, the server chooses
	NoPort bool   `json:"no_port,omitempty"`
}

// A KickRequest names a player in one of two ways.
type KickRequest struct {
	Name string `json:"name,omitempty"`
	Slot *int   `json:"slot,omitempty"`
}

// A RemovePlayerRequest names a player, who may be away.
type RemovePlayerRequest struct {
	Name string `json:"name"`
}

// A LinksRequest says which of a board's links to replace.
type LinksRequest struct {
	Edit bool `json:"edit,omitempty"`
	View bool `json:"view,omitempty"`
}

// Replaced says where a board's former contents are.
type Replaced struct {
	Board string `json:"board"`
	Kept  string `json:"kept"` // the path of a file that can be imported
}

var validName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9_-]{0,31}$`)

// CheckName refuses what cannot be a board's name. Letter case does not count.
func CheckName(name string) error {
	if !validName.MatchString(name) {
		const rule = "use up to 32 of a-z, 0-9, - and _, with a letter or digit first"
		return fmt.Errorf("%.40q cannot name a board; %s", name, rule)
	}
	return nil
}
