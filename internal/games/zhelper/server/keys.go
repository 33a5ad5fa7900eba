package server

// A topic is the queue key of a message that holds all there is to say on it.
// That of an update is its [cell].
type topic int

const (
	latestPlayers topic = iota
	latestPositions
	latestPalettes
	latestLevels
	latestBoard
	latestLock
)
