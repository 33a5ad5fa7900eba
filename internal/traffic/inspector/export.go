package inspector

import (
	"net/http"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/traffic"
)

// export writes every selected message as decode's JSON lines.
func (in *Inspector) export(w http.ResponseWriter, r *http.Request) {
	s, err := in.selection(parametersOf(r))
	if err != nil {
		httpapi.WriteError(w, err)
		return
	}
	f := in.advance(r.Context(), s)
	s.until = min(s.until, f.newest)
	for f.next <= s.until && r.Context().Err() == nil {
		f = in.advance(r.Context(), s)
	}
	w.Header().Set("Content-Type", "application/jsonl")
	printer := traffic.NewPrinter(w, true, dynamic.Options{Reveal: s.reveal})
	var scratch traffic.Scratch
	for _, id := range f.between(s.after, s.until).ids {
		if r.Context().Err() != nil {
			return
		}
		printer.Print(scratch.Load(f.message(id)))
	}
	_ = printer.Flush() // A client that has gone cannot be told.
}
