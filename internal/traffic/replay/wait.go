package replay

import "time"

// awaitAnswers waits for those that the recording has had by now. Each answer that the recorded server gave
// promptly may renew the wait, but what it said while its clients were idle does not. Answers of a name
// that has failed to come before get only a fraction of the wait.
func (p *player) awaitAnswers(next time.Time) {
	const fraction = 8
	start, brief := time.Now(), p.Wait/fraction
	if p.Timed() {
		brief = min(brief, next.Sub(p.latest.recorded))
	}
	deadline, mayEnd := start.Add(p.Wait), true
	for asked, unasked := p.owed(); asked+unasked > 0; asked, unasked = p.owed() {
		if asked == 0 {
			deadline = start.Add(brief)
		}
		came := p.listen(deadline, func() bool {
			stillAsked, stillUnasked := p.owed()
			return stillAsked+stillUnasked < asked+unasked
		})
		switch {
		case came:
			if p.prompt > 0 {
				deadline = time.Now().Add(p.Wait)
			}
			p.prompt, mayEnd = p.prompt-1, true
		case asked > 0 && (p.hangUpFinished() || mayEnd && p.endSending()):
			deadline, mayEnd = time.Now().Add(p.Wait/fraction), false
		default:
			p.forgive()
		}
	}
	p.prompt = 0
}

func (p *player) owed() (asked, unasked int) {
	for _, s := range p.open {
		for _, t := range s.waiting {
			if t.failed {
				unasked += max(t.owed, 0)
			} else {
				asked += max(t.owed, 0)
			}
		}
	}
	return asked, unasked
}

func (p *player) forgive() {
	for _, s := range p.open {
		for _, t := range s.waiting {
			if t.owed > 0 {
				t.owed, t.failed = 0, true
			}
		}
	}
}

// A Pacer is the [traffic.Tracker] of a game whose servers refuse some messages if they come
// sooner than a player could send them.
type Pacer interface {
	// Pace returns the action of a client's message, and the time that is always enough since
	// that client's last such action. The action is empty for a message that may come at any time.
	Pace(message string) (action string, enough time.Duration)
}

// holdToPace keeps the recorded time between two messages that the game times, up to what is enough.
func (p *player) holdToPace(s *session, st *step) {
	pacer, ok := p.protocol.Tracker.(Pacer)
	if !ok || p.Paced {
		return
	}
	action, enough := pacer.Pace(st.message.Name)
	if last, again := s.actions[action]; again {
		p.listen(p.dueAfter(last, st, enough), nil)
	}
	if action != "" {
		s.actions[action] = mark{st.at, time.Now()}
	}
}
