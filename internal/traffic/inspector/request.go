package inspector

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/filter"
)

// parameters reads a query string, and keeps its first mistake.
type parameters struct {
	url.Values
	err error
}

func parametersOf(r *http.Request) *parameters { return &parameters{Values: r.URL.Query()} }

// maxNumber is the largest integer that JavaScript holds exactly, and int on any machine.
const maxNumber = min(1<<53-1, math.MaxInt-1)

func (p *parameters) number(name string, fallback int) int {
	if !p.Has(name) {
		return fallback
	}
	n, err := strconv.Atoi(p.Get(name))
	if err != nil || n < 0 || n > maxNumber {
		p.err = cmp.Or(p.err, badRequest("%s is a whole number from 0 up, not %.40q", name, p.Get(name)))
	}
	return n
}

func (p *parameters) flag(name string) bool {
	on, err := strconv.ParseBool(cmp.Or(p.Get(name), "false"))
	if err != nil {
		p.err = cmp.Or(p.err, badRequest("%s is true or false, not %.40q", name, p.Get(name)))
	}
	return on
}

// A selection is a search, and the run of ids that is wanted of it.
type selection struct {
	*search
	after, until int
}

// selection reports any mistake in p, so it is called after the other parameters are read.
func (in *Inspector) selection(p *parameters) (s selection, err error) {
	q := query{p.Get("filter"), p.Get("hide"), p.number("connection", 0), p.flag("reveal")}
	s.after, s.until = p.number("after", 0), p.number("until", maxNumber)
	if p.err != nil {
		return s, p.err
	}
	s.search, err = in.searches.get(q, in.beginSearch)
	return s, err
}

func (in *Inspector) beginSearch(q query) (*search, error) {
	scope, err := in.scope(q.reveal)
	if err != nil {
		return nil, err
	}
	s := &search{query: q, hidden: map[kind]bool{}}
	s.compiled, err = scope.Compile(q.filter)
	if err != nil {
		return nil, badRequest("filter: %v", err)
	}
	for name := range strings.FieldsFuncSeq(q.hide, func(r rune) bool { return r == ',' }) {
		protocol, message, ok := strings.Cut(strings.TrimSpace(name), ".")
		if !ok {
			return nil, badRequest("hide takes names as GAME.MESSAGE, not %.40q", name)
		}
		s.hidden[kind{protocol, message}] = true
	}
	return s, nil
}

// payloads is what a capture's unknown connections are read as.
var payloads = sync.OnceValue(traffic.Payloads)

func (in *Inspector) scope(reveal bool) (filter.Scope, error) {
	protocols, err := in.protocols()
	if in.live == nil {
		protocols = append(slices.Clip(protocols), payloads())
	}
	return filter.Scope{Protocols: protocols, Reveal: reveal}, err
}

// searchBudget is how long one request searches before it answers with what it has.
const searchBudget = 80 * time.Millisecond

func (in *Inspector) advance(ctx context.Context, s selection) found {
	ctx, cancel := context.WithTimeout(ctx, searchBudget)
	defer cancel()
	return s.advance(ctx, &in.history, in.searches.workers)
}
