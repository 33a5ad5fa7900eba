package scrub

import (
	"net/netip"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/wire"
)

// A replacer puts stand-ins into the fields of one message.
type replacer struct {
	*standIns
	addressFields []string
	// masked says that the secrets are blank only because the input had masked them.
	masked bool
	tight  bool

	emptied int
}

func holdsUnknown(n *dynamic.Node) bool {
	return n.Kind == dynamic.Nested && n.Value == dynamic.UnknownName || slices.ContainsFunc(n.Children, holdsUnknown)
}

// replaceSecrets runs first, so that the secrets are known when other text is searched
// for them. An empty secret stays empty.
func (r *replacer) replaceSecrets(n *dynamic.Node, secret bool) {
	secret = secret || n.Secret
	for _, child := range n.Children {
		r.replaceSecrets(child, secret)
	}
	if !secret || n.Kind != dynamic.Leaf || n.Computed {
		return
	}
	switch v := n.Value.(type) {
	case string:
		if v != "" || r.masked {
			r.setText(n, r.secret(v))
		}
	case uint64:
		n.Value = r.number(v, n.Type)
	default:
		n.Blank()
	}
}

// replaceOthers replaces addresses, and what is not public. isHost says that n belongs
// to an entry of a list whose key names an address.
func (r *replacer) replaceOthers(n *dynamic.Node, public, isHost bool) {
	if n.Secret {
		return
	}
	public = public || n.Public
	childIsHost := slices.ContainsFunc(n.Children, r.isAddressKey)
	for _, child := range n.Children {
		r.replaceOthers(child, public, childIsHost)
	}
	if n.Kind != dynamic.Leaf || n.Defaulted {
		return
	}
	if data, _ := n.Value.([]byte); n.Mark == dynamic.MarkOpaque || len(data) > 0 && !public {
		n.Blank()
		r.emptied++
		return
	}
	isAddress := slices.Contains(r.addressFields, n.Name)
	switch v := n.Value.(type) {
	case netip.Addr:
		n.Value = r.address(v)
	case uint64:
		if isAddress {
			n.Value = r.number(v, n.Type)
		}
	case string:
		switch {
		case isAddress || isHost:
			r.setText(n, r.host(v))
		case public && strings.Contains(n.Name, "version"): // 7.0.15.1 only looks like an address.
			r.setText(n, v)
		default:
			r.setText(n, r.text(v, public))
		}
	default:
		n.Value = r.replaceInReport(v, public)
	}
}

func (r *replacer) isAddressKey(n *dynamic.Node) bool {
	enum, isEnum := n.Type.(*schema.Enum)
	v, isNumber := n.Value.(uint64)
	return isEnum && isNumber && slices.Contains(r.addressFields, enum.Names.Format(v))
}

// replaceInReport goes through the values that an extern reports.
func (r *replacer) replaceInReport(v any, public bool) any {
	switch v := v.(type) {
	case string:
		return r.text(v, public)
	case []any:
		for i := range v {
			v[i] = r.replaceInReport(v[i], public)
		}
	case []wire.Field:
		for i := range v {
			v[i].Value = r.replaceInReport(v[i].Value, public)
		}
	}
	return v
}

// setText gives a node new text. What is too long for the field loses its start, because
// the number that tells one stand-in from another comes last.
func (r *replacer) setText(n *dynamic.Node, text string) {
	if t, ok := n.Type.(*schema.Text); ok {
		for excess := t.Encoding.Units(text) - r.room(t, n.Value.(string)); excess > 0 && text != ""; {
			_, size := utf8.DecodeRuneInString(text)
			excess -= t.Encoding.Units(text[:size])
			text = text[size:]
		}
	}
	n.Value = text
}

// room returns how many units of text may take the place of the original.
func (r *replacer) room(t *schema.Text, original string) int {
	room := wire.MaxFrame
	if t.Kind == schema.FixedCount {
		room = t.Longest(t.N)
	} else if t.Max != 0 {
		room = t.Longest(t.Max)
	}
	if r.tight {
		return min(room, t.Encoding.Units(original))
	}
	return room
}
