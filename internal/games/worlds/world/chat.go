package world

import (
	"errors"

	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/protocol/worlds"
)

var (
	errLongProgramText = errors.New("a line for the program does not fit in a frame with its sender's name")
	errManyBuddies     = errors.New("too many buddies; see --worlds-max-buddies")
)

// listenerCost is added to a line's cost for each user who hears it. A flood into a full room
// would otherwise take much of a core.
const listenerCost = 16

// notify sends a line from the server.
func (s *Session) notify(text string) { s.client.Send(Notice(text)) }

// maySay reports whether a line is to be passed on. It tells a muted user why not, unless
// it was their client that spoke.
func (s *Session) maySay(text string) bool {
	mute := s.client.Account().Mute
	if mute != "" && !isForProgram(text) {
		s.notify("You are muted " + mute)
	}
	return mute == "" && text != ""
}

// say reaches the speaker, all who stand in the room, and all who look into it.
func (w *World) say(s *Session, text string) (cost int, err error) {
	u := s.user
	if !s.maySay(text) {
		return 0, nil
	}
	packet := chatLines(u.name, text)
	if packet == nil {
		return 0, errLongProgramText
	}
	r := u.room
	if r == nil {
		u.send(packet)
		return 0, nil
	}
	w.flush(r) // So the speaker is seen where they speak, and the moves share the line's write.
	u.send(packet)
	cost = len(packet)
	for viewer := range r.viewers {
		if viewer != u {
			viewer.sendSoon(packet)
			cost += listenerCost
		}
	}
	for occupant := range r.occupants {
		if _, told := r.viewers[occupant]; !told && occupant != u {
			occupant.sendSoon(packet)
			cost += listenerCost
		}
	}
	return cost, nil
}

func (w *World) whisper(s *Session, to, text string) (cost int, err error) {
	if names.Equal(to, worldName) {
		return w.whisperToWorld(s, text), nil
	}
	if !s.maySay(text) {
		return 0, nil
	}
	addressee := w.find(to)
	if addressee == nil {
		if Typeable(to) && !isForProgram(text) {
			s.notify(to + " is not online.")
		}
		return 0, nil
	}
	packet := whisperLines(s.user.name, text)
	if packet == nil {
		return 0, errLongProgramText
	}
	addressee.send(packet)
	return len(packet), nil
}

func (w *World) updateBuddies(u *user, m *worlds.BuddyListUpdate) error {
	if !Typeable(m.Name) {
		return nil // Nobody will ever log in under it.
	}
	name := names.Fold(m.Name)
	w.dropBuddy(u, name)
	if m.Action == worlds.BuddyActionRemove {
		return nil
	}
	if len(u.buddies) >= w.options.MaxBuddies {
		return errManyBuddies
	}
	if w.watchers[name] == nil {
		w.watchers[name] = make(set[*user])
	}
	u.buddies[name], w.watchers[name][u] = struct{}{}, struct{}{}
	if buddy := w.byName[name]; buddy != nil {
		u.send(buddyStatus(buddy, worlds.BuddyStatusOnline))
	}
	return nil
}

func (w *World) dropBuddy(u *user, name string) {
	delete(u.buddies, name)
	delete(w.watchers[name], u)
	if len(w.watchers[name]) == 0 {
		delete(w.watchers, name)
	}
}

func (w *World) tellWatchers(u *user, status worlds.BuddyStatus) {
	packet := buddyStatus(u, status)
	for watcher := range w.watchers[u.foldedName] {
		watcher.send(packet)
	}
}

// buddyStatus spells the name in one way, since the client matches offline exactly.
func buddyStatus(buddy *user, status worlds.BuddyStatus) []byte {
	return frame(&worlds.BuddyListNotify{ObjID: selfID, Name: buddy.name, Status: status})
}
