package uo

// Facing returns one of the eight directions, without the running flag.
func (d Direction) Facing() Direction { return d & 7 }

// Offset returns what a step that way adds to x and y.
func (d Direction) Offset() (dx, dy int) {
	offset := offsets[d.Facing()]
	return offset.dx, offset.dy
}

var offsets = [...]struct{ dx, dy int }{
	DirectionNorth:     {0, -1},
	DirectionNortheast: {1, -1},
	DirectionEast:      {1, 0},
	DirectionSoutheast: {1, 1},
	DirectionSouth:     {0, 1},
	DirectionSouthwest: {-1, 1},
	DirectionWest:      {-1, 0},
	DirectionNorthwest: {-1, -1},
}

// Request returns the step as the older packet would ask for it.
func (s Step) Request() *MovementRequest {
	const paceRunning = 2
	request := &MovementRequest{Direction: s.Direction, Sequence: s.Sequence}
	if s.Pace == paceRunning {
		request.Direction |= DirectionRunning
	}
	return request
}
