package server

import (
	"errors"
	"strings"

	"github.com/retrowire/retrowire/protocol/worlds"
)

var (
	errLongProgramText = errors.New("a line for the program does not fit in a frame with its sender's name")
	errManyBuddies     = errors.New("too many buddies; see --worlds-max-buddies")
)

// notice sends a line from the server.
func (u *user) notice(text string) { u.Send(chatLines(serverName, text)) }

// maySay tells a muted user so, unless it was their client that spoke.
func (u *user) maySay(text string) bool {
	mute := u.session.Account().Mute
	if mute != nil && !strings.HasPrefix(text, programPrefix) {
		u.notice("You are muted " + mute.String())
	}
	return mute == nil && text != ""
}

// say reaches the speaker, all who stand in the room, and all who look into it.
func (w *world) say(u *user, text string) (reach int, err error) {
	if !u.maySay(text) {
		return 0, nil
	}
	packet := chatLines(u.name, text)
	if packet == nil {
		return 0, errLongProgramText
	}
	r := u.room
	if r == nil {
		u.Send(packet)
		return 0, nil
	}
	w.settle(r) // People are seen where they speak, and it shares the line's write.
	for viewer := range r.viewers {
		viewer.Send(packet)
	}
	for occupant := range r.occupants {
		if _, told := r.viewers[occupant]; !told {
			occupant.Send(packet)
		}
	}
	return len(packet), nil
}

func (w *world) whisper(u *user, to, text string) (reach int, err error) {
	if !u.maySay(text) {
		return 0, nil
	}
	addressee := w.byName[strings.ToLower(to)]
	if addressee == nil {
		if typeable.MatchString(to) && !strings.HasPrefix(text, programPrefix) {
			u.notice(to + " is not online.")
		}
		return 0, nil
	}
	packet := whisperLines(u.name, text)
	if packet == nil {
		return 0, errLongProgramText
	}
	addressee.Send(packet)
	return len(packet), nil
}

func (w *world) updateBuddies(u *user, m *worlds.BuddyListUpdate) error {
	if !typeable.MatchString(m.Name) {
		return nil // Nobody will ever log in under it.
	}
	name := strings.ToLower(m.Name)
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
		u.Send(buddyNews(buddy, worlds.BuddyStatusOnline))
	}
	return nil
}

func (w *world) dropBuddy(u *user, name string) {
	delete(u.buddies, name)
	if delete(w.watchers[name], u); len(w.watchers[name]) == 0 {
		delete(w.watchers, name)
	}
}

func (w *world) tellWatchers(u *user, status worlds.BuddyStatus) {
	packet := buddyNews(u, status)
	for watcher := range w.watchers[strings.ToLower(u.name)] {
		watcher.Send(packet)
	}
}

// buddyNews spells the name in one way, since the client matches offline exactly.
func buddyNews(buddy *user, status worlds.BuddyStatus) []byte {
	return frame(&worlds.BuddyListNotify{ObjID: selfID, Name: buddy.name, Status: status})
}
