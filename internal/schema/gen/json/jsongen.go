// Package json describes a checked schema in JSON, for tools in other
// languages. The keys are listed in docs/tools/schema-language.md.
package json

import (
	"encoding/hex"
	"encoding/json"
	"fmt"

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

// Generate returns the description of a protocol.
func Generate(p *schema.Protocol) ([]byte, error) {
	top := object{
		"protocol": p.Name, "doc": p.Doc, "transport": p.Transport, "port": p.Port,
		"endian": endian(p.Little), "framing": p.Framing.Kind, "root": p.Root.Name,
	}.trimmed()
	for _, section := range []string{"constants", "features", "sessions", "types", "enums", "externs", "structs", "groups", "messages"} {
		top[section] = []object{}
	}
	for _, file := range p.Files {
		for _, decl := range file.Decls {
			section, o := declaration(decl)
			top[section] = append(top[section].([]object), o.named(decl.Declaration()))
		}
	}
	text, err := json.MarshalIndent(top, "", "  ")
	return append(text, '\n'), err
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
		return "constants", object{"value": json.Number(d.Decimal())}
	case *schema.Feature:
		return "features", object{"since": d.Since.String()}
	case *schema.Table:
		return "sessions", object{"type": describeType(d.Type), "default": integer(d.Type, d.Default)}
	case *schema.Named:
		return "types", object{"type": describeType(d.Base), "chosen": d.Chosen}
	case *schema.Enum:
		return "enums", object{"type": describeType(d.Base), "checked": d.Checked, "members": each(d.Members, func(m *schema.EnumMember) object {
			return object{"value": integer(d, m.Value), "flag": m.Flag}.named(&m.Decl)
		})}
	case *schema.Struct:
		return "structs", object{"body": block(d.Body), "parameters": each(d.Params, func(param *schema.Ref) object {
			return object{"name": param.Name, "type": describeType(param.Type)}
		})}
	case *schema.Group:
		return "groups", object{"header": block(d.Header), "routes": each(d.Routes, route)}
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
		return object{"group": step.Group.Name, "tag": integer(step.Group.Tag.Type, step.Member.Tag)}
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

func block(b schema.Block) []object { return each(b, statement) }

func statement(stmt schema.Stmt) object {
	switch s := stmt.(type) {
	case *schema.Field:
		return field(s)
	case *schema.Measure:
		o := object{"kind": s.Kind.String(), "type": describeType(s.Type), "of": "rest", "scale": s.Scale, "offset": s.Offset, "untrusted": s.Untrusted}
		if s.Target != nil {
			o["of"] = s.Target.Name
		}
		if s.Kind == schema.TagOf {
			o["kind"] = "tag_of"
		}
		return o.named(&s.Decl)
	case *schema.Constant:
		return object{"kind": "constant", "type": describeType(s.Type), "value": integer(s.Type, s.Value)}.named(&s.Decl)
	case *schema.Tag:
		return object{"kind": "tag", "type": describeType(s.Type)}.named(&s.Decl)
	case *schema.Pad:
		return object{"kind": "pad", "bits": s.Bits, "up_to": s.UpTo}.trimmed()
	case *schema.Align:
		return object{"kind": "align"}
	case *schema.Remember:
		return object{"kind": "remember", "session": s.Table.Name, "key": s.Key.Name, "value": s.Value.Name}
	case *schema.If:
		return object{"kind": "if", "condition": expression(s.Cond), "then": block(s.Then), "else": block(s.Else)}
	case *schema.IfRemaining:
		return object{"kind": "if_remaining", "bits": s.Bits, "then": block(s.Then)}
	case *schema.Switch:
		return object{"kind": "switch", "on": s.On.Name, "cases": each(s.Cases, func(c *schema.Case) object {
			return object{"values": ranges(s.On.Type, c.Values), "else": c.Values == nil, "body": block(c.Body)}.trimmed()
		})}
	}
	panic(fmt.Sprintf("jsongen: unexpected statement %T", stmt))
}

func field(f *schema.Field) object {
	o := object{"kind": "field", "type": describeType(f.Type), "opaque": f.Opaque, "omissible": f.Omissible}.named(&f.Decl)
	if f.Default != nil {
		o["default"] = value(f.Type, f.Default)
	}
	if f.Preset != nil {
		o["preset"] = value(f.Type, f.Preset)
	}
	if f.Secret != nil {
		o["secret"] = expression(f.Secret)
	}
	if f.Public != nil {
		o["public"] = expression(f.Public)
	}
	if f.Varies != nil {
		o["varies"] = expression(f.Varies)
	}
	if f.Chosen != "" {
		o["chosen"] = f.Chosen
	}
	if f.Inflated != 0 {
		o["compressed"] = object{"method": "zlib", "max": f.Inflated}
	}
	if f.Recall != nil {
		o["recall"] = object{"session": f.Recall.Table.Name, "key": f.Recall.Key.Name}
	}
	return o
}

func expression(e schema.Expr) any {
	switch e := e.(type) {
	case *schema.Ref:
		return object{"op": "value", "name": e.Name}
	case *schema.Feature:
		return object{"op": "feature", "name": e.Name}
	case *schema.Compare:
		return object{"op": e.Op, "name": e.Ref.Name, "value": integer(e.Ref.Type, e.Value)}
	case *schema.In:
		return object{"op": "in", "name": e.Ref.Name, "values": ranges(e.Ref.Type, e.Values)}
	case *schema.Not:
		return object{"op": "not", "operands": []any{expression(e.Cond)}}
	case *schema.Logic:
		op := "or"
		if e.And {
			op = "and"
		}
		return object{"op": op, "operands": []any{expression(e.Left), expression(e.Right)}}
	}
	number := e.(*schema.Number)
	if schema.IntOf(number.Type) == nil {
		return number.Value != 0
	}
	return integer(number.Type, number.Value)
}

func describeType(t schema.Type) object {
	o := object{"kind": "named", "name": t.String()}
	switch t := t.(type) {
	case *schema.Int:
		coding := [...]string{schema.Fixed: "fixed", schema.LEB: "leb128", schema.Compact: "compact"}[t.Coding]
		o = object{"kind": "int", "bits": t.Bits, "signed": t.Signed, "endian": endian(t.Little), "coding": coding, "valid": ranges(t, t.Valid)}
	case *schema.Bool:
		o = object{"kind": "bool", "bits": t.Bits}
	case *schema.Float:
		o = object{"kind": "float", "bits": t.Bits, "endian": endian(t.Little)}
	case *schema.IPv4:
		o = object{"kind": "ipv4", "endian": endian(t.Reversed)}
	case *schema.Text:
		o = object{"kind": "text", "encoding": t.EncodingName(), "terminated": t.Terminated, "extent": extent(&t.Extent)}
	case *schema.Bytes:
		o = object{"kind": "bytes", "extent": extent(&t.Extent)}
	case *schema.Bits:
		o = object{"kind": "bits", "extent": extent(&t.Extent)}
	case *schema.List:
		o = object{"kind": "list", "item": describeType(t.Elem), "extent": extent(&t.Extent)}
	case *schema.Optional:
		o = object{"kind": "optional", "item": describeType(t.Elem)}
	case *schema.Enum:
		o["kind"] = "enum"
	case *schema.Extern:
		o["kind"] = "extern"
	case *schema.GroupRef:
		o["kind"] = "group"
	case *schema.StructRef:
		arguments := map[string]any{}
		for i, arg := range t.Args {
			arguments[t.Struct.Params[i].Name] = expression(arg)
		}
		o["kind"], o["arguments"] = "struct", arguments
	}
	return o.trimmed()
}

func extent(e *schema.Extent) object {
	var o object
	switch e.Kind {
	case schema.FixedCount:
		o = object{"kind": "fixed", "count": e.N}
	case schema.Prefixed:
		o = object{"kind": "prefixed", "type": describeType(e.Prefix)}
	case schema.Counted:
		o = object{"kind": "counted", "field": e.Count.Name}
	case schema.Until:
		o = object{"kind": "until", "sentinel": hex.EncodeToString([]byte(e.Sentinel)), "or_end": e.OrEnd}.trimmed()
	case schema.Rest:
		o = object{"kind": "rest"}
	}
	if e.Max != 0 {
		o["max"] = e.Max
	}
	return o
}
