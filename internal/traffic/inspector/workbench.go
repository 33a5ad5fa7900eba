package inspector

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/hexdump"
	"github.com/retrowire/retrowire/wire"
)

// The workbench's limits: a request, the bytes that its hex spells, and the messages
// of those that are listed.
const maxRequestSize, maxHexBytes, maxListedMessages = 8 << 20, 1 << 20, 200

// A schemaEdit is a schema as the workbench has it. Nothing of it is kept, and it changes nothing
// of how traffic is read.
type schemaEdit struct {
	// Protocol, if given, has the files that Files does not replace, and the externs.
	Protocol string            `json:"protocol"`
	Files    map[string]string `json:"files"`
}

// A decodeRequest is a schema and some bytes to read with it.
type decodeRequest struct {
	// Protocol and Files are as in a [schemaEdit].
	Protocol string            `json:"protocol"`
	Files    map[string]string `json:"files"`
	Hex      string            `json:"hex"`
	From     string            `json:"from"`
	Version  string            `json:"client_version"`
	// State is where reading starts. Unless the schema has one of that name, it is the first.
	State string `json:"state"`
	// Index is that of the message whose detail is wanted.
	Index  uint `json:"index"`
	Reveal bool `json:"reveal"`
}

// A decodeResult has no messages unless the schema checks. An example that is wrong is
// among the diagnostics, and does not stop it.
type decodeResult struct {
	Checked     bool         `json:"checked"`
	Diagnostics []diagnostic `json:"diagnostics"`
	States      []string     `json:"states,omitempty"`
	// Mistake is what is wrong with the hex or the version.
	Mistake  string  `json:"mistake,omitempty"`
	Messages []row   `json:"messages"`
	Count    int     `json:"count"`
	Detail   *detail `json:"detail,omitempty"`
}

type diagnostic struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"` // in runes, as Length is
	Length  int    `json:"length"`
	Message string `json:"message"`
	Advice  string `json:"advice"`
}

func readWorkbenchRequest(r *http.Request, body any) error {
	decoder := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxRequestSize))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(body); err != nil {
		return badRequest("the body is not JSON of at most %d MiB that this route takes: %v", maxRequestSize>>20, err)
	}
	return nil
}

func (in *Inspector) decode(r *http.Request) (any, error) {
	var t decodeRequest
	if err := readWorkbenchRequest(r, &t); err != nil {
		return nil, err
	}
	from, known := map[string]wire.Side{"client": wire.Client, "server": wire.Server}[t.From]
	if !known {
		return nil, badRequest(`from is "client" or "server", not %.20q`, t.From)
	}
	codec, err := in.codecFor(schemaEdit{t.Protocol, t.Files})
	o := &decodeResult{Checked: err == nil, Diagnostics: []diagnostic{}, Messages: []row{}}
	if err == nil {
		err = codec.CheckExamples()
		if mistake := o.read(codec, from, t); mistake != nil {
			o.Mistake = mistake.Error()
		}
	}
	diagnostics, ok := errors.AsType[schema.Diagnostics](err)
	if !ok {
		return o, err
	}
	for _, d := range diagnostics {
		line, column := d.Pos.Place()
		text := d.Pos.Source.Text[d.Pos.Offset:]
		length := utf8.RuneCountInString(text[:min(d.Pos.Len, len(text))])
		o.Diagnostics = append(o.Diagnostics, diagnostic{d.Pos.Source.Name, line, column, length, d.Message, d.Advice})
	}
	return o, nil
}

func (in *Inspector) codecFor(t schemaEdit) (codec *dynamic.Codec, err error) {
	codec, texts := new(dynamic.Codec), map[string]string{}
	if t.Protocol != "" {
		base, err := in.protocol(t.Protocol)
		if err != nil {
			return nil, err
		} else if len(t.Files) == 0 {
			return base.Codec, nil
		}
		codec.Externs, texts = base.Codec.Externs, textsOf(base)
	}
	maps.Copy(texts, t.Files)
	if len(texts) == 0 {
		return nil, badRequest("give a protocol, or the files of a schema")
	}
	var sources []*schema.Source
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		sources = append(sources, schema.NewSource(name, texts[name]))
	}
	codec.Protocol, err = schema.Parse(sources...)
	return codec, err
}

func (o *decodeResult) read(codec *dynamic.Codec, from wire.Side, t decodeRequest) (err error) {
	protocol := &traffic.Protocol{Codec: codec}
	protocol.State, _ = codec.Protocol.ParseState(t.State)
	o.States = codec.Protocol.StateNames()
	if version := strings.TrimSpace(t.Version); version != "" {
		protocol.Version, err = wire.ParseVersion(version)
		if err != nil {
			return err
		}
	}
	if strings.TrimSpace(t.Hex) == "" {
		return nil
	}
	data, err := hexdump.Parse(t.Hex)
	if err != nil {
		return err
	} else if len(data) > maxHexBytes {
		return errors.New("the hex spells more than the workbench's limit of 1 MiB; give it to retrowire decode")
	}
	var wanted traffic.Message
	var wantedID int
	keep := func(m *traffic.Message) {
		o.Count++
		if o.Count > maxListedMessages {
			return
		}
		o.Messages = append(o.Messages, newRow(o.Count, m, t.Reveal))
		if uint(o.Count-1) <= t.Index {
			wanted, wantedID = m.Clone(), o.Count
		}
	}
	handler := &traffic.Handler{Message: keep, Notice: func(traffic.Notice) {}}
	traffic.NewReader(&traffic.Connection{Protocol: protocol}, handler).Split(time.Time{}, from, data)
	if wantedID > 0 {
		o.Detail = newDetail(wantedID, &wanted, t.Reveal)
	}
	return nil
}

func (in *Inspector) protocol(name string) (*traffic.Protocol, error) {
	protocols, err := in.protocols()
	if i := slices.IndexFunc(protocols, func(p *traffic.Protocol) bool { return p.Name() == name }); i >= 0 {
		return protocols[i], nil
	}
	return nil, cmp.Or(err, httpapi.Errorf(http.StatusNotFound, "there is no protocol %.40q here", name))
}

func textsOf(p *traffic.Protocol) map[string]string {
	texts := map[string]string{}
	for _, file := range p.Schema().Files {
		texts[file.Source.Name] = file.Source.Text
	}
	return texts
}

func (in *Inspector) listSchemas(*http.Request) (any, error) {
	protocols, err := in.protocols()
	names := []string{}
	for _, p := range protocols {
		names = append(names, p.Name())
	}
	return names, err
}

func (in *Inspector) showSchema(r *http.Request) (any, error) {
	p, err := in.protocol(r.PathValue("protocol"))
	if err != nil {
		return nil, err
	}
	return textsOf(p), nil
}
