package replay

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/rule"
)

// isMasked reports whether a field of m is a secret that the recording lacks. Some logs
// have stars in its place, and some nothing.
func isMasked(m *traffic.Message, n *dynamic.Node) bool {
	if !n.Secret || n.Kind != dynamic.Leaf {
		return n.Secret && n.Kind == dynamic.List && len(n.Children) == 0 && m.Extras().Blanked
	}
	switch v := n.Value.(type) {
	case string:
		return strings.Trim(v, "*") == "" && (v != "" || m.Extras().Blanked)
	case []byte:
		return m.Extras().Blanked && strings.Trim(string(v), "\x00") == ""
	}
	return m.Extras().Blanked && n.Value == uint64(0)
}

// askSecrets fills in those that are masked, but for the keys that the new server will give.
func (p *preparer) askSecrets() error {
	for _, s := range p.steps {
		if s.action != send || p.scratch.Load(s.message).Tree().Err != nil {
			continue
		}
		data, err := rule.Rewrite(s.message, func(m *traffic.Message) (bool, error) {
			return p.fill(s.client, m, m.Tree().Root)
		})
		if err != nil {
			return fmt.Errorf("message %d, %s: %w", s.number, s.message.Name, err)
		} else if data != nil {
			s.message.Bytes = data
		}
	}
	return nil
}

func (p *preparer) fill(c *client, m *traffic.Message, parent *dynamic.Node) (filled bool, err error) {
	for _, n := range parent.Children {
		n.Secret = n.Secret || parent.Secret
		below, err := p.fill(c, m, n)
		if err != nil {
			return false, err
		}
		filled = filled || below
		if !isMasked(m, n) || n.Chosen != "" {
			continue
		}
		if _, isText := n.Value.(string); !isText {
			return false, fmt.Errorf("its %s is masked; give it with --set '%s => %[1]s = ...'",
				cmp.Or(n.Name, parent.Name), m.Name)
		}
		n.Value, err = p.answer(c.account, secretName(parent, n))
		if err != nil {
			return false, err
		}
		filled = true
	}
	return filled, nil
}

// secretName returns the field's name or, in a list of properties, the enum value that says what it is.
func secretName(parent, n *dynamic.Node) string {
	first := parent.Children[0]
	if _, isEnum := first.Type.(*schema.Enum); isEnum && parent.Kind == dynamic.Struct {
		return strings.Trim(string(dynamic.Options{}.AppendNode(nil, first)), `"`)
	}
	return n.Name
}

func (p *preparer) answer(account, field string) (secret string, err error) {
	secret, known := p.answers[[2]string{account, field}]
	if !known {
		secret, err = p.Ask(account, field)
		p.answers[[2]string{account, field}] = secret
	}
	return secret, err
}
