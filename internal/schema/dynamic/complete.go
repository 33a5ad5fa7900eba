package dynamic

import (
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// Complete is Encode for a message that is being edited. A field that is missing, or given as {},
// gets the least value of its type. A field for which the others leave no place is left out.
func (c *Codec) Complete(line *Line) ([]byte, error) {
	return (&encoder{codec: c, completing: true}).line(line)
}

// completed returns v, or what Complete writes in its place.
func (e *encoder) completed(t schema.Type, v any) any {
	fields, isObject := v.([]wire.Field)
	if !e.completing || len(fields) > 0 || v != nil && !isObject {
		return v
	}
	switch t := t.(type) {
	case *schema.Optional:
		return v
	case *schema.StructRef:
		return []wire.Field{}
	case *schema.List:
		return slices.Repeat([]any{[]wire.Field{}}, t.N)
	case *schema.GroupRef:
		for _, m := range e.codec.Protocol.Messages {
			if route, sent := m.Route(e.w.Context().From); sent && route.Below(t.Group) != nil {
				return []wire.Field{{Name: "message", Value: m.Name}}
			}
		}
	case *schema.Extern:
		if x, err := e.codec.extern(t); err == nil && v == nil {
			return Report(x)
		}
		return v
	default:
	}
	return blank(t)
}
