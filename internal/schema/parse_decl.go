package schema

import "strconv"

var declarationForms = map[string]string{
	"const":   "const name = 8",
	"feature": "feature name = client >= 1.2.3",
	"session": "session name: i32 default(0)",
	"type":    "type name = u8",
	"extern":  "extern Name",
	"enum":    "enum Name: u8 { ... }",
	"flags":   "flags Name: u8 { ... }",
	"struct":  "struct Name { ... }",
	"group":   "group Name = Parent(1) { ... }",
	"message": "message Name = Group(1) from client { ... }",
}

const protocolForm = "protocol name { transport tcp; port 4000; endian big; framing id }"

func parse(source *Source, ds *Diagnostics) *fileSyntax {
	before := len(*ds)
	p := newParser(source, ds)
	file := &fileSyntax{source: source}
	p.skipBlankLines()
	if p.peek().is("protocol") {
		p.line(";", func() { p.protocol(file) })
	} else if len(*ds) == before {
		ds.Add(p.peek().pos, "a schema starts by naming its protocol", "begin with: "+protocolForm)
	}
	for p.skipBlankLines(); p.peek().kind != tokenEnd && !ds.full(); p.skipBlankLines() {
		if p.peek().is("}") {
			ds.Add(p.take().pos, "this } closes nothing", "remove it")
			continue
		}
		if p.peek().is("reserved") {
			p.line(";", func() { file.reserved = append(file.reserved, p.reserved()) })
		} else {
			p.line(";", func() { p.declaration(file) })
		}
	}
	return file
}

func (p *parser) protocol(file *fileSyntax) {
	file.doc = p.doc()
	p.take()
	file.protocol = p.name("the protocol's name", protocolForm)
	file.header = p.peek().is("{")
	if !file.header {
		return
	}
	p.block(protocolForm, ";", func() {
		if p.peek().is("after") {
			file.transitions = append(file.transitions, p.transition())
		} else {
			p.setting(file)
		}
	})
}

func (p *parser) setting(file *fileSyntax) {
	s := settingSyntax{
		key: p.oneOf("a setting", "transport", "port", "endian", "framing",
			"initialisms", "states", "prelude", "after"),
	}
	defer func() { file.settings = append(file.settings, s) }()
	value := func() token {
		if kind := p.peek().kind; kind != tokenName && kind != tokenNumber {
			p.fail("a value", "the form is: "+protocolForm)
		}
		return p.take()
	}
	isList := s.key.is("initialisms") || s.key.is("states") || s.key.is("port")
	for more := true; more; more = isList && p.accept(",") {
		first := value()
		s.values = append(s.values, first)
		if s.key.is("port") {
			ports := rangeSyntax{low: &literalSyntax{first: first}}
			if p.accept("..") {
				ports.high = &literalSyntax{first: value()}
			}
			s.ports = append(s.ports, ports)
		}
	}
}

func (p *parser) transition() transitionSyntax {
	const form = "after Message: enter State for client if kind == 1"
	t := transitionSyntax{doc: p.doc()}
	p.take()
	t.message = p.name("a message's name", form)
	p.expect(":", form)
	t.action = p.oneOf("what happens then", "enter", "compress", unreadableWord)
	switch t.action.text {
	case "enter":
		t.target = p.name("a state's name", form)
	case "compress":
		const form = "after Message: compress zlib from threshold"
		p.oneOf("a compression method", "zlib")
		p.expect("from", form)
		t.target = p.name("a field's name", form)
	}
	if p.accept("for") {
		t.side = p.oneOf("a sender", "client", "server", "both")
	}
	if p.accept("if") {
		t.cond = p.condition()
	}
	return t
}

func (p *parser) declaration(file *fileSyntax) {
	d := &declSyntax{doc: p.doc(), broken: true}
	form, ok := declarationForms[p.peek().text]
	if !ok {
		if p.ahead(1).kind == tokenName { // uses of it are not further mistakes
			d.name = p.ahead(1)
			file.decls = append(file.decls, d)
		}
		p.failAmong("a declaration", append(sortedKeys(declarationForms), "reserved"))
	}
	d.keyword = p.take()
	d.name = p.name("a name", form)
	file.decls = append(file.decls, d)
	skipped := p.skipped

	switch d.keyword.text {
	case "const":
		p.expect("=", form)
		d.value = p.literal()
	case "feature":
		p.expect("=", form)
		p.expect("client", form)
		p.expect(">=", form)
		d.value = p.literal()
	case "session":
		p.expect(":", form)
		d.typ = p.typeName()
		p.expect("default", form)
		d.value = p.parenthesized(form)
	case "type":
		p.expect("=", form)
		d.typ = p.typeName()
		for p.typeAttribute(d.typ) {
			continue
		}
		if p.peek().is("chosen") {
			d.chosen = p.take()
		}
	case "enum", "flags":
		p.expect(":", form)
		d.typ = p.typeName()
		d.checked = p.accept("checked")
		p.block(form, ",", func() { p.member(d) })
	case "struct":
		p.params(d)
		d.body = p.body(form, nil)
	case "group":
		p.parents(d, form)
		d.body = p.body(form, nil)
	case "message":
		p.parents(d, form)
		d.varies = p.accept("varies")
		d.body = p.body(form, d)
	}
	d.broken, d.damaged = false, p.skipped > skipped
}

func (p *parser) reserved() reservedSyntax {
	const form = "reserved Group(4, 7..9) { pad 2 }"
	r := reservedSyntax{keyword: p.take(), group: p.name("a group's name", form)}
	p.expect("(", form)
	r.tags = p.ranges()
	p.expect(")", form)
	r.body = p.body(form, nil)
	return r
}

func (p *parser) member(d *declSyntax) {
	const form = "name = 1"
	member := memberSyntax{doc: p.doc()}
	if p.peek().is("flag") && p.ahead(1).kind == tokenName {
		member.flag = p.accept("flag")
	}
	member.name = p.name("a member's name", form)
	defer func() { d.members = append(d.members, member) }()
	p.expect("=", form)
	member.value = p.literal()
}

func (p *parser) params(d *declSyntax) {
	const form = "struct Name(wide: bool, kind: u8) { ... }"
	if p.accept("(") {
		p.list(")", form, func() {
			name := p.name("a parameter's name", form)
			p.expect(":", form)
			d.params = append(d.params, paramSyntax{name, p.typeName()})
		})
	}
}

func (p *parser) parents(d *declSyntax, form string) {
	if d.keyword.is("message") && !p.peek().is("=") {
		p.fail("the message's group and id", "the form is: "+form)
	}
	for more := p.accept("="); more; more = p.accept(",") {
		parent := parentSyntax{group: p.name("a group's name", form)}
		p.expect("(", form)
		parent.tag = p.literal()
		if p.accept("..") {
			parent.last = p.literal()
		}
		p.expect(")", form)
		d.parents = append(d.parents, parent)
	}
	if p.accept("from") {
		d.from = p.oneOf("a sender", "client", "server", "both")
	}
}

func (p *parser) example() exampleSyntax {
	const form = `example from server version 1.2.3 "21 05" { field = 5 }`
	e := exampleSyntax{name: p.doc(), keyword: p.take()}
	if p.accept("from") {
		e.from = p.oneOf("a sender", "client", "server")
	}
	if p.accept("version") {
		e.version = p.literal().first
	}
	if p.peek().kind != tokenString {
		p.fail("the example's bytes in quotes", "the form is: "+form)
	}
	for p.peek().kind == tokenString {
		e.hex = append(e.hex, p.take())
		if p.peek().kind == tokenNewline && p.ahead(1).kind == tokenString {
			p.take()
		}
	}
	p.block(form, ",", func() {
		path, pos := p.path(form)
		p.expect("=", form)
		e.values = append(e.values, expectationSyntax{path, pos, p.literal()})
	})
	return e
}

// path parses a field's path, such as players[3].name.
func (p *parser) path(form string) (string, Pos) {
	first := p.name("a field's name", form)
	path, last := []byte(first.text), first
	for {
		switch {
		case p.accept("."):
			last = p.name("a field's name", form)
			path = append(append(path, '.'), last.text...)
		case p.accept("["):
			index, err := strconv.Atoi(p.peek().text)
			if err != nil {
				p.fail("an index", "the form is: players[3].name")
			}
			p.take()
			last = p.expect("]", "players[3].name")
			path = append(strconv.AppendInt(append(path, '['), int64(index), 10), ']')
		default:
			return string(path), first.pos.through(last.pos)
		}
	}
}

func (p Pos) through(last Pos) Pos {
	p.Len = last.Offset + last.Len - p.Offset
	return p
}
