package corpus

import (
	"errors"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/schema/gen"
	"github.com/retrowire/retrowire/wire"
)

// withoutExterns returns a codec that does what generated code does until its user plugs code in:
// an extern is bytes where its end is known, and an error elsewhere.
func withoutExterns(original *schema.Protocol) (*dynamic.Codec, error) {
	var sources []*schema.Source
	for _, file := range original.Files {
		sources = append(sources, file.Source)
	}
	p, err := schema.Parse(sources...) // A copy, whose fields may be changed.
	if err != nil {
		return nil, err
	}
	for f := range gen.BoundedExterns(p) {
		f.Type = &schema.Bytes{Extent: schema.Extent{Kind: schema.Rest}}
	}
	codec := &dynamic.Codec{Protocol: p, Externs: map[string]func() wire.Extern{}}
	for _, extern := range gen.Externs(p) {
		codec.Externs[extern.Name] = func() wire.Extern { return missingExtern{} }
	}
	return codec, nil
}

var errExtern = errors.New("an extern")

type missingExtern struct{}

func (missingExtern) ReadWire(r *wire.Reader)  { r.Fail("", errExtern) }
func (missingExtern) WriteWire(w *wire.Writer) { w.Fail("", errExtern) }
func (missingExtern) Report() any              { return nil }
func (missingExtern) Assign(any) error         { return errExtern }
