package inspector

type (
	Listing    = listing
	Detail     = detail
	Summary    = summary
	Assistance = assistance
	Trial      = trial
	Outcome    = outcome
)

var NewDetail = newDetail

func (in *Inspector) SetLimit(bytes int) { in.history.limit = bytes }
