package gen

import (
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// Summary says who sends a message, under which ids, and how large it is.
func Summary(m *schema.Message) string {
	var lines []string
	for _, route := range m.Routes {
		var tags []string
		for _, step := range route.Steps {
			if !step.Member.Else {
				tags = append(tags, TagNote(step))
			}
		}
		line := "Sent by the " + route.From.String()
		if route.From == wire.Both {
			line = "Sent both ways"
		}
		if tags != nil {
			line += ": " + strings.Join(tags, ", ")
		}
		if length := m.Layout(route.Steps).Length(); length.Exact && length.Bytes() > 1 {
			line += fmt.Sprintf("; %d bytes", length.Bytes())
		}
		lines = append(lines, line+".")
	}
	return strings.Join(lines, "\n")
}

// TagNote names the tag that a step chooses.
func TagNote(step schema.Step) string {
	tag, member := step.Group.Tag, step.Member
	note := tag.Name + " " + TagValue(tag.Type, member.Tag)
	if member.Last != member.Tag {
		note += " to " + TagValue(tag.Type, member.Last)
	}
	return note
}

// TagValue spells one-byte tags in hex, as protocol descriptions mostly do.
func TagValue(t *schema.Int, v uint64) string {
	if t.Bits == 8 && !t.Signed || t.Coding == schema.LEB {
		return fmt.Sprintf("0x%02x", v)
	}
	return t.Format(v)
}
