package proxy

var (
	Rewritten         = Rules.rewritten
	HalfClosedTimeout = &halfClosedTimeout
)
