package traffic

import "github.com/retrowire/retrowire/internal/schema/dynamic"

// Choose returns the protocol that best reads the start of a connection, which feed gives to a
// Reader of each. Unless it is sure, more bytes may tell otherwise. A tie goes to the first.
func Choose(protocols []*Protocol, feed func(*Reader)) (best *Protocol, sure bool) {
	if len(protocols) == 1 {
		return protocols[0], true
	}
	most := 0
	for _, p := range protocols {
		switch score := fit(p.Latest(), feed); {
		case best == nil || score > most:
			best, most, sure = p, score, score > 0
		case score == most:
			sure = false
		}
	}
	return best, sure
}

// fit counts the messages that decode, less the failures.
func fit(p *Protocol, feed func(*Reader)) (score int) {
	handler := &Handler{
		Message: func(m *Message) {
			if m.Tree().Err != nil {
				score--
			} else if m.Name != dynamic.UnknownName {
				score++
			}
		},
		Notice: func(n Notice) {
			if n.Lost {
				score--
			}
		},
	}
	// The tracker is left out, since it must see each connection only once.
	feed(NewReader(&Connection{Protocol: &Protocol{Codec: p.Codec, Version: p.Version, State: p.State}}, handler))
	return score
}
