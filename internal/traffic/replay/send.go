package replay

import (
	"errors"
	"time"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
	"github.com/retrowire/retrowire/internal/traffic/link"
	"github.com/retrowire/retrowire/internal/traffic/rule"
)

// errNoPing is about the answer to a ping that the new server has not sent, and might take amiss.
var errNoPing = errors.New("there is no ping to answer")

func (p *player) send(s *session, st *step) {
	var data []byte
	var err error
	if p.scratch.Load(st.message).Tree().Err == nil { // What does not decode is sent as it was.
		data, err = p.carryOver(s, st.message)
	}
	if errors.Is(err, errNoPing) {
		return
	} else if err != nil {
		p.note(s, "message %d, %s, has its recorded values: %v", st.number, st.message.Name, err)
	}
	if s.closed {
		return
	} else if data == nil {
		data = st.message.Bytes
	}
	s.active = time.Now()
	stalled := time.AfterFunc(socketTimeout, func() { _ = s.conn.Close() })
	err = s.conn.Send(link.Frame{Bytes: data})
	if !stalled.Stop() {
		err = errors.New("the server does not read what is sent")
	}
	if err != nil {
		// The server may have said why before it hung up.
		p.listen(time.Now().Add(settleTime), func() bool { return s.closed })
		if !s.closed {
			p.lose(s, err)
		}
		return
	}
	m := st.message
	s.reader.Take(traffic.Message{Time: s.active, From: m.From, State: m.State, Version: m.Version, Bytes: data})
}

// carryOver returns m with the new server's values in place of the recorded one's, or nil if it is the same.
func (p *player) carryOver(s *session, m *traffic.Message) ([]byte, error) {
	s.settle()
	return rule.Rewrite(m, func(m *traffic.Message) (changed bool, _ error) {
		for _, part := range diff.Parts(m) {
			for n := range chosenIn(part) {
				recorded := valueOf(m, n)
				answersPing := p.varying[m.Name] && p.varying[s.recordedFirst[recorded]]
				if _, known := s.dictionary.translate(recorded, n); answersPing && !known {
					return false, errNoPing
				}
				if live, known := p.awaitValue(s, recorded, n); known && live != recorded {
					live.assignTo(n)
					changed = true
				}
			}
		}
		return changed, nil
	})
}

// awaitValue translates a value. If the recorded server has told it and the new one not yet, it waits once.
func (p *player) awaitValue(s *session, v value, n *dynamic.Node) (live value, known bool) {
	settled := func() bool {
		s.settle()
		live, known = s.dictionary.translate(v, n)
		return known || s.closed || s.hopeless[v] || s.recordedFirst[v] == "" || s.dictionary.isNobody(v, n)
	}
	if !p.listen(time.Now().Add(p.Wait), settled) && p.ctx.Err() == nil {
		s.hopeless[v] = true
		st := &p.steps[p.position]
		p.note(s, "message %d, %s, has a recorded %s, since the server has given none in its place",
			st.number, st.message.Name, v.name)
	}
	return live, known
}
