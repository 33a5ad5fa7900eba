package company

import (
	"cmp"
	"slices"

	"github.com/retrowire/retrowire/protocol/lu"
)

// The lengths of a player's lists.
const (
	MaxFriends     = 50
	MaxBestFriends = 5
	MaxIgnored     = 32
)

// ListFriends sends a player their friends.
func (m *Manager) ListFriends(id lu.ObjectID) {
	m.as(id, func(p *person) {
		list := new(lu.GetFriendsListResponse)
		for _, friend := range inOrder(p.friends) {
			list.Friends = append(list.Friends, lu.Friend{
				PlayerID: friend.ID, Name: friend.Name, Online: friend.online(), Zone: friend.zone, BestFriend: p.isBestFriend(friend),
			})
		}
		p.send(list)
	})
}

func (p *person) isBestFriend(other *person) bool { return p.friends[other] && other.friends[p] }

func (p *person) tellFriends(event lu.FriendEvent) {
	for friend := range p.friends {
		friend.send(&lu.FriendUpdateNotify{Event: event, PlayerName: p.Name, Zone: p.zone, BestFriend: p.isBestFriend(friend)})
	}
}

// friendAnswer tells where the other is only to their friends.
func (p *person) friendAnswer(other *person, result lu.AddFriendResult) *lu.AddFriendResponse {
	answer := &lu.AddFriendResponse{Result: result, PlayerName: other.Name, HasPlayerID: true}
	if p.tiedTo(Friend, other) {
		answer.PlayerID, answer.Online, answer.Zone = other.ID, other.online(), other.zone
		answer.BestFriend = p.isBestFriend(other)
	}
	return answer
}

// AskFriend passes a request for friendship on, or notes a wish to be best friends.
func (m *Manager) AskFriend(id lu.ObjectID, name string, best bool) {
	m.as(id, func(p *person) {
		other := m.named(name)
		if other == nil {
			p.send(&lu.AddFriendResponse{Result: lu.AddFriendResultNoSuchCharacter, PlayerName: name, HasPlayerID: true})
			return
		}
		if best && p.tiedTo(Friend, other) {
			m.wishBestFriend(p, other)
			return
		}
		result := p.mayBefriend(other)
		if result == lu.AddFriendResultAccepted {
			var again bool
			other.wouldBefriend, again = invited(other.wouldBefriend, p)
			if !again {
				other.sendNow(&lu.AddFriendRequest{SenderName: p.Name})
				return
			}
			result = lu.AddFriendResultAwaitingApproval
		}
		p.send(p.friendAnswer(other, result))
	})
}

// mayBefriend returns accepted if nothing stands in the way.
func (p *person) mayBefriend(other *person) lu.AddFriendResult {
	switch {
	case other == p:
		return lu.AddFriendResultError
	case p.tiedTo(Friend, other):
		return lu.AddFriendResultAlreadyFriend
	case !other.online():
		return lu.AddFriendResultNotOnline
	case other.tiedTo(Ignore, p):
		return lu.AddFriendResultDeclined
	case len(p.friends) >= MaxFriends:
		return lu.AddFriendResultOwnListFull
	case len(other.friends) >= MaxFriends:
		return lu.AddFriendResultTheirListFull
	}
	return lu.AddFriendResultAccepted
}

var refusals = map[lu.FriendAnswer]lu.AddFriendResult{
	lu.FriendAnswerBusy: lu.AddFriendResultBusy, lu.FriendAnswerCanceled: lu.AddFriendResultCanceled,
}

// AnswerFriend takes a player's answer to the named one's request.
func (m *Manager) AnswerFriend(id lu.ObjectID, name string, answer lu.FriendAnswer) {
	m.as(id, func(p *person) {
		asker := m.named(name)
		if !slices.Contains(p.wouldBefriend, asker) {
			if answer == lu.FriendAnswerAccepted {
				p.send(&lu.AddFriendResponse{Result: lu.AddFriendResultError, PlayerName: name, HasPlayerID: true})
			}
			return
		}
		p.wouldBefriend = without(p.wouldBefriend, asker)
		if answer != lu.FriendAnswerAccepted {
			asker.send(asker.friendAnswer(p, cmp.Or(refusals[answer], lu.AddFriendResultDeclined)))
			return
		}
		m.befriend(p, asker)
	})
}

// befriend checks afresh, since the lists may have changed while the request waited.
func (m *Manager) befriend(p, asker *person) {
	own, theirs := p.mayBefriend(asker), asker.mayBefriend(p)
	if own != lu.AddFriendResultAccepted || theirs != lu.AddFriendResultAccepted {
		p.send(p.friendAnswer(asker, cmp.Or(own, lu.AddFriendResultDeclined)))
		asker.send(asker.friendAnswer(p, cmp.Or(theirs, lu.AddFriendResultDeclined)))
		return
	}
	if !m.commit(Change{Ties: friendship(p, asker)}, p.friendAnswer(asker, lu.AddFriendResultError), p, asker) {
		asker.sendNow(asker.friendAnswer(p, lu.AddFriendResultError))
		return
	}
	p.send(p.friendAnswer(asker, lu.AddFriendResultAccepted))
	asker.send(asker.friendAnswer(p, lu.AddFriendResultAccepted))
}

func friendship(a, b *person) []Tie {
	return []Tie{{From: a.ID, To: b.ID, Kind: Friend}, {From: b.ID, To: a.ID, Kind: Friend}}
}

// wishBestFriend needs no answer from the other but the same wish, since the client has no
// question for it.
func (m *Manager) wishBestFriend(p, other *person) {
	wishes := 0
	for _, wished := range p.friends {
		if wished {
			wishes++
		}
	}
	wish := Change{Ties: []Tie{{From: p.ID, To: other.ID, Kind: Friend, Best: true}}}
	switch {
	case p.isBestFriend(other):
		p.send(p.friendAnswer(other, lu.AddFriendResultAlreadyFriend))
	case !p.friends[other] && wishes >= MaxBestFriends:
		p.send(p.friendAnswer(other, lu.AddFriendResultOwnListFull))
	case m.commit(wish, p.friendAnswer(other, lu.AddFriendResultError), p, other):
		if p.isBestFriend(other) {
			p.send(p.friendAnswer(other, lu.AddFriendResultAccepted))
			other.send(other.friendAnswer(p, lu.AddFriendResultAccepted))
		} else {
			p.send(p.friendAnswer(other, lu.AddFriendResultAwaitingApproval))
		}
	}
}

// RemoveFriend ends a friendship, for both.
func (m *Manager) RemoveFriend(id lu.ObjectID, name string) {
	m.as(id, func(p *person) {
		other, refusal := m.named(name), &lu.RemoveFriendResponse{PlayerName: name}
		if !p.tiedTo(Friend, other) {
			p.send(refusal)
		} else if m.commit(Change{Untied: friendship(p, other)}, refusal, p, other) {
			p.send(&lu.RemoveFriendResponse{Removed: true, PlayerName: other.Name})
			other.send(&lu.RemoveFriendResponse{Removed: true, PlayerName: p.Name})
		}
	})
}

// ListIgnored sends a player those whom they ignore.
func (m *Manager) ListIgnored(id lu.ObjectID) {
	m.as(id, func(p *person) {
		list := new(lu.GetIgnoreListResponse)
		for _, other := range inOrder(p.ignored) {
			list.Ignored = append(list.Ignored, lu.IgnoredPlayer{PlayerID: other.ID, Name: other.Name})
		}
		p.send(list)
	})
}

// Ignore keeps the named character's whispers, requests and letters from a player.
func (m *Manager) Ignore(id lu.ObjectID, name string) {
	m.as(id, func(p *person) {
		other := m.named(name)
		answer := &lu.AddIgnoreResponse{Result: lu.AddIgnoreResultError, PlayerName: name}
		switch {
		case other == nil:
			answer.Result = lu.AddIgnoreResultNoSuchCharacter
		case p.tiedTo(Ignore, other):
			answer.Result = lu.AddIgnoreResultAlreadyIgnored
		case other == p || len(p.ignored) >= MaxIgnored:
		case m.commit(Change{Ties: []Tie{{From: p.ID, To: other.ID, Kind: Ignore}}}, answer, p):
			answer = &lu.AddIgnoreResponse{Result: lu.AddIgnoreResultIgnored, PlayerName: other.Name, PlayerID: other.ID}
		default:
			return
		}
		p.send(answer)
	})
}

// StopIgnoring undoes [Manager.Ignore].
func (m *Manager) StopIgnoring(id lu.ObjectID, name string) {
	m.as(id, func(p *person) {
		other, refusal := m.named(name), &lu.RemoveIgnoreResponse{Failed: true, PlayerName: name}
		if !p.tiedTo(Ignore, other) {
			p.send(refusal)
		} else if m.commit(Change{Untied: []Tie{{From: p.ID, To: other.ID, Kind: Ignore}}}, refusal, p) {
			p.send(&lu.RemoveIgnoreResponse{PlayerName: other.Name})
		}
	})
}

// Ignores reports whether one character ignores another.
func (m *Manager) Ignores(id, other lu.ObjectID) (ignores bool) {
	m.as(id, func(p *person) { ignores = p.tiedTo(Ignore, m.people[other]) })
	return ignores
}
