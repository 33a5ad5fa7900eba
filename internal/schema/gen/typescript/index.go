package typescript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/plan"
	"github.com/retrowire/retrowire/wire"
)

// index prints the entry point, which also exports all that the other modules do.
func (m *module) index(modules []string) {
	p := m.protocol
	m.line("")
	for _, name := range modules {
		m.line("export * from %s;", importPath(m.name, name))
	}
	m.line("export { %s };", m.use("wire"))
	if m.homes["WireError"] == "" {
		m.line("export { WireError } from %s;", importPath(m.name, runtimeModule))
	}
	m.begin(fmt.Sprintf("The usual %s port of %s.", strings.ToUpper(p.Transport), p.Name))
	m.line("export const DEFAULT_PORT = %d;", p.Port)

	var states []string
	for _, root := range p.Roots {
		states = append(states, quote(root.Name))
	}
	m.begin("Names the group whose messages a side may send. All that it sends in `unreadable` is `Unknown`.")
	m.union(m.anyState, append(states, m.state(wire.Unreadable)))

	m.decode()
	m.begin("Returns the bytes of one whole message that `context.from` sends. It throws a `WireError`.")
	m.line("export function encode(message: %s, context: %s): wire.Bytes {", m.useType(m.anyMessage), m.contextType())
	m.line("return %s.encode(message, context);\n}", m.use("allMessages"))
	if p.Framing.Kind != "datagram" {
		m.frameSize()
		m.connection()
	}
}

func (m *module) contextType() string { return "wire.Context<" + m.anyState + ">" }

func (m *module) state(state wire.State) string { return quote(m.protocol.StateName(state)) }

// byState prints a switch on the context's state, with a case for each root.
func (m *module) byState(body func(root *schema.Group), unreadable string) {
	m.line("switch (context.state ?? %s) {", m.state(0))
	for _, root := range m.protocol.Roots {
		m.line("case %s:", quote(root.Name))
		m.out.Indented(func() { body(root) })
	}
	m.line("case %s:\n\treturn %s;", m.state(wire.Unreadable), unreadable)
	m.line("default:\n\tthrow wire.noSuchState(context);\n}")
}

func (m *module) decode() {
	m.begin(m.protocol.Doc,
		"Decodes one whole message that `context.from` has sent, and keeps no reference to the bytes.\n"+
			"An id that this side does not send gives an `Unknown`. It throws a `WireError`.")
	m.line("export function decode(bytes: Uint8Array, context: %s): %s {", m.contextType(), m.anyMessage)
	m.line("const r = new wire.Reader(bytes, context);")
	m.byState(func(root *schema.Group) {
		if from := root.Routes[0].From; from != wire.Both {
			m.line("if (r.from !== %s) return wire.readUnknown(r);", side(from))
		}
		m.line("return allMessages.decode(r, %s);", m.use("identify"+root.Name))
	}, "wire.readUnknown(r)")
	m.line("}")
}

func (m *module) frameSize() {
	m.begin("Returns the size of the message at the start of the bytes, which may be more than there are, or 0 if\n" +
		"they are too few to tell. It throws a `WireError` if they begin no message.")
	m.line("export function frameSize(bytes: Uint8Array, context: %s): number {", m.contextType())
	m.line("const r = new wire.Reader(bytes, context);")
	var bodies, names []string // States that are framed alike share a function.
	m.byState(func(root *schema.Group) {
		if root.Family {
			m.line("return bytes.length;")
			return
		}
		body := m.capture("\t", func() { m.measure(root.Framing) })
		if !slices.Contains(bodies, body) {
			bodies, names = append(bodies, body), append(names, "measure"+root.Name)
		}
		m.line("return wire.measureFrame(r, %s);", names[slices.Index(bodies, body)])
	}, "bytes.length")
	m.line("}")
	for i, name := range names {
		m.line("\nfunction %s(r: wire.Reader): number {", name)
		m.body(bodies[i])
	}
}

func (m *module) measure(f *schema.Framing) {
	for _, magic := range f.Magic {
		m.line("wire.checkMagic(r, %d, %s);", magic.At, literal(magic.Bytes))
	}
	if f.Kind == "length" {
		m.line("%s", sizeOf(schema.FrameSize{Length: f.Length}))
	} else {
		m.sizeByID(f)
	}
}

// sizeByID prints a switch in which the ids that have the same size share an arm.
func (m *module) sizeByID(f *schema.Framing) {
	var arms []string
	ids := map[string][]uint64{}
	for _, id := range f.SizedTags() {
		client, arm := m.sizeByVersion(f.Sizes(id, wire.Client)), m.sizeByVersion(f.Sizes(id, wire.Server))
		if client != arm {
			arm = "if (r.from === \"client\") {\n" + client + "\n}\n" + arm
		}
		if ids[arm] == nil {
			arms = append(arms, arm)
		}
		ids[arm] = append(ids[arm], id)
	}
	tag := f.Group.Tag
	m.line("const id = %s;\nswitch (id) {", readAt(f.TagAt, tag.Type, tag.Name))
	for _, arm := range arms {
		m.labels(tag.Type, ids[arm])
		m.out.Indented(func() { m.line("%s", arm) })
	}
	if f.Closed {
		m.line("default:\n\tthrow wire.wrongMagic();\n}")
	} else {
		m.line("default:\n\tthrow wire.unknownId(id);\n}")
	}
}

func readAt(offset int, t *schema.Int, name string) string {
	return fmt.Sprintf("wire.seek(r, %d)%s", offset, strings.TrimPrefix(readScalar(t, name), "r"))
}

func (m *module) sizeByVersion(sizes []schema.FrameSize) string {
	var lines []string
	for _, size := range sizes {
		test := ""
		if size.Since != 0 {
			i := slices.IndexFunc(m.protocol.Features, func(f *schema.Feature) bool { return f.Since == size.Since })
			test = "if (r.atLeast(" + m.use(featureName(m.protocol.Features[i])) + ")) "
		}
		lines = append(lines, test+sizeOf(size))
	}
	return strings.Join(lines, "\n")
}

func sizeOf(size schema.FrameSize) string {
	length := size.Length
	if length == nil {
		return fmt.Sprintf("return %d;", size.Bytes)
	}
	t := &schema.Int{Bits: length.Width * 8, Little: length.Little}
	if length.Varint {
		t.Coding = schema.LEB
	}
	value := convert(readAt(length.At, t, "length"), t, countType)
	return fmt.Sprintf("return wire.sizeAfter(r, %s, %d, %d);", value, length.Scale, length.Offset)
}

func (m *module) connection() {
	p := m.protocol
	rules := []string{"decode", "encode", "frameSize", "firstState: " + m.state(0)}
	if p.Prelude != nil {
		from := side(p.Prelude.Routes[0].From)
		rules = append(rules, fmt.Sprintf("prelude: { state: %s, from: %s }", quote(p.Prelude.Name), from))
	}
	if len(p.Transitions) > 0 {
		rules = append(rules, "follow")
	}
	if compressesFrames(p) {
		rules = append(rules, "compression: wire.compression")
	}
	connection := fmt.Sprintf("wire.Connection<%s, %s>", m.anyMessage, m.anyState)
	m.begin("Returns what turns the bytes of a new connection into messages, and messages into bytes.")
	m.line("export function createConnection(options?: wire.ConnectionOptions): %s {", connection)
	m.line("%s\n}", listed("return new "+connection+"({ ", rules, " }, options);"))
	if len(p.Transitions) == 0 {
		return
	}
	m.line("\nfunction follow(m: %s, connection: %s): void {\nswitch (m.$type) {", m.anyMessage, connection)
	for _, message := range p.Messages {
		if len(message.Transitions) > 0 {
			m.line("case %s:", quote(message.Name))
			m.out.Indented(func() { m.transitions(m.plan.Messages[message]) })
		}
	}
	m.line("}\n}")
}

func (m *module) transitions(message *plan.Message) {
	f := m.function(messageShape(message), nil)
	f.cursor = "connection"
	for _, t := range message.Transitions {
		test, change := "", call("connection.enter", side(t.Sides), m.state(t.State))
		if t.If != nil {
			test = "if (" + f.expr(t.If) + ") "
		}
		if t.Threshold != nil {
			threshold := convert(f.ref(t.Threshold), f.typeOf(t.Threshold), countType)
			change = call("connection.compress", side(t.Sides), threshold)
		}
		m.doc(t.Doc)
		m.line("%s%s;", test, change)
	}
	m.line("break;")
}
