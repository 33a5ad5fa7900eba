// Package modernuo turns ModernUO's JSON descriptions of Ultima Online's packets
// into a schema.
//
// The format was made for a web page, and says much in prose. What it does not
// say exactly stays bytes, and gets a [Note].
package modernuo

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/gen/golang"
	"github.com/retrowire/retrowire/wire"
)

// A Note tells of a place where a description is not exact enough.
type Note struct {
	File, Packet string
	Field        string // empty if it is about the whole packet
	Why          string // with what the schema does instead
}

func (n Note) String() string { return n.File + ": " + n.Packet + ": " + n.reason() }

func (n Note) reason() string {
	if n.Field == "" {
		return n.Why
	}
	return fmt.Sprintf("field %q: %s", n.Field, n.Why)
}

const preamble = `// Imported from ModernUO's packet descriptions. The comments are their text, and
// come under their licence.
protocol modernuo {
transport tcp
port 2593
endian big
framing id
}

%s
group Packet {
tag id: u8
}

`

// Import returns one schema for all the catalogs, checked and formatted.
func Import(catalogs ...*Catalog) (string, []Note, error) {
	im := importer{names: newNames("Packet", "Unknown", "Decode", "DefaultPort", "FrameSize"),
		declared: map[string]string{}, features: map[wire.Version]bool{}}
	byID := map[uint8][]*packet{}
	for _, c := range catalogs {
		for _, p := range c.packets {
			byID[p.id] = append(byID[p.id], p)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		client, server := sentBy(wire.Client, byID[id]), sentBy(wire.Server, byID[id])
		if slices.Equal(client, server) {
			im.id(client, wire.Both)
		} else {
			im.id(client, wire.Client)
			im.id(server, wire.Server)
		}
	}

	var features strings.Builder
	for _, v := range slices.Sorted(maps.Keys(im.features)) {
		fmt.Fprintf(&features, "feature %s = client >= %v\n", featureName(v), v)
	}
	result, err := finish(fmt.Sprintf(preamble, &features) + im.out.String())
	return result, slices.Compact(im.notes), err // Variants repeat their faults.
}

var errTooLarge = fmt.Errorf("the schema would be larger than %d bytes, the limit for one file; import fewer packets at once", schema.MaxSourceSize)

func finish(draft string) (string, error) {
	if len(draft) > schema.MaxSourceSize {
		return "", errTooLarge
	}
	formatted, err := schema.Format(schema.NewSource("imported.wire", draft))
	if err != nil {
		return "", fmt.Errorf("these packets make no valid schema:\n%w", err)
	} else if len(formatted) > schema.MaxSourceSize {
		return "", errTooLarge
	}
	p, err := schema.Parse(schema.NewSource("imported.wire", formatted))
	if err == nil {
		err = golang.CheckNames(p)
	}
	if err != nil {
		return "", fmt.Errorf("these packets make no valid schema:\n%w", err)
	}
	return formatted, nil
}

func sentBy(side wire.Side, packets []*packet) []*packet {
	return slices.DeleteFunc(slices.Clone(packets), func(p *packet) bool { return !p.from.Has(side) })
}

type importer struct {
	out      strings.Builder
	names    names             // of declarations
	declared map[string]string // the names of enums and structs, by their wished name and text
	features map[wire.Version]bool
	notes    []Note
}

// note records a note, and returns it as a comment.
func (im *importer) note(p *packet, field text, format string, args ...any) string {
	n := Note{p.file, p.String(), string(field), fmt.Sprintf(format, args...)}
	im.notes = append(im.notes, n)
	return comment("Not exact: " + text(n.reason()) + ".")
}

func (im *importer) leaveOut(p *packet, why string) {
	im.out.WriteString(comment(text(p.String())) + p.doc() + im.note(p, "", "%s; left out", why) + "\n")
}

// id writes all that one side sends under one id.
func (im *importer) id(packets []*packet, from wire.Side) {
	var whole *packet
	var subs []*packet
	for _, p := range im.distinct(packets) {
		if p.hasSub {
			subs = append(subs, p)
		} else {
			whole = p
		}
	}
	if subs != nil {
		im.group(whole, subs, from)
	} else if whole != nil {
		im.packet(whole, from)
	}
}

// distinct keeps the first description of each packet and sub-command.
func (im *importer) distinct(packets []*packet) (kept []*packet) {
	seen := map[wire.Optional[uint16]]*packet{}
	for _, p := range packets {
		key := wire.Optional[uint16]{Value: p.sub, Present: p.hasSub}
		if first := seen[key]; first == nil {
			seen[key], kept = p, append(kept, p)
		} else if !reflect.DeepEqual(first.layouts(), p.layouts()) {
			im.leaveOut(p, fmt.Sprintf("%s describes it differently, as %s", first.file, first))
		}
	}
	return kept
}

const lengthField = "length: u16 = size(rest) + 3\n"

// packet writes a message that has an id to itself.
func (im *importer) packet(p *packet, from wire.Side) {
	sized, err := p.framing()
	if err != nil {
		im.leaveOut(p, err.Error())
		return
	}
	s := im.newScope(p, im.messageName(p, from))
	s.sized, s.at = sized, 1
	var head string
	if sized {
		head, s.at = lengthField, 3
	}
	im.message(s, fmt.Sprintf("Packet(0x%02x) from %v", p.id, from), head, headerFields(sized))
}

// message writes a message, of whose fields the first skip are taken care of.
func (im *importer) message(s scope, route, head string, skip int) {
	var rests []variant
	for _, v := range s.packet.layouts() {
		head += s.checkSize(&v)
		v.Fields = v.Fields[skip:]
		rests = append(rests, v)
	}
	body := s.variants(rests)
	fmt.Fprintf(&im.out, "%smessage %s = %s {\n%s%s}\n\n", s.packet.doc(), s.owner, route, head, body)
}

func (im *importer) messageName(p *packet, from wire.Side) string {
	name := typeName(cmp.Or(p.Name, text(fmt.Sprintf("Packet %02X", p.id))))
	if !im.names.free(name, constructor) {
		name += typeName(text("from " + from.String()))
	}
	return im.names.take(name, constructor)
}

// group writes the sub-commands of one id. The entry for the id as a whole, if
// there is one, gives only its comment.
func (im *importer) group(whole *packet, subs []*packet, from wire.Side) {
	var header []field
	var group scope
	for _, p := range subs {
		own, err := p.subHeader()
		if err == nil && header != nil && !slices.EqualFunc(header, own, sameShape) {
			err = fmt.Errorf("its fields up to the sub-command differ from those of %s", group.packet)
		}
		if err != nil {
			im.leaveOut(p, err.Error())
			continue
		}
		if header == nil {
			header, group = own, im.groupHeader(whole, p, own, from)
		}
		s := im.newScope(p, im.messageName(p, from))
		s.sized, s.at, s.names = true, group.at, group.names.clone()
		im.message(s, fmt.Sprintf("%s(0x%02x)", group.owner, p.sub), "", headerFields(true)+len(header))
	}
	if whole != nil && header == nil {
		im.packet(whole, from)
	}
}

func (im *importer) groupHeader(whole, first *packet, header []field, from wire.Side) scope {
	s := im.newScope(first, im.names.take(typeName(text(fmt.Sprintf("Packet%02X from %v", first.id, from)))))
	s.sized, s.at, s.inHeader = true, 3, true
	var doc string
	if whole != nil {
		doc = comment(whole.Name) + whole.doc()
		if len(whole.Subpackets) == 0 {
			doc += im.note(whole, "", "%s has its id and a sub-command; only the sub-commands are imported", first)
		}
	}
	tag := header[len(header)-1]
	before := s.fields(header[:len(header)-1])
	bytes, _ := tag.width()
	s.at += bytes
	fmt.Fprintf(&im.out, "%sgroup %s = Packet(0x%02x) from %v {\n%s%stag %s: u%d\n}\n\n",
		doc, s.owner, first.id, from, lengthField, before, s.name(tag.Name, "tag"), 8*bytes)
	return s
}
