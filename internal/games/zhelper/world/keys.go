package world

// A message in a queue gives way to a newer one with an equal key. The key of an update
// is its [cell].

// A topic is the key of a message that holds all there is to say on it.
type topic int

const (
	latestPlayers topic = iota
	latestPositions
	latestPalettes
	latestLevels
	latestBoard
	latestLock
	latestWaiting
	latestRace
)

// A syncPart is the key of one packet of a sync that is sent alone and unasked.
type syncPart int
