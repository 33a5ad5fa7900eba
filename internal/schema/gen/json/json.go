// Package json describes a checked schema in JSON, for tools in other languages.
// docs/library/description.md has the keys, and the JSON Schema beside it their types.
package json

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
)

// An object leaves out the keys that have nothing to say.
type object map[string]any

func (o object) trimmed() object {
	for key, value := range o {
		if value == nil || value == "" || value == false {
			delete(o, key)
		}
	}
	return o
}

func (o object) named(d *schema.Decl) object {
	o["name"], o["doc"] = d.Name, d.Doc
	return o.trimmed()
}

func each[T any](items []T, describe func(T) object) []object {
	objects := []object{}
	for _, item := range items {
		objects = append(objects, describe(item))
	}
	return objects
}

var sections = strings.Fields("constants features sessions types enums externs structs groups messages")

// Generate returns the description of a protocol.
func Generate(p *schema.Protocol) ([]byte, error) {
	top := object{
		"protocol": p.Name, "doc": p.Doc, "transport": p.Transport, "port": p.Port,
		"endian": endian(p.Little), "framing": p.Framing.Kind, "root": p.Root.Name,
		"ports": ranges(&schema.Int{Bits: 16}, p.Ports), "initialisms": append([]string{}, p.Initialisms...),
		"states":      states(p),
		"transitions": each(p.Transitions, func(t *schema.Transition) object { return transition(p, t) }),
	}.trimmed()
	if p.Prelude != nil {
		top["prelude"] = p.Prelude.Name
	}
	for _, section := range sections {
		top[section] = []object{}
	}
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			section, o := declaration(decl)
			o["file"] = filepath.Base(file.Source.Name)
			top[section] = append(top[section].([]object), o.named(decl.Declaration()))
		}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(top)
	return text.Bytes(), err
}

func endian(little bool) string {
	if little {
		return "little"
	}
	return "big"
}

func declaration(decl schema.Declared) (section string, o object) {
	switch d := decl.(type) {
	case *schema.Const:
		return "constants", object{"value": constant(d)}
	case *schema.Feature:
		return "features", object{"since": d.Since.String()}
	case *schema.Table:
		return "sessions", object{"type": describeType(d.Type), "default": integer(d.Type, d.Default)}
	case *schema.Named:
		return "types", object{"type": describeType(d.Base), "chosen": d.Chosen}
	case *schema.Enum:
		members := each(d.Members, func(m *schema.EnumMember) object {
			return object{"value": integer(d, m.Value), "flag": m.Flag}.named(&m.Decl)
		})
		return "enums", object{"type": describeType(d.Base), "checked": d.Checked, "members": members}
	case *schema.Struct:
		return "structs", object{"body": block(d.Body), "parameters": each(d.Params, func(param *schema.Ref) object {
			return object{"name": param.Name, "type": describeType(param.Type)}
		})}
	case *schema.Group:
		return "groups", object{"header": block(d.Header), "routes": each(d.Routes, route), "framing": framing(d)}
	case *schema.Message:
		return "messages", object{
			"from": d.From.String(), "body": block(d.Body), "examples": each(d.Examples, example), "varies": d.Varies,
			"routes": each(d.Routes, func(r schema.Route) object {
				o := route(r)
				if length := d.Layout(r.Steps).Length(); length.Exact {
					o["size"] = length.Bytes()
				}
				return o
			}),
		}
	}
	return "externs", object{}
}

func route(r schema.Route) object {
	return object{"from": r.From.String(), "steps": each(r.Steps, func(step schema.Step) object {
		if step.Member.Else {
			return object{"group": step.Group.Name, "else": true}
		}
		o := object{"group": step.Group.Name, "tag": integer(step.Group.Tag.Type, step.Member.Tag)}
		if step.Member.Last != step.Member.Tag {
			o["last_tag"] = integer(step.Group.Tag.Type, step.Member.Last)
		}
		return o
	})}
}

func example(e *schema.Example) object {
	values := map[string]string{}
	for _, v := range e.Values {
		values[v.Path] = v.Value
	}
	o := object{"doc": e.Doc, "from": e.From.String(), "hex": hex.EncodeToString(e.Bytes), "values": values}
	if e.Version != 0 {
		o["client_version"] = e.Version.String()
	}
	return o.trimmed()
}

// constant has no width, so it is a string only if its own value needs that.
func constant(c *schema.Const) any {
	if _, err := strconv.ParseInt(c.Decimal(), 10, 54); err != nil {
		return c.Decimal()
	}
	return json.Number(c.Decimal())
}

// integer is a string where a reader that has only doubles might round it.
func integer(t schema.Type, v uint64) any {
	base := schema.IntOf(t)
	if base.Bits > 53 {
		return base.Format(v)
	}
	return json.Number(base.Format(v))
}

func value(t schema.Type, v schema.Value) any {
	switch v := v.(type) {
	case uint64:
		return integer(t, v)
	case []schema.Value:
		parts := map[string]any{}
		for i, f := range t.(*schema.StructRef).Struct.Body.Fields() {
			parts[f.Name] = value(f.Type, v[i])
		}
		return parts
	}
	return v
}

func ranges(t schema.Type, rs schema.Ranges) any {
	if rs == nil {
		return nil
	}
	pairs := make([][2]any, len(rs))
	for i, r := range rs {
		pairs[i] = [2]any{integer(t, r.Low), integer(t, r.High)}
	}
	return pairs
}
