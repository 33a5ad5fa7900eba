package world

import "github.com/retrowire/retrowire/protocol/zhelper"

// This file is what the server and a page say to each other, as web/src/board/protocol.ts
// has it. They ship together, so most of it may change. But a follow command may be of
// another release than the server: keep Hello, Join, Sighting, Seat and Race as they are.

// A Request is a message from a page or a follower, with one key set. Hello comes first.
type Request struct {
	Hello    *Hello    `json:"hello,omitempty"`
	Join     *Join     `json:"join,omitempty"`
	Mark     *Mark     `json:"mark,omitempty"`
	Decide   *Decision `json:"decide,omitempty"`
	Sighting *Sighting `json:"sighting,omitempty"`
}

// Hello says which board the client wants.
type Hello struct {
	Secret string `json:"secret"` // of a link
	// Pass is a secret that the client made up. With it the client takes over from its own
	// earlier connection, and calls the routes that need its seat.
	Pass     string `json:"pass"`
	Follower bool   `json:"follower,omitempty"`
}

// Join asks to play under a name.
type Join struct {
	Name  string         `json:"name"`
	Color *zhelper.Color `json:"color,omitempty"`
}

// A Mark asks for a cell to be set.
type Mark struct {
	ID    int64 `json:"id"`
	Run   int64 `json:"run"`
	Cell  cell  `json:"cell"`
	Value value `json:"value"`
	// If is what the cell must still hold, for an undo or a mark made offline.
	If *value `json:"if"`
}

// A Decision is a player's answer to a [Waiter].
type Decision struct {
	ID    int  `json:"id"`
	Admit bool `json:"admit"`
}

// A Sighting is where a player's game shows them to be.
type Sighting struct {
	Screen  uint8           `json:"screen"`           // where they were last on the overworld, or None
	Dungeon DungeonSighting `json:"dungeon,omitzero"` // zero outside of one
}

// A DungeonSighting is what the screen shows of a dungeon. Rooms are numbered as on a map.
type DungeonSighting struct {
	Palette [4]uint8 `json:"palette"` // as in a map request
	Start   uint8    `json:"start"`
	Level   uint8    `json:"level"` // 0 if the screen shows no number
	Room    uint8    `json:"room"`
}

// News is what a page is told. A message is an array of these.
type News struct {
	Time      int64       `json:"time,omitempty"` // Unix milliseconds, by which pages agree on the timer
	Welcome   *Welcome    `json:"welcome,omitempty"`
	Board     *wholeBoard `json:"board,omitempty"`
	Cells     cellValues  `json:"cells,omitempty"`
	Change    *change     `json:"change,omitempty"`
	LatestMap *uint8      `json:"latestMap,omitempty"`
	Players   []Person    `json:"players,omitempty"` // by slot, and then those without one
	Locations []location  `json:"locations,omitempty"`
	Locked    *bool       `json:"locked,omitempty"`
	Waiting   []Waiter    `json:"waiting,omitzero"`
	Seat      *Seat       `json:"seat,omitempty"`
	Answer    *Answer     `json:"answer,omitempty"`
	Race      *bool       `json:"race,omitempty"` // for followers, who are sent no cells
}

// Welcome tells a page which board its link has opened.
type Welcome struct {
	Name       string `json:"name"`
	Editable   bool   `json:"editable"`
	ViewSecret string `json:"viewSecret"`
	LinkBase   string `json:"linkBase,omitempty"` // if there is a better one than the page's own
}

type wholeBoard struct {
	Run        int64      `json:"run"`
	Cells      cellValues `json:"cells"`
	Feed       []change   `json:"feed,omitempty"`
	Restorable bool       `json:"restorable"`
	LatestMap  uint8      `json:"latestMap"`
}

// A change is a line of the feed: a mark, or an event such as a reset.
type change struct {
	Time  int64  `json:"time"`
	By    Person `json:"by"`
	Event string `json:"event,omitempty"`
	Cell  cell   `json:"cell,omitempty"`
	Value value  `json:"value"`
	Was   value  `json:"was"`
}

// A Person is a player as pages show them.
type Person struct {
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

// A Seat says who a client plays as. It comes again whenever that changes.
type Seat struct {
	Slot    int           `json:"slot"`
	Name    string        `json:"name,omitempty"`
	Color   zhelper.Color `json:"color"`
	Refusal string        `json:"refusal,omitempty"` // why the slot is Nobody
}

// An Answer says whether a [Mark] was made.
type Answer struct {
	ID      int64  `json:"id"`
	Refusal string `json:"refusal,omitempty"`
}

// Encode returns the news as an item of an array, with a comma in front.
func (n News) Encode() []byte { return append([]byte{','}, marshal(n)...) }
