package markdown

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
)

// attributes tells what a field's type does not.
func (w *writer) attributes(f *schema.Field) string {
	var notes []string
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	if i, ok := schema.Innermost(f.Type).(*schema.Int); ok {
		note(true, "%s", validValues(i))
	}
	if s, ok := f.Type.(schema.Sequence); ok {
		note(s.Span().Max > 0, "At most %d.", s.Span().Max)
	}
	if text, ok := schema.Innermost(f.Type).(*schema.Text); ok {
		note(text.Terminated, "Ends with a NUL.")
	}
	if f.Default != nil {
		note(true, "A bit comes first: 0 means %s, and nothing follows.", code(value(f.Type, f.Default)))
	}
	if f.Preset != nil {
		note(true, "A new message has %s.", code(value(f.Type, f.Preset)))
	}
	if f.Recall != nil {
		note(true, "Not sent: it is in %s under %s.", w.link(f.Recall.Table.Name), code(f.Recall.Key.Name))
	}
	if f.Secret != nil {
		note(f.Secret == schema.Always, "Secret.")
		note(f.Secret != schema.Always, "Secret if %s.", code(f.Secret.String()))
	}
	if f.Public != nil {
		note(f.Public == schema.Always, "Public.")
		note(f.Public != schema.Always, "Public if %s.", code(f.Public.String()))
	}
	if f.Varies != nil {
		note(f.Varies == schema.Always, "Varies from run to run.")
		note(f.Varies != schema.Always, "Varies from run to run if %s.", code(f.Varies.String()))
	}
	named, _ := schema.Innermost(f.Type).(*schema.Named)
	note(f.Chosen != "" && (named == nil || !named.Chosen), "The server chooses it anew.")
	note(f.Inflated > 0, "Compressed with zlib, from at most %d bytes.", f.Inflated)
	list, isList := f.Type.(*schema.List)
	note(f.Omissible, "The frame may end before it, and it is then 0.")
	note(isList && list.OrEnd, "The frame may end in place of its sentinel.")
	note(f.Opaque, "Its meaning is not known.")
	return sentences(notes...)
}

func validValues(t *schema.Int) string {
	if t.Valid == nil {
		return ""
	}
	return "Valid: " + t.Valid.Format(t) + "."
}

var measures = map[schema.MeasureKind]string{
	schema.Count:  "The length of %s",
	schema.Size:   "The bytes of %s",
	schema.Packed: "The compressed bytes of %s",
	schema.TagOf:  "The id of each message in %s",
}

func measured(m *schema.Measure) string {
	target := "all that follows"
	if m.Target != nil {
		target = code(m.Target.Name)
	}
	text := fmt.Sprintf(measures[m.Kind], target)
	if m.Scale > 1 {
		text += fmt.Sprintf(", times %d", m.Scale)
	}
	if m.Offset > 0 {
		text += fmt.Sprintf(", plus %d", m.Offset)
	} else if m.Offset < 0 {
		text += fmt.Sprintf(", less %d", -m.Offset)
	}
	if m.Untrusted {
		text += "; not relied on when read"
	}
	return text + "."
}

func summed(c *schema.Checksum) string {
	covered := "all that follows in the frame"
	if c.Trailing {
		covered = "the frame from where the schema declares it"
	}
	if c.Type.Bits < 32 {
		return fmt.Sprintf("The low %d bits of the CRC-32 of %s.", c.Type.Bits, covered)
	}
	return "The CRC-32 of " + covered + "."
}

func value(t schema.Type, v schema.Value) string {
	switch v := v.(type) {
	case uint64:
		if enum, ok := t.(*schema.Enum); ok {
			if name, named := enum.Names.Spell(v); named {
				return name
			}
		}
		return schema.IntOf(t).Format(v)
	case string:
		return strconv.Quote(v)
	case []schema.Value:
		var parts []string
		for i, f := range t.(*schema.StructRef).Struct.Body.Fields() {
			parts = append(parts, f.Name+": "+value(f.Type, v[i]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(v)
}
