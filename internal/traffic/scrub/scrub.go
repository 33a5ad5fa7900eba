// Package scrub makes messages fit to be shown to strangers. Each is encoded afresh
// from its fields, with stand-ins for secrets and addresses, so that no junk, padding
// or length tells of what was there.
package scrub

import (
	"errors"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/wire"
)

// Why a message is left out. Only a layout can tell where a secret is.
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
	// Emptied counts the fields of unknown meaning whose bytes were left out.
	Emptied int

	standIns
}

// Scrub returns the message with its stand-ins, or why it must be left out.
func (s *Scrubber) Scrub(m *traffic.Message) (traffic.Message, error) {
	kept := m.Clone() // its tree is ours to change
	tree, extras, protocol := kept.Tree(), m.Extras(), m.Connection.Protocol
	clean := traffic.Message{Time: m.Time, From: m.From, Transport: m.Transport, Version: m.Version, Connection: &traffic.Connection{
		ID: m.Connection.ID, Protocol: protocol, Client: s.endpoint(m.Connection.Client), Server: s.endpoint(m.Connection.Server),
	}}
	switch {
	case extras.Note == traffic.NoteHidden:
		return clean, errHidden
	case tree.Err != nil || m.Bytes == nil:
		return clean, ErrUndecoded
	case holdsUnknown(tree.Root) || protocol.Name() == traffic.PayloadsName:
		return clean, ErrUnknown
	case extras.Guessed != "" && !s.KeepGuessed:
		return clean, ErrGuessed
	}
	var addressFields []string
	if protocol.Tracker != nil {
		addressFields = protocol.Tracker.AddressFields()
	}
	tree.Root.Forget()
	s.hideSecrets(tree.Root, false, extras.Blanked)
	s.hideAddresses(tree.Root, addressFields, false)

	line, err := dynamic.ParseLine(tree.AppendJSON(nil, dynamic.Options{Reveal: true}))
	if err == nil {
		clean.Bytes, err = protocol.Codec.Encode(line)
	}
	if err != nil {
		return clean, ErrNoRoom
	}
	names := maps.Clone(extras.Names)
	for path, name := range names {
		names[path] = s.text(name)
	}
	*clean.Amend() = traffic.Extras{Guessed: extras.Guessed, Note: extras.Note, Facts: extras.Facts, Names: names}
	return clean, nil
}

func holdsUnknown(n *dynamic.Node) bool {
	return n.Kind == dynamic.Nested && n.Value == dynamic.UnknownName || slices.ContainsFunc(n.Children, holdsUnknown)
}

// hideSecrets leaves an empty secret so, unless it is only blank for having been masked.
func (s *Scrubber) hideSecrets(n *dynamic.Node, within, blanked bool) {
	within = within || n.Secret
	for _, child := range n.Children {
		s.hideSecrets(child, within, blanked)
	}
	if !within || n.Kind != dynamic.Leaf || n.Computed {
		return
	}
	switch v := n.Value.(type) {
	case string:
		if v != "" || blanked {
			n.Value = fit(s.secret(v), n.Type)
		}
	case uint64:
		n.Value = s.number(v, n.Type)
	default:
		n.Blank()
	}
}

// hideAddresses is told whether n is in a list's entry whose key says it is an address.
func (s *Scrubber) hideAddresses(n *dynamic.Node, addressFields []string, keyed bool) {
	if n.Secret {
		return
	}
	hasKey := slices.ContainsFunc(n.Children, func(key *dynamic.Node) bool {
		enum, isEnum := key.Type.(*schema.Enum)
		v, isNumber := key.Value.(uint64)
		return isEnum && isNumber && slices.Contains(addressFields, enum.Names.Format(v))
	})
	for _, child := range n.Children {
		s.hideAddresses(child, addressFields, hasKey)
	}
	if n.Mark == dynamic.MarkOpaque {
		n.Blank()
		s.Emptied++
	}
	named := slices.Contains(addressFields, n.Name)
	switch v := n.Value.(type) {
	case netip.Addr:
		n.Value = s.address(v)
	case uint64:
		if named {
			n.Value = s.number(v, n.Type)
		}
	case string:
		if named || keyed {
			n.Value = fit(s.host(v), n.Type)
		} else if n.Kind == dynamic.Leaf && !strings.Contains(n.Name, "version") { // 7.0.15.1 is no address
			n.Value = fit(s.text(v), n.Type)
		}
	default:
		n.Value = s.report(v)
	}
}

// report goes through what an extern reports.
func (s *Scrubber) report(v any) any {
	switch v := v.(type) {
	case string:
		return s.text(v)
	case []any:
		for i := range v {
			v[i] = s.report(v[i])
		}
	case []wire.Field:
		for i := range v {
			v[i].Value = s.report(v[i].Value)
		}
	}
	return v
}

// fit cuts text that stand-ins have made too long for its field.
func fit(text string, t schema.Type) string {
	field, ok := t.(*schema.Text)
	if !ok || field.Kind != schema.FixedCount {
		return text
	}
	for field.Encoding.Units(text) > field.Longest(field.N) {
		_, size := utf8.DecodeLastRuneInString(text)
		text = text[:len(text)-size]
	}
	return text
}
