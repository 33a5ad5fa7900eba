package inspector

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/traffic"
)

// A detail lists at most maxFields fields, each with at most maxValue bytes of its value.
// Its JSON line is not cut.
const maxFields, maxValue = 50_000, 2000

// A detail is all that is shown of one message.
type detail struct {
	row
	Doc     string `json:"doc,omitempty"`
	Note    string `json:"note,omitempty"`
	Version string `json:"client_version,omitempty"`
	State   string `json:"state,omitempty"`
	// File and Line are where the schema declares it.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`

	// UnknownID is the first id in it that the schema lacks.
	UnknownID string `json:"unknown_id,omitempty"`

	Fields []field `json:"fields"` // depth first
	// LeftOut is how many fields are past the limit.
	LeftOut int `json:"left_out,omitempty"`
	// Buffers are the message's bytes, and then those of each part that is inflated.
	Buffers []buffer `json:"buffers"`
	Failure *failure `json:"failure,omitempty"`
	// Secrets is "masked", "revealed" or, if the source lacks them, "missing".
	Secrets string `json:"secrets,omitempty"`

	// Before is the message as it came to a proxy that has changed it.
	Before *detail `json:"before,omitempty"`

	JSON    string `json:"json"`
	Example string `json:"example,omitempty"`
}

type field struct {
	Parent int    `json:"parent"` // an index, or -1
	Name   string `json:"name"`
	Path   string `json:"path"`
	Type   string `json:"type,omitempty"`
	Value  string `json:"value"`
	Style  style  `json:"style"`
	Doc    string `json:"doc,omitempty"`
	// Start and End are bits of a buffer. Start is -1 if the message has no bytes.
	Buffer int `json:"buffer"`
	Start  int `json:"start"`
	End    int `json:"end"`

	Label   string `json:"label,omitempty"`
	Mark    string `json:"mark,omitempty"`
	Default bool   `json:"default,omitempty"`
	// Filter selects the messages in which the field has this value.
	Filter string `json:"filter,omitempty"`
}

type buffer struct {
	Field int    `json:"field"` // the one that is inflated, or -1
	Hex   string `json:"hex"`   // with ** for a masked byte
}

type failure struct {
	Path  string `json:"path"`
	Bit   int    `json:"bit"`
	Cause string `json:"cause"`
}

func (in *Inspector) show(r *http.Request) (any, error) {
	p := parametersOf(r)
	reveal := p.flag("reveal")
	m, id, err := in.history.snapshot().named(r)
	if err != nil {
		return nil, err
	}
	return newDetail(id, m, reveal), p.err
}

// named returns the message whose id is in a request's path.
func (s snapshot) named(r *http.Request) (m *traffic.Message, id int, err error) {
	id, _ = strconv.Atoi(r.PathValue("id"))
	m = s.message(id)
	if m == nil {
		return nil, 0, httpapi.Errorf(http.StatusNotFound, "there is no message %.20s, or it has made room for newer ones",
			r.PathValue("id"))
	}
	return m, id, nil
}

func newDetail(id int, kept *traffic.Message, reveal bool) *detail {
	m := new(traffic.Scratch).Load(kept)
	tree, extras, protocol := m.Tree(), m.Extras(), m.Connection.Protocol
	reveal = reveal && !extras.Blanked
	d := &detail{row: newRow(id, m, reveal), Note: extras.Note, State: m.StateName(), Fields: []field{}}
	d.UnknownID = subjectOf(m).ID.String()
	d.JSON = string(m.AppendJSON(nil, dynamic.Options{Reveal: reveal}))
	if extras.Change != nil && extras.Change.Before != nil {
		d.Before = newDetail(id, extras.Change.Before, reveal)
	}
	if m.Version != 0 {
		d.Version = m.Version.String()
	}
	declared := protocol.Schema().Message(m.Name)
	if declared != nil {
		d.Doc, d.File = declared.Doc, declared.Pos.Source.Name
		d.Line, _ = declared.Pos.Place()
	}
	if tree.Err != nil {
		d.Failure = &failure{tree.Err.Path, tree.Err.Bit, tree.Err.Err.Error()}
	}

	secrets := findSecrets(tree, declared)
	switch {
	case secrets == nil:
	case extras.Blanked:
		d.Secrets = "missing"
	case reveal:
		d.Secrets, secrets = "revealed", nil
	default:
		d.Secrets = "masked"
	}
	d.Buffers = []buffer{{-1, secrets.hex(tree.Root, m.Bytes)}}
	describer{d, secrets}.children(tree.Root, scope{parent: -1, filter: m.Name})

	if len(m.Bytes) > 0 {
		// An example has no session, so it says what the bytes mean without one.
		d.Example = protocol.Codec.Decode(secrets.zero(tree.Root, m.Bytes), m.Context()).Example()
		if secrets != nil {
			d.Example = "// Zeros stand for its secrets.\n" + d.Example
		}
	}
	return d
}

// A describer adds a tree's nodes to a detail.
type describer struct {
	*detail
	secrets secrets
}

// A scope is what the children of one node have in common.
type scope struct {
	parent, buffer int
	path, filter   string
	secret         bool // They are within a secret field.
}

func (d describer) children(parent *dynamic.Node, s scope) {
	for i, n := range parent.Children {
		name, step := n.Name, "."+n.Name
		if parent.Kind == dynamic.List {
			name = fmt.Sprintf("[%d]", i)
			step = name
		}
		if len(d.Fields) == maxFields {
			d.LeftOut++
			d.children(n, s)
			continue
		}
		inner := scope{len(d.Fields), s.buffer, strings.TrimPrefix(s.path+step, "."), s.filter + step, s.secret || n.Secret}
		if parent.Kind == dynamic.List {
			inner.filter = s.filter // A filter without an index looks at every item.
		}
		d.Fields = append(d.Fields, d.describe(n, name, s, inner))
		if n.Secret && d.secrets != nil {
			continue
		}
		if n.Inflated {
			inner.buffer = len(d.Buffers)
			d.Buffers = append(d.Buffers, buffer{inner.parent, d.secrets.hex(n, n.Plain)})
		}
		if n.Kind == dynamic.Nested {
			inner.filter = n.Text()
		}
		d.children(n, inner)
	}
}

func (d describer) describe(n *dynamic.Node, name string, outer, own scope) field {
	f := field{
		Parent: outer.parent, Name: name, Path: own.path, Doc: n.Doc,
		Buffer: outer.buffer, Start: n.Start, End: n.End, Mark: n.Mark,
	}
	if n.Type != nil {
		f.Type, f.Doc = n.Type.String(), cmp.Or(f.Doc, docOf(n.Type))
	}
	if n.Kind == dynamic.Filler {
		f.Name = strings.Trim(name, "_0123456789")
	}
	if d.secrets != nil && (n.Secret || n.Kind == dynamic.Filler) {
		f.Value, f.Style = dynamic.Mask, styleSecret
		return f
	}
	f.Value, f.Style, f.Label, f.Default = valueText(n, maxValue), styleOf(n), n.Label, n.Defaulted
	// A secret gets no filter, because that would stay on the screen after masking.
	if literal := filterLiteral(n); literal != "" && !own.secret {
		f.Filter = own.filter + " == " + literal
	}
	return f
}

func docOf(t schema.Type) string {
	switch t := t.(type) {
	case *schema.StructRef:
		return t.Struct.Doc
	case schema.Declared:
		return t.Declaration().Doc
	default:
		return ""
	}
}
