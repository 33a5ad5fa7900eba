package world

import (
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// Handle does what a client asks. The cost is about how many bytes that sent to any one
// other user, and more for a line that many hear. An error is for the log, and says what part
// of the request was not done.
func (s *Session) Handle(m wire.Message) (cost int, err error) {
	w := s.world
	w.mu.Lock()
	defer w.mu.Unlock()
	u := s.user
	if u == nil {
		return 0, nil
	}
	switch m := m.(type) {
	case *worlds.RoomIDRq:
		return 0, w.answerRoomRequest(s, m.RoomName)
	case *worlds.Subscrib:
		return 0, w.subscribe(u, m)
	case *worlds.SubDist:
		w.setDistance(u, m)
	case *worlds.Unsubscr:
		w.unsubscribe(u, w.rooms.byNumber[m.Room])
	case *worlds.LongLoc:
		w.walk(u, m.Place)
	case *worlds.RoomChng:
		return w.relocate(u, w.rooms.byNumber[m.Room], m.Place, walked), nil
	case *worlds.Teleport:
		if m.Entry == 0 {
			return w.relocate(u, nil, m.Place, teleported), nil
		}
		s.greet()
		return w.relocate(u, w.rooms.byNumber[m.Room], m.Place, teleported), nil
	case *worlds.PropReq:
		w.answerPropertyRequest(s, m.ObjID, m.IDs)
	case *worlds.PropSet:
		s.greet()
		return w.setProperties(u, m.ObjID, asText(m.Properties))
	case *worlds.Prop:
		return w.setProperties(u, m.ObjID, fromOldList(m.Properties))
	case *worlds.FingReq:
		w.finger(s, m.Name)
	case *worlds.Text:
		return w.say(s, m.Text)
	case *worlds.Whisper:
		return w.whisper(s, m.ObjID.Name, m.Text)
	case *worlds.BuddyListUpdate:
		return 0, w.updateBuddies(u, m)
	}
	// The other packets need nothing. Channel is one, since a channel is only a part of a room's name.
	return 0, nil
}
