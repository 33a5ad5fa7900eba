package json

import (
	"encoding/hex"
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

func states(p *schema.Protocol) (names []string) {
	for _, root := range p.Roots {
		if !root.Family && root != p.Prelude {
			names = append(names, root.Name)
		}
	}
	return names
}

func transition(p *schema.Protocol, t *schema.Transition) object {
	var o object
	switch {
	case t.Threshold != nil:
		o = object{"kind": "compress", "method": "zlib", "threshold": t.Threshold.Name}
	case t.State == wire.Unreadable:
		o = object{"kind": "unreadable"}
	default:
		o = object{"kind": "enter", "state": p.StateName(t.State)}
	}
	o["doc"], o["after"], o["sides"] = t.Doc, t.Message.Name, t.Sides.String()
	if t.If != nil {
		o["condition"] = expression(t.If)
	}
	return o.trimmed()
}

// framing says how a stream is cut into a group's messages, or returns nil if none ever is.
func framing(g *schema.Group) any {
	f := g.Framing
	if f == nil || g.Family {
		return nil
	}
	o := object{"kind": f.Kind, "magic": each(f.Magic, func(magic schema.MagicAt) object {
		return object{"at": magic.At, "hex": hex.EncodeToString([]byte(magic.Bytes))}
	})}
	switch f.Kind {
	case "length":
		o["length"] = lengthField(f.Length)
	case "id":
		o["tag_at"], o["closed"], o["sizes"] = f.TagAt, f.Closed, frameSizes(f)
	}
	return o.trimmed()
}

func lengthField(f *wire.LengthField) object {
	return object{
		"at": f.At, "width": f.Width, "endian": endian(f.Little), "varint": f.Varint, "scale": f.Scale, "offset": f.Offset,
	}.trimmed()
}

func frameSizes(f *schema.Framing) []object {
	objects := []object{}
	for _, tag := range f.SizedTags() {
		senders := []wire.Side{wire.Client, wire.Server}
		if slices.EqualFunc(f.Sizes(tag, wire.Client), f.Sizes(tag, wire.Server), schema.FrameSize.Equal) {
			senders = []wire.Side{wire.Both}
		}
		for _, from := range senders {
			for _, size := range f.Sizes(tag, from) {
				o := object{"tag": integer(f.Group.Tag.Type, tag), "from": from.String()}
				if size.Since != 0 {
					o["since"] = size.Since.String()
				}
				if size.Length != nil {
					o["length"] = lengthField(size.Length)
				} else {
					o["size"] = size.Bytes
				}
				objects = append(objects, o)
			}
		}
	}
	return objects
}
