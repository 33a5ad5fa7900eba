package server

import (
	"encoding/json"

	"github.com/retrowire/retrowire/protocol/zhelper"
)

// This file is what the server and its own page say to each other, as
// web/src/board/protocol.ts has it. They ship together, so it may change.

// A request is a message from a page, with one key set. Hello comes first.
type request struct {
	Hello *hello  `json:"hello"`
	Join  *person `json:"join"`
	Mark  *mark   `json:"mark"`
}

type hello struct {
	Secret string `json:"secret"` // of a link
	// Pass is a secret that the page made up. With it the page takes over from
	// its own earlier connection, and calls the routes that need its seat.
	Pass string `json:"pass"`
}

// A mark asks for a cell to be set.
type mark struct {
	ID    int64 `json:"id"`
	Game  int64 `json:"game"`
	Cell  cell  `json:"cell"`
	Value value `json:"value"`
	// If is what the cell must still hold, for an undo or a mark made offline.
	If *value `json:"if"`
}

// news is what a page is told. A message is an array of these.
type news struct {
	Time      int64          `json:"time,omitempty"` // Unix milliseconds, by which pages agree on the timer
	Welcome   *welcome       `json:"welcome,omitempty"`
	Board     *wholeBoard    `json:"board,omitempty"`
	Cells     map[cell]value `json:"cells,omitempty"`
	Change    *change        `json:"change,omitempty"`
	Players   []person       `json:"players,omitempty"` // by slot
	Locations []location     `json:"locations,omitempty"`
	Locked    *bool          `json:"locked,omitempty"`
	Seat      *seating       `json:"seat,omitempty"`
	Answer    *answer        `json:"answer,omitempty"`
}

type welcome struct {
	Name       string `json:"name"`
	Editable   bool   `json:"editable"`
	ViewSecret string `json:"viewSecret"`
	LinkBase   string `json:"linkBase,omitempty"` // if the operator has given a public one
}

type wholeBoard struct {
	Game       int64          `json:"game"`
	Cells      map[cell]value `json:"cells"`
	Feed       []change       `json:"feed,omitempty"`
	Restorable bool           `json:"restorable"`
}

// A change is a line of the feed: a mark, or an event that replaced the board.
type change struct {
	Time  int64  `json:"time"`
	By    person `json:"by"`
	Event string `json:"event,omitempty"`
	Cell  cell   `json:"cell,omitempty"`
	Value value  `json:"value"`
	Was   value  `json:"was"`
}

type person struct {
	Name  string        `json:"name"`
	Color zhelper.Color `json:"color"`
	Away  bool          `json:"away,omitempty"`
}

type location struct {
	Screen uint8 `json:"screen"`
	Area   uint8 `json:"area"`
	Map    uint8 `json:"map"`
	Room   uint8 `json:"room"`
}

type seating struct {
	Slot    int    `json:"slot"`
	Name    string `json:"name,omitempty"`
	Refusal string `json:"refusal,omitempty"` // why the slot is nobody's
}

type answer struct {
	ID      int64  `json:"id"`
	Refusal string `json:"refusal,omitempty"`
}

// encode returns the news as an item of an array, with a comma in front.
func (n news) encode() []byte {
	text, _ := json.Marshal(n) // Plain numbers and strings cannot fail.
	return append([]byte{','}, text...)
}
