package dynamic

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/wire"
)

// Encode returns the bytes of a line. Lengths are computed, whatever the line
// says of them. An entry of "raw" is used only while it still means the value
// that the line gives.
func (c *Codec) Encode(line *Line) ([]byte, error) { return (&encoder{codec: c}).line(line) }

// A Rebuilt is bytes that decode to the fields of a line, given the facts.
type Rebuilt struct {
	Bytes []byte
	Facts []Fact
	// Blanked is set if the line had a masked secret, in whose place the bytes
	// have an empty one.
	Blanked bool
}

// Rebuild is Encode for showing a line again, rather than for sending it.
func (c *Codec) Rebuild(line *Line) (r Rebuilt, err error) {
	r.Bytes, err = (&encoder{codec: c, rebuilt: &r}).line(line)
	return r, err
}

func (e *encoder) line(line *Line) ([]byte, error) {
	ctx, err := e.codec.Context(line)
	if err != nil {
		return nil, err
	}
	if line.failed {
		return e.codec.encodeFailed(line, ctx)
	}
	e.raw, e.marks, e.w = line.raw, line.marks, wire.NewWriter(nil, ctx)
	e.leftover(e.message("", line.message, line.fields, e.codec.Protocol.RootOf(ctx.State), nil), 0)
	b, err := e.w.Finish()
	if failure := new(*wire.Error); errors.As(err, failure) {
		(*failure).Bit = -1 // the user has a line before them, not bytes
	}
	return b, err
}

// encodeFailed gives back a message that did not decode, if it is unedited.
func (c *Codec) encodeFailed(line *Line, ctx wire.Context) ([]byte, error) {
	if whole, ok := line.raw[keptMessage]; ok {
		root := c.Decode(whole.Data, ctx).Root
		for _, numeric := range []bool{false, true} {
			if sameJSON(Options{Numeric: numeric, Reveal: true}.appendFields(nil, root), line.fields) {
				return whole.Data, nil
			}
		}
	}
	return nil, errors.New(`this message failed to decode, so its fields are incomplete; to encode it, complete them and remove "error"`)
}

type encoder struct {
	codec   *Codec
	raw     map[string]wire.Bits
	marks   map[string]string
	w       *wire.Writer
	rebuilt *Rebuilt // nil unless that is the job
	// completing is set by [Codec.Complete].
	completing bool
}

// A draft is a struct or a message while it is being written.
type draft struct {
	env
	fillerNames
	path   string
	fields []wire.Field
	used   []string
	slots  map[*schema.Measure]*wire.Slot
}

func (d *draft) pathOf(name string) string {
	if d.path == "" {
		return name
	}
	return d.path + "." + name
}

func (d *draft) find(name string) (value any, given bool) {
	if i := slices.IndexFunc(d.fields, func(f wire.Field) bool { return f.Name == name }); i >= 0 {
		return d.fields[i].Value, true
	}
	return nil, false
}

func (d *draft) take(name string) (value any, given bool) {
	d.used = append(d.used, name)
	return d.find(name)
}

func (e *encoder) ok() bool { return e.w.Err() == nil }

func (e *encoder) failf(path, format string, args ...any) {
	e.w.Fail(path, fmt.Errorf(format, args...))
}

// as returns a JSON value of the kind that a field needs, or fails.
func as[T any](e *encoder, path string, v any) T {
	typed, ok := v.(T)
	if !ok {
		e.failf(path, "expected %s, found %s", describeJSON(typed), describeJSON(v))
	}
	return typed
}

func (e *encoder) newDraft(path string, v any, env env) *draft {
	return &draft{env: env, path: path, fields: as[[]wire.Field](e, path, v), slots: map[*schema.Measure]*wire.Slot{}}
}

// message writes a message of a group. With a slot, its tag goes there.
func (e *encoder) message(path, name string, fields any, g *schema.Group, tag *wire.Slot) *draft {
	ctx := e.w.Context()
	d := e.newDraft(path, fields, env{version: ctx.Version})
	if name == UnknownName && tag == nil {
		e.unknown(d, g)
		return d
	}
	m := e.codec.Protocol.Message(name)
	if m == nil {
		e.failf(path, "%s has no message %q; %s",
			e.codec.Protocol.Name, name, schema.Suggest(name, e.codec.Protocol.MessageNames(), `check "message"`))
		return d
	}
	route, sent := m.Route(ctx.From)
	steps := route.Below(g)
	switch {
	case !sent:
		e.failf(path, "only the %s sends %s", m.From, name)
	case steps == nil:
		e.failf(path, "%s is no message of group %s", name, g.Name)
	default:
		layout := m.Layout(steps)
		if tag != nil {
			e.w.Enter()
			e.w.Share(tag, steps[0].Member.Tag)
			e.w.Exit(path)
			layout = layout.WithoutTags()
		}
		e.body(d, layout)
		if layout.Open() {
			e.w.Seal()
		}
	}
	return d
}

// body writes a whole layout, and refuses a key that it has no place for.
func (e *encoder) body(d *draft, layout schema.Block) {
	var names []string
	for stmt := range layout.All() {
		if declared, ok := stmt.(schema.Declared); ok {
			names = append(names, declared.Declaration().Name)
		}
	}
	for i, f := range d.fields {
		switch {
		case !slices.Contains(names, f.Name):
			e.failf(d.path, "there is no field %q here; %s", f.Name, schema.Suggest(f.Name, names, "remove it"))
			return
		case slices.ContainsFunc(d.fields[:i], func(old wire.Field) bool { return old.Name == f.Name }):
			e.failf(d.pathOf(f.Name), "it is given twice")
			return
		}
	}
	e.block(d, layout)
	for _, f := range d.fields {
		if !slices.Contains(d.used, f.Name) && !e.completing {
			e.failf(d.pathOf(f.Name), "the other fields and the client version leave no place for it; remove it")
		}
	}
}

func (e *encoder) block(d *draft, block schema.Block) {
	for i, stmt := range block {
		if !e.ok() {
			return
		}
		if choice, ok := stmt.(*schema.Choice); ok && choice.Member.ReadsTag() {
			e.ownTag(d, choice, block[i+1:])
			return
		}
		if sum, ok := stmt.(*schema.Checksum); ok {
			e.checksummed(d, sum, block[i+1:])
			return
		}
		e.stmt(d, stmt)
		if m, ok := stmt.(*schema.Measure); ok && m.Target == nil {
			start := e.w.Pos()
			e.block(d, block[i+1:])
			if m.Frames() {
				e.leftover(d, start)
			}
			e.patch(d, m, e.w.BytesSince(start))
			return
		}
	}
}

// ownTag writes a member whose fields hold its tag, and fails if they make it another's.
func (e *encoder) ownTag(d *draft, choice *schema.Choice, rest schema.Block) {
	start, g := e.w.Pos(), choice.Group
	e.block(d, rest)
	path := d.pathOf(g.Tag.Name)
	taken, areBytes := g.TagLiterals()
	if !areBytes {
		e.w.CheckTag(start, g.Tag.Type.Bits, g.Tag.Type.Little, path, g.TagsOf(choice.Member).Bounds()...)
	}
	for _, literal := range taken {
		e.w.Refuse(start, literal, path)
	}
}

func (e *encoder) stmt(d *draft, stmt schema.Stmt) {
	switch s := stmt.(type) {
	case *schema.Field:
		e.field(d, s)
	case *schema.Measure:
		e.measure(d, s)
	case *schema.Constant:
		s.Type.Write(e.w, s.Value, s.Name)
	case *schema.Magic:
		e.w.Literal(s.Bytes)
	case *schema.Choice:
		s.Group.Tag.Type.Write(e.w, s.Member.Tag, s.Group.Tag.Name)
	case *schema.Pad:
		e.filler(d.pathOf(d.pad()), s.Bits, s.UpTo)
	case *schema.Align:
		e.filler(d.pathOf(d.pad()), -e.w.Pos()&7, false)
	case *schema.Remember, *schema.Tag, *schema.Checksum: // The last two are written with their blocks.
	case *schema.IfRemaining:
		if _, given := d.find(s.First.Name); given || e.completing && len(d.fields) == 0 {
			e.block(d, s.Then)
		}
	case *schema.If, *schema.Switch:
		block, field, err := d.branch(stmt)
		if err != nil {
			e.w.Fail(d.pathOf(field), err)
		}
		e.block(d, block)
	}
}

// filler writes size zero bits, or what was kept if that fits in their place.
func (e *encoder) filler(path string, size int, upTo bool) {
	if bits, ok := e.raw[path]; ok && (bits.Len == size || upTo && bits.Len < size && bits.Len%8 == 0) {
		e.w.Bits(bits, path)
	} else {
		e.w.Pad(size)
	}
}

// leftover ends the frame that began at start, with what was kept of its end.
func (e *encoder) leftover(d *draft, start int) {
	spare, fill := d.end()
	e.w.Bytes(e.raw[d.pathOf(spare)].Data)
	e.filler(d.pathOf(fill), (start-e.w.Pos())&7, false)
	e.w.EndFrame(start)
}

func (e *encoder) measure(d *draft, m *schema.Measure) {
	path := d.pathOf(m.Name)
	if !m.Frames() {
		d.take(m.Name)
	}
	if m.Kind != schema.Count {
		slot := e.reserve(path, m.Type)
		d.slots[m] = &slot
		return
	}
	count := 0
	if v, given := d.find(m.Target.Name); given || e.completing {
		v = e.completed(m.Target.Type, v)
		count = e.count(d.pathOf(m.Target.Name), m.Target.Type.(schema.Sequence), e.unmasked(d, m.Target, v))
	}
	v, wrong := e.wrongLength(d, m, count)
	if !wrong {
		v = e.w.Length(count*m.Scale+m.Offset, m.Type.Bits, path)
	}
	e.integer(path, "", m.Type, v)
	d.set(m.Name, v)
}

// reserve leaves room for a length. A varint keeps the width that it was seen to have.
func (e *encoder) reserve(path string, t *schema.Int) wire.Slot {
	switch {
	case t.Coding == schema.LEB:
		widest := (t.Bits + 6) / 7
		return e.w.ReserveLEB(t.Bits, min(max(len(e.raw[path+keptWidth].Data), 1), widest), path)
	case t.Little:
		return e.w.Reserve(t.Bits, path).LittleEndian()
	}
	return e.w.Reserve(t.Bits, path)
}

// wrongLength returns the value that a length field was seen to have, if neither
// it nor the length of what it measures has been edited since.
func (e *encoder) wrongLength(d *draft, m *schema.Measure, actual int) (uint64, bool) {
	path := d.pathOf(m.Name)
	bits, wrong := e.raw[path]
	if !wrong || !bytes.Equal(e.raw[path+keptMeasured].Data, measuredBits(actual).Data) {
		return 0, false
	}
	given, _ := d.find(m.Name)
	want, err := parseInt(m.Type, given)
	return want, err == nil && reads(bits, func(r *wire.Reader) bool { return m.Type.Read(r, "") == want })
}

func (e *encoder) patch(d *draft, m *schema.Measure, actual int) {
	if v, wrong := e.wrongLength(d, m, actual); wrong && !m.Frames() {
		e.w.Share(d.slots[m], v)
	} else if m.Kind != schema.TagOf {
		e.w.Patch(*d.slots[m], actual*m.Scale+m.Offset)
	}
}

// unmasked returns a field's value. For a mask in place of a secret it fails or,
// in rebuilding, returns a blank.
func (e *encoder) unmasked(d *draft, f *schema.Field, v any) any {
	path := d.pathOf(f.Name)
	_, revealed := e.raw[path+keptRevealed]
	if f.Secret == nil || v != Mask || revealed || d.eval(f.Secret) == 0 {
		return v
	}
	if e.rebuilt == nil {
		e.failf(path, "it is a masked secret; decode with --reveal, or put the value in")
	} else {
		e.rebuilt.Blanked = true
	}
	return blank(f.Type)
}

func (e *encoder) field(d *draft, f *schema.Field) {
	path := d.pathOf(f.Name)
	v, given := d.take(f.Name)
	_, optional := f.Type.(*schema.Optional)
	switch {
	case given || optional:
	case f.Recall != nil:
		v = jsonOf(f.Type, f.Recall.Table.Default)
	case f.Initial() != nil:
		v = jsonOf(f.Type, f.Initial())
	case !e.completing:
		e.failf(path, "the field is missing")
	}
	v = e.completed(f.Type, v)
	v = e.unmasked(d, f, v)
	if !e.ok() {
		return
	}
	switch _, flagged := e.raw[path+keptFlag]; {
	case f.Recall != nil:
		d.set(f.Name, e.scalar(path, f.Type, v))
		if e.rebuilt != nil && given && e.marks[path] != markAssumed {
			e.rebuilt.Facts = append(e.rebuilt.Facts,
				Fact{f.Recall.Table.Name, uint16(d.eval(f.Recall.Key)), int64(d.get(f.Name))})
		}
	case f.Omissible && e.omitted(path) && e.equal(path, f.Type, v, uint64(0)):
		d.set(f.Name, uint64(0))
	case f.Default != nil && !flagged && e.equal(path, f.Type, v, f.Default):
		e.w.Bit(false)
		d.set(f.Name, f.Default)
	case f.Default != nil:
		e.w.Bit(true)
		d.set(f.Name, e.value(d, path, f.Type, v))
	case f.Inflated != 0:
		e.compressed(d, f, v)
	default:
		e.sized(d, f, v)
	}
}

// omitted reports whether the message was decoded from bytes that ended before a field or its sentinel.
func (e *encoder) omitted(path string) bool {
	_, kept := e.raw[path+keptOmitted]
	return kept
}

func (e *encoder) sized(d *draft, f *schema.Field, v any) {
	start := e.w.Pos()
	d.set(f.Name, e.value(d, d.pathOf(f.Name), f.Type, v))
	if f.Bound(schema.Size) != nil {
		e.leftover(d, start)
	}
	e.patchAll(d, f, schema.Size, e.w.BytesSince(start))
}

func (e *encoder) patchAll(d *draft, f *schema.Field, kind schema.MeasureKind, actual int) {
	for _, m := range f.Sizes {
		if m.Kind == kind {
			e.patch(d, m, actual)
		}
	}
}

// compressed keeps the sender's zlib stream if it still holds the same bytes,
// since no two compressors give quite the same.
func (e *encoder) compressed(d *draft, f *schema.Field, v any) {
	path := d.pathOf(f.Name)
	part, start := e.w.BeginDeflate(), e.w.Pos()
	e.sized(d, f, v)
	e.leftover(d, start)
	plain := bytes.Clone(e.w.Withdraw(part))

	packed := e.raw[path+keptZlib].Data
	r := wire.NewReader(packed, wire.Context{})
	r.Inflate(len(packed), f.Inflated, "")
	if r.Err() == nil && bytes.Equal(r.Bytes(r.Left()/8, ""), plain) {
		e.w.Bytes(packed)
		e.patchAll(d, f, schema.Packed, len(packed))
		return
	}
	part = e.w.BeginDeflate()
	e.w.Bytes(plain)
	e.patchAll(d, f, schema.Packed, e.w.EndDeflate(part, f.Inflated, path))
}
