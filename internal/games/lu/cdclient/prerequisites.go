package cdclient

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/protocol/lu"
)

// maxPrerequisites bounds the text of an expression, and so its nesting.
const maxPrerequisites = 4096

var tokenPattern = regexp.MustCompile(`\d+(:\d+)?|\S`)

// Unlocked reports whether a player whose missions are in those states meets the
// prerequisites. Nobody meets ones that cannot be read.
//
// A term is the id of a mission that must be complete, ID:STATE, or an expression in
// brackets. Between terms "|" is or, and "," or "&" is and. Neither binds tighter:
// they group from the right, as DarkflameServer reads them.
func (m Mission) Unlocked(stateOf func(mission int32) lu.MissionState) bool {
	if len(m.Prerequisites) > maxPrerequisites {
		return false
	}
	p := prerequisites{tokens: tokenPattern.FindAllString(m.Prerequisites, -1), stateOf: stateOf}
	return len(p.tokens) == 0 || p.expression() && !p.malformed && len(p.tokens) == 0
}

type prerequisites struct {
	tokens    []string // that are left
	stateOf   func(int32) lu.MissionState
	malformed bool
}

func (p *prerequisites) accept(token string) bool {
	found := len(p.tokens) > 0 && p.tokens[0] == token
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *prerequisites) expression() bool {
	left := p.term()
	switch {
	case p.accept("|"):
		return p.expression() || left
	case p.accept(","), p.accept("&"):
		return p.expression() && left
	}
	return left
}

func (p *prerequisites) term() bool {
	if p.accept("(") {
		met := p.expression()
		p.malformed = p.malformed || !p.accept(")")
		return met
	}
	if len(p.tokens) == 0 {
		p.malformed = true
		return false
	}
	id, state, hasState := strings.Cut(p.tokens[0], ":")
	p.tokens = p.tokens[1:]
	mission, want := p.number(id), lu.MissionStateComplete
	if hasState {
		want = lu.MissionState(p.number(state))
	}
	return mission == 0 || p.stateOf(mission) == want
}

func (p *prerequisites) number(text string) int32 {
	n, err := strconv.ParseInt(text, 10, 32)
	p.malformed = p.malformed || err != nil
	return int32(n)
}
