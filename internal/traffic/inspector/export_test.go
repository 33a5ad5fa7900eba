package inspector

type (
	Listing       = listing
	Detail        = detail
	Summary       = summary
	FilterCheck   = filterCheck
	DecodeRequest = decodeRequest
	DecodeResult  = decodeResult
)

var NewDetail = newDetail

func (in *Inspector) SetLimit(bytes int) { in.history.limit = bytes }
