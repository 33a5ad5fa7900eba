package json

import (
	"encoding/hex"
	"fmt"

	"github.com/retrowire/retrowire/internal/schema"
)

func block(b schema.Block) []object { return each(b, statement) }

func statement(stmt schema.Stmt) object {
	switch s := stmt.(type) {
	case *schema.Field:
		return field(s)
	case *schema.Measure:
		o := object{
			"kind": s.Kind.String(), "type": describeType(s.Type), "of": "rest",
			"scale": s.Scale, "offset": s.Offset, "untrusted": s.Untrusted,
		}
		if s.Target != nil {
			o["of"] = s.Target.Name
		}
		if s.Kind == schema.TagOf {
			o["kind"] = "tag_of"
		}
		return o.named(&s.Decl)
	case *schema.Constant:
		return object{"kind": "constant",
			"type": describeType(s.Type), "value": integer(s.Type, s.Value)}.named(&s.Decl)
	case *schema.Magic:
		return object{"kind": "magic", "hex": hex.EncodeToString([]byte(s.Bytes))}.named(&s.Decl)
	case *schema.Checksum:
		o := object{"kind": "checksum", "method": "crc32", "type": describeType(s.Type), "trailing": s.Trailing}
		return o.named(&s.Decl)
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
			return object{"values": ranges(s.On.Type, c.Values),
				"else": c.Values == nil, "body": block(c.Body)}.trimmed()
		})}
	case *schema.Choice: // Only a message's whole layout has one.
	}
	panic(fmt.Sprintf("json: unexpected statement %T", stmt))
}

func field(f *schema.Field) object {
	o := object{"kind": "field", "type": describeType(f.Type), "opaque": f.Opaque, "omissible": f.Omissible}
	o.named(&f.Decl)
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
	case *schema.Number:
		if schema.IntOf(e.Type) == nil {
			return e.Value != 0
		}
		return integer(e.Type, e.Value)
	}
	panic("json: a condition is nil")
}

func describeType(t schema.Type) object {
	o := object{"kind": "named", "name": t.String()}
	switch t := t.(type) {
	case *schema.Int:
		coding := [...]string{schema.Fixed: "fixed", schema.LEB: "leb128", schema.Compact: "compact"}[t.Coding]
		o = object{
			"kind": "int", "bits": t.Bits, "signed": t.Signed, "endian": endian(t.Little), "coding": coding,
			"valid": ranges(t, t.Valid), "display": t.Display.String(),
		}
	case *schema.Bool:
		o = object{"kind": "bool", "bits": t.Bits}
	case *schema.Float:
		o = object{"kind": "float", "bits": t.Bits, "endian": endian(t.Little)}
	case *schema.IPv4:
		o = object{"kind": "ipv4", "endian": endian(t.Reversed)}
	case *schema.Text:
		o = object{"kind": "text",
			"encoding": t.EncodingName(), "terminated": t.Terminated, "extent": extent(&t.Extent)}
	case *schema.Bytes:
		o = object{"kind": "bytes", "extent": extent(&t.Extent), "uuid": t.UUID}
	case *schema.Bits:
		o = object{"kind": "bits", "extent": extent(&t.Extent)}
	case *schema.List:
		o = object{"kind": "list", "item": describeType(t.Elem), "extent": extent(&t.Extent)}
	case *schema.Optional:
		o = object{"kind": "optional", "item": describeType(t.Elem)}
	case *schema.Named:
	case *schema.Enum:
		o["kind"] = "enum"
	case *schema.Extern:
		o["kind"] = "extern"
	case *schema.GroupRef:
		o["kind"] = "group"
		if t.Tag != nil {
			o["tag_field"] = t.Tag.Name
		}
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
		if e.Const != nil {
			o["constant"] = e.Const.Name
		}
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
