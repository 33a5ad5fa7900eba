package proxy

var (
	Rewritten         = Rules.rewritten
	HalfClosedTimeout = &halfClosedTimeout
	RestTimeout       = &restTimeout
)
