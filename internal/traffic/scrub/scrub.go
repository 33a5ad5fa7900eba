// Package scrub makes messages fit to be shown to strangers. Each is encoded afresh
// from its fields, with stand-ins for secrets, addresses and text, so that no junk,
// padding or length tells of what was there.
//
// Text is kept only where the schema marks it public. A field that its author has not
// thought about is therefore safe.
package scrub

import (
	"errors"
	"maps"

	"github.com/retrowire/retrowire/internal/traffic"
)

// These say why a message is left out. Only a layout can tell where a secret is.
var (
	ErrUnknown   = errors.New("with an unknown id")
	ErrUndecoded = errors.New("that did not decode")
	ErrGuessed   = errors.New("found by guessing")
	ErrNoRoom    = errors.New("with no room for a stand-in")
	errHidden    = errors.New("whose bytes the log hides")
)

// A Scrubber gives the same value the same stand-in each time. The zero value is
// ready, and is for one goroutine.
type Scrubber struct {
	// KeepGuessed keeps the messages whose framing is a guess. If that is wrong, a
	// secret may be in any of their fields.
	KeepGuessed bool
	// KeepText treats every field as public, so that names and chat stay.
	KeepText bool
	// Emptied counts the fields whose bytes were left out.
	Emptied int

	standIns standIns
}

// Scrub returns the message with its stand-ins, or why it must be left out.
func (s *Scrubber) Scrub(m *traffic.Message) (traffic.Message, error) {
	connection := *m.Connection
	connection.Client = s.standIns.endpoint(connection.Client)
	connection.Server = s.standIns.endpoint(connection.Server)
	clean := traffic.Message{
		Time: m.Time, Connection: &connection, From: m.From, State: m.State,
		Transport: m.Transport, Version: m.Version,
	}
	if err := s.refusal(m); err != nil {
		return clean, err
	}
	var err error
	clean.Bytes, err = s.encode(m, false)
	if err != nil {
		// The stand-ins of short names have made the message too long for its length field.
		clean.Bytes, err = s.encode(m, true)
	}
	if err != nil {
		return clean, ErrNoRoom
	}
	extras := m.Extras()
	names := maps.Clone(extras.Names)
	for path, name := range names {
		names[path] = s.standIns.text(name, s.KeepText)
	}
	*clean.Amend() = traffic.Extras{Guessed: extras.Guessed, Note: extras.Note, Facts: extras.Facts, Names: names}
	return clean, nil
}

// refusal returns why a message cannot be scrubbed, or nil.
func (s *Scrubber) refusal(m *traffic.Message) error {
	switch extras := m.Extras(); {
	case extras.Note == traffic.NoteHidden:
		return errHidden
	case m.Tree().Err != nil || m.Bytes == nil:
		return ErrUndecoded
	case holdsUnknown(m.Tree().Root) || m.Connection.Protocol.Name() == traffic.PayloadsName:
		return ErrUnknown
	case extras.Guessed != "" && !s.KeepGuessed:
		return ErrGuessed
	}
	return nil
}

// encode returns the message's bytes with stand-ins. If tight is set, none of those is
// longer than the text that it replaces.
func (s *Scrubber) encode(m *traffic.Message, tight bool) ([]byte, error) {
	clone := m.Clone() // Its tree is ours to change.
	tree, protocol := clone.Tree(), m.Connection.Protocol
	r := replacer{standIns: &s.standIns, masked: m.Extras().Blanked, tight: tight}
	if protocol.Tracker != nil {
		r.addressFields = protocol.Tracker.AddressFields()
	}
	tree.Root.Forget()
	r.replaceSecrets(tree.Root, false)
	r.replaceOthers(tree.Root, s.KeepText, false)

	line, err := tree.Line()
	if err != nil {
		return nil, err
	}
	data, err := protocol.Codec.Encode(line)
	if err == nil {
		s.Emptied += r.emptied
	}
	return data, err
}
