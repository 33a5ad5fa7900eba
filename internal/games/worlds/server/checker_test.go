package server_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// A checker stands in for the original client. It keeps what that would show, and
// fails on each thing that is known to break it.
type checker struct {
	name       string
	loggingOut bool

	names  map[uint8]string
	drones map[string]*drone
	state  map[string]values // by room
}

type drone struct {
	room   worlds.Room
	place  worlds.Place
	values values
}

type values = map[worlds.PropertyID]string

func newChecker(name string) *checker {
	return &checker{name: name, names: make(map[uint8]string), drones: make(map[string]*drone),
		state: make(map[string]values)}
}

// take reads one frame, and returns its packets.
func (c *checker) take(frame []byte) ([]wire.Message, error) {
	from := wire.Context{From: wire.Server}
	m, err := worlds.Decode(frame, from)
	if err != nil {
		return nil, err
	}
	if again, err := m.Append(nil, from); err != nil || !bytes.Equal(again, frame) {
		return nil, errors.New("bytes left over")
	}
	packets := []wire.Message{m}
	if combined, ok := m.(*worlds.Combined); ok {
		packets = combined.Entries
	}
	for _, m := range packets {
		packet, ok := m.(worlds.Packet)
		if !ok {
			return nil, errors.New("an unknown type")
		}
		if err := errors.Join(wire.Validate(m, from), c.apply(packet)); err != nil {
			return nil, err
		}
	}
	return packets, nil
}

// subject returns the name that an id stands for, which for the server is "".
func (c *checker) subject(id worlds.ObjID) (name string, known bool) {
	switch id.Short {
	case worlds.LongID:
		return id.Name, true
	case worlds.SelfID:
		return c.name, true
	case worlds.ServerID:
		return "", true
	}
	name, known = c.names[id.Short]
	return name, known
}

func (c *checker) apply(packet worlds.Packet) error {
	subject, known := c.subject(packet.GetObjID())
	if !known {
		return errors.New("a short id that was never registered")
	}
	switch m := packet.(type) {
	case *worlds.SessInit:
		return c.applyLogin(m)
	case *worlds.SessExit:
		return refuse(!c.loggingOut, "a logout unasked")
	case *worlds.AppInit:
		return errors.New("a packet of protocol 17")
	case *worlds.RoomID:
		return refuse(m.Room == 0, "room number 0")
	case *worlds.Text:
		return refuse(m.Sender.Short != worlds.LongID, "a sender as a short id")
	case *worlds.Whisper:
		return refuse(m.Sender.Short != worlds.LongID, "a sender as a short id")
	case *worlds.RegObjID:
		former := c.names[uint8(m.ShortID)]
		c.names[uint8(m.ShortID)] = m.Name
		return refuse(c.drones[former] != nil && !c.hasShortID(former), "the short id of a drone that is shown")
	case *worlds.Prop:
		return refuse(subject == c.name || subject == "", "properties of the user themselves, or old ones of the server")
	case *worlds.PropUpd:
		return c.applyProperties(subject, m.Properties)
	case *worlds.FingRep:
		return refuse(slices.ContainsFunc(m.Properties, isBinary), "a binary value")
	}
	return c.applyMove(subject, packet)
}

func (c *checker) hasShortID(name string) bool {
	for _, registered := range c.names {
		if registered == name {
			return true
		}
	}
	return false
}

func (c *checker) applyLogin(m *worlds.SessInit) error {
	if name, ok := m.Lookup(worlds.SessionIDUsername); ok {
		c.name = name
	}
	if code := codeIn(m); code == worlds.ErrorCodeBadWorld || code == worlds.ErrorCodeBadRoom {
		return errors.New("an error code on which the client asserts")
	}
	return refuse(slices.ContainsFunc(m.Properties, func(p worlds.SessionProperty) bool {
		return !slices.Contains([]worlds.SessionID{1, 2, 3, 4, 5, 6, 8, 10, 13, 15, 22}, p.ID)
	}), "a property that a login's answer must not have")
}

func codeIn(m *worlds.SessInit) worlds.ErrorCode {
	text, _ := m.Lookup(worlds.SessionIDError)
	code, err := strconv.Atoi(text)
	if err != nil {
		return worlds.ErrorCodeSessionInit
	}
	return worlds.ErrorCode(code)
}

func isBinary(p worlds.Property) bool { return len(p.Data) > 0 }

func (c *checker) applyProperties(subject string, list []worlds.Property) error {
	into := c.state[subject]
	if d := c.drones[subject]; d != nil {
		into = d.values
	} else if into == nil {
		into = make(values)
		c.state[subject] = into
	}
	for _, p := range list {
		into[p.ID] = p.Value
	}
	return errors.Join(
		refuse(subject != "" && subject == c.name, "properties of the user themselves"),
		refuse(slices.ContainsFunc(list, isBinary), "a binary value"))
}

// applyMove also refuses a packet about nobody, which the client would ignore:
// it means that the server has lost track.
func (c *checker) applyMove(subject string, packet worlds.Packet) error {
	d := c.drones[subject]
	switch m := packet.(type) {
	case *worlds.ApprActr:
		c.drones[subject] = &drone{m.Room, m.Place, make(values)}
		return errors.Join(refuse(d != nil || subject == c.name, "a second avatar"), refuse(m.Room == 0, "room number 0"))
	case *worlds.Disappr, *worlds.Teleport, *worlds.RoomChng, *worlds.LongLoc, *worlds.ShortLoc:
		if d == nil {
			return errors.New("a move of nobody")
		}
	default:
		return nil
	}
	switch m := packet.(type) {
	case *worlds.Disappr:
		delete(c.drones, subject)
	case *worlds.Teleport:
		d.room, d.place = m.Room, m.Place
		if m.Entry == 0 {
			delete(c.drones, subject)
			return nil
		}
	case *worlds.RoomChng:
		d.room, d.place = m.Room, m.Place
	case *worlds.LongLoc:
		d.place = m.Place
	case *worlds.ShortLoc:
		d.place.X += int16(m.Dx)
		d.place.Y += int16(m.Dy)
		d.place.Direction += int16(m.Turn)
	}
	return refuse(d.room == 0, "room number 0")
}

func refuse(broken bool, what string) error {
	if broken {
		return errors.New(what)
	}
	return nil
}

// describe words a packet for a test's expectations.
func (c *checker) describe(m wire.Message) string {
	switch m := m.(type) {
	case *worlds.Text:
		return m.Sender.Name + "> " + m.Text
	case *worlds.Whisper:
		return m.Sender.Name + " whispers " + m.Text
	case *worlds.BuddyListNotify:
		return fmt.Sprint(m.Name, " is ", m.Status)
	case *worlds.RegObjID:
		return "RegObjID " + m.Name
	}
	subject, _ := c.subject(m.(worlds.Packet).GetObjID())
	text := m.WireInfo().Name + " " + subject
	if update, ok := m.(*worlds.PropUpd); ok {
		for _, p := range update.Properties {
			text += fmt.Sprintf(" %d=%s", p.ID, p.Value)
		}
	}
	return text
}

func TestTheCheckerKnowsEachWayToBreakTheClient(t *testing.T) {
	t.Parallel()
	const showBob = "08 ff 0d 03 426f62 02|0d 02 0c 0001 0000000000000000|"
	for frames, want := range map[string]string{
		"07 01 15 00 0001 ff":              "left over",
		"05 01 15 00 00":                   "cut short",
		"0c 01 0e 00 01 41 04 f09f90a7 00": "UTF-8",
		"08 01 0e 00 01 41 01 c3":          "UTF-8",
		"03 05 0b":                         "never registered",
		"03 fd 10":                         "never registered",
		"05 ff 0d 00 80":                   "out of range",
		"03 01 10":                         "themselves",
		"07 00 03 416e6e 10":               "themselves",
		"03 01 03":                         "themselves",
		"03 ff 03":                         "of the server",
		"06 01 07 04 01 30":                "unasked",
		"03 01 08":                         "protocol 17",
		showBob + "0d 02 05 0000 0000000000000000":         "room number 0",
		showBob + "08 02 10 64 10 00 01 ff":                "binary",
		"0d 01 0c 0001 0000000000000000":                   "second avatar",
		showBob + "0e fe 0c 02 0001 0000000000000000":      "second avatar",
		showBob + "07 ff 0d 02 4379 02":                    "that is shown",
		"06 01 15 00 0000":                                 "room number 0",
		showBob + "06 01 0e 02 01 41":                      "sender",
		"09 01 06 04 01 30 07 01 31":                       "must not have",
		"06 01 06 04 01 34":                                "asserts",
		showBob + "03 02 0b|0b 02 01 0000000000000000":     "nobody",
		showBob + "06 02 04 01 01 01|03 02 0b|04 ff 10 05": "cut short",
	} {
		c := newChecker("Ann")
		var err error
		for frame := range strings.SplitSeq(frames, "|") {
			check(t, err)
			_, err = c.take(raw(frame).Data)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", frames, err, want)
		}
	}
}
