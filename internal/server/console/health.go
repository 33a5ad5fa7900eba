package console

import (
	"context"
	"net/http"

	"github.com/retrowire/retrowire/internal/server/httpapi"
)

type check struct {
	part  string
	probe func(context.Context) error
}

// A Problem is why the server is not healthy.
type Problem struct {
	Part  string `json:"part"`
	Cause string `json:"cause"`
}

// AddCheck makes /healthz fail for as long as probe does. Anyone may see the name
// of the part, and only the operator the error. Since anyone may ask, a probe
// reports what it knows already, and does no work.
func (s *Server) AddCheck(part string, probe func(context.Context) error) {
	s.checks = append(s.checks, check{part, probe})
}

// Problems returns the checks that fail now.
func (s *Server) Problems(ctx context.Context) []Problem {
	problems := []Problem{}
	for _, c := range s.checks {
		if err := c.probe(ctx); err != nil {
			problems = append(problems, Problem{c.part, err.Error()})
		}
	}
	return problems
}

func (s *Server) serveHealth(w http.ResponseWriter, r *http.Request) {
	status, health := http.StatusOK, struct {
		Status  string   `json:"status"`
		Failing []string `json:"failing,omitempty"`
	}{Status: "ok"}
	for _, problem := range s.Problems(r.Context()) {
		status, health.Status = http.StatusServiceUnavailable, "failing"
		health.Failing = append(health.Failing, problem.Part)
	}
	w.Header().Set("Cache-Control", "no-store")
	httpapi.WriteJSON(w, status, health)
}
