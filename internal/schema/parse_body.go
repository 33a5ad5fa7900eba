package schema

import "slices"

const fieldForm = "name: u16"

// body parses a block of statements. Only a message's own may have examples.
func (p *parser) body(form string, message *declSyntax) []stmtSyntax {
	var body []stmtSyntax
	p.block(form, ";", func() {
		// Keywords are not reserved: any word before a colon names a field.
		switch first := p.peek(); {
		case p.ahead(1).is(":") || first.is("tag"):
			field := &fieldSyntax{doc: p.doc(), tag: !p.ahead(1).is(":") && p.accept("tag")}
			field.first = p.name("a field's name", fieldForm)
			body = append(body, field) // kept even if broken, so that its name is known
			p.field(field)
		case first.is("example") && message != nil:
			message.examples = append(message.examples, p.example())
		default:
			body = append(body, p.statement())
		}
	})
	return body
}

func (p *parser) statement() stmtSyntax {
	start := stmtStart{p.peek()}
	switch {
	case p.accept("pad"):
		pad := &padSyntax{stmtStart: start, upTo: p.accept("..")}
		pad.size = p.literal()
		pad.bits = !pad.upTo && p.accept("bits")
		return pad
	case p.accept("align"):
		return &alignSyntax{start}
	case p.accept("include"):
		return &includeSyntax{start, p.name("a struct's name", "include Name")}
	case p.accept("remember"):
		const form = "remember table[key] = field"
		lookup := p.lookup(form)
		p.expect("=", form)
		return &rememberSyntax{start, lookup, p.name("a field's name", form)}
	case p.accept("if"):
		return p.ifStatement(start)
	case p.accept("switch"):
		return p.switchStatement(start)
	case start.first.is("example"):
		p.fail("a field", "an example belongs directly inside a message")
	case start.first.is("else"):
		p.fail("a field", "put else on the line of the } before it")
	}
	p.fail("a field", Suggest(start.first.text,
		[]string{"pad", "align", "include", "remember", "if", "switch", "tag", "example"}, "the form is: "+fieldForm))
	return nil
}

func (p *parser) ifStatement(start stmtStart) stmtSyntax {
	const form = "if kind == 1 { ... } else { ... }"
	s := &ifSyntax{stmtStart: start}
	if p.peek().is("remaining") && (p.ahead(1).is("{") || p.ahead(1).is("(")) {
		s.remaining = p.take()
		if p.peek().is("(") {
			s.bits = p.parenthesized("if remaining(32) { ... }")
		}
		s.then = p.body(form, nil)
		return s
	}
	s.cond = p.condition()
	s.then = p.body(form, nil)
	if !p.accept("else") {
		return s
	}
	if next := (stmtStart{p.peek()}); p.accept("if") {
		defer p.descend(&p.blockDepth)()
		s.otherwise = []stmtSyntax{p.ifStatement(next)}
	} else {
		s.otherwise = p.body(form, nil)
	}
	return s
}

func (p *parser) switchStatement(start stmtStart) stmtSyntax {
	const form = "switch kind { case 1, 2 { ... }; else { ... } }"
	s := &switchSyntax{stmtStart: start, on: p.name("a field's name", form)}
	p.block(form, ";", func() {
		c := caseSyntax{keyword: p.oneOf("a case", "case", "else")}
		if c.keyword.is("case") {
			c.values = p.ranges()
		}
		c.body = p.body(form, nil)
		s.cases = append(s.cases, c)
	})
	return s
}

func (p *parser) lookup(form string) lookupSyntax {
	table := p.name("a session table's name", form)
	p.expect("[", form)
	key := p.name("a field's name", form)
	p.expect("]", form)
	return lookupSyntax{table, key}
}

func (p *parser) field(f *fieldSyntax) {
	p.expect(":", fieldForm)
	typ := p.typeName()
	if p.accept("=") {
		p.derivation(f)
	}
	for !p.atLineEnd() {
		if !p.typeAttribute(typ) {
			p.fieldAttribute(f)
		}
	}
	f.typ = typ
}

func (p *parser) fieldAttribute(f *fieldSyntax) {
	switch word := p.peek(); {
	case p.accept("default"):
		f.defaultValue = p.parenthesized("default(0)")
	case p.accept("preset"):
		f.preset = p.parenthesized("preset(1)")
	case p.accept("opaque"):
		f.opaque = word
	case p.accept("omissible"):
		f.omissible = word
	case p.accept("secret"):
		f.secret, f.secretIf = word, p.optionalCondition("secret(kind == password)")
	case p.accept("public"):
		f.public, f.publicIf = word, p.optionalCondition("public(kind == version)")
	case p.accept("varies"):
		f.varies, f.variesIf = word, p.optionalCondition("varies(kind == time)")
	case p.accept("chosen"):
		f.chosen = word
		if p.accept("(") {
			f.chosenAs = p.name("a name for the fields that share its values", "chosen(session_key)")
			p.expect(")", "chosen(session_key)")
		}
	case p.accept("compressed"):
		const form = "compressed(zlib, 65536), with the most bytes that it may inflate to"
		p.expect("(", form)
		p.oneOf("a compression method", "zlib")
		p.expect(",", form)
		f.compressLimit = p.literal()
		p.expect(")", form)
	case word.is("["):
		p.fail("the end of the line", "the extent goes before the type, as in [16]utf8")
	case word.is(","):
		p.fail("the end of the line", "fields are separated by line ends, or by ;")
	default:
		p.failAmong("an attribute", []string{
			"in", "max", "terminated", "as", "default", "preset",
			"secret", "public", "chosen", "varies", "opaque", "omissible", "compressed",
		})
	}
}

// optionalCondition parses the condition in parentheses that may follow an attribute.
func (p *parser) optionalCondition(form string) *exprSyntax {
	if !p.accept("(") {
		return nil
	}
	condition := p.condition()
	p.expect(")", form)
	return condition
}

// derivation parses what follows the "=" of a field that the encoder fills in.
func (p *parser) derivation(f *fieldSyntax) {
	if p.peek().is("recall") && p.ahead(1).kind == tokenName {
		p.take()
		lookup := p.lookup("name: i32 = recall table[key]")
		f.recall = &lookup
		return
	}
	if p.peek().is("crc32") && p.ahead(1).is("(") || p.peek().is("trailing") && p.ahead(1).is("crc32") {
		f.checksum = &checksumSyntax{trailing: p.accept("trailing")}
		for _, word := range []string{"crc32", "(", "rest", ")"} {
			p.expect(word, "sum: u32 = crc32(rest), or for one at the end of the frame: sum: u32 = trailing crc32(rest)")
		}
		return
	}
	if !p.peek().is("untrusted") && !p.ahead(1).is("(") {
		f.constant = p.literal()
		return
	}
	const form = "length: u16 = size(name) * 1 + 0"
	m := &measureSyntax{untrusted: p.accept("untrusted")}
	m.kind = p.oneOf("what the field measures", measureWords[:]...)
	p.expect("(", form)
	m.target = p.name("a later field's name, or rest", form)
	p.expect(")", form)
	if p.accept("*") {
		m.scale = p.literal()
	}
	m.subtract = p.accept("-")
	if m.subtract || p.accept("+") {
		m.offset = p.literal()
	}
	f.measure = m
}

func (p *parser) typeName() *typeSyntax {
	defer p.descend(&p.termDepth)()
	const form = "u16, Name, [8]Name, [u16]utf8 or optional Name"
	t := &typeSyntax{first: p.peek()}
	switch {
	case p.accept("optional"):
		t.elem = p.typeName()
	case p.accept("["):
		t.extent = p.extent()
		t.elem = p.typeName()
	default:
		p.name("a type", form)
		if p.accept("(") {
			p.list(")", "Name(parameter: value)", func() {
				name := p.name("a parameter's name", "Name(parameter: value)")
				p.expect(":", "Name(parameter: value)")
				t.args = append(t.args, argSyntax{name: name, expr: p.condition()})
			})
		}
	}
	return t
}

func (p *parser) extent() *extentSyntax {
	const form = "[8], [u16], [length_field], [until 0] or [..]"
	e := &extentSyntax{first: p.peek()}
	if e.first.kind != tokenName && e.first.kind != tokenNumber && !e.first.is("..") {
		p.fail("an extent", "write one of "+form)
	}
	p.take()
	if e.first.is("until") {
		if p.peek().kind == tokenName && !p.ahead(1).is("]") {
			e.unit = p.take()
		}
		e.sentinel = p.literal()
	}
	p.expect("]", form)
	return e
}

func (p *parser) typeAttribute(t *typeSyntax) bool {
	switch word := p.peek(); {
	case p.accept("terminated"):
		t.terminated = word
	case p.accept("as"):
		t.display = p.oneOf("a way to show a number", displayWords[AsHex:]...)
	case p.accept("max"):
		t.max = p.parenthesized("max(1024)")
	case p.accept("in"):
		t.valid = p.ranges()
	default:
		return false
	}
	return true
}

func (p *parser) condition() *exprSyntax {
	return p.chain("or", func() *exprSyntax { return p.chain("and", p.test) })
}

// chain nests to the right, so that its length counts towards maxDepth.
func (p *parser) chain(op string, operand func() *exprSyntax) *exprSyntax {
	left := operand()
	if !p.peek().is(op) {
		return left
	}
	defer p.descend(&p.termDepth)()
	return &exprSyntax{left: left, op: p.take(), right: p.chain(op, operand)}
}

func (p *parser) test() *exprSyntax {
	defer p.descend(&p.termDepth)()
	if p.peek().is("not") {
		return &exprSyntax{op: p.take(), left: p.test()}
	}
	if p.accept("(") {
		inner := p.condition()
		p.expect(")", "(a or b) and c")
		return inner
	}
	if p.peek().is("{") {
		p.fail("a condition", "the form is: kind == 1, flags has wide, or a feature's name")
	}
	e := &exprSyntax{operand: p.literal()}
	switch next := p.peek(); {
	case next.is("in"):
		e.op, e.values = p.take(), p.ranges()
	case slices.ContainsFunc([]string{"==", "!=", "<", "<=", ">", ">=", "has"}, next.is):
		e.op, e.values = p.take(), []rangeSyntax{{low: p.literal()}}
	case next.is("="):
		p.fail("a comparison", "did you mean ==?")
	}
	return e
}

func (p *parser) ranges() []rangeSyntax {
	var ranges []rangeSyntax
	for {
		r := rangeSyntax{low: p.literal()}
		if p.accept("..") {
			r.high = p.literal()
		}
		ranges = append(ranges, r)
		if p.ahead(2).is(":") || !p.accept(",") { // a colon starts the next argument
			return ranges
		}
	}
}

func (p *parser) parenthesized(form string) *literalSyntax {
	p.expect("(", form)
	value := p.literal()
	p.expect(")", form)
	return value
}

func (p *parser) literal() *literalSyntax {
	defer p.descend(&p.termDepth)()
	l := &literalSyntax{first: p.peek()}
	switch {
	case l.first.is("-") && p.ahead(1).kind == tokenNumber:
		p.take()
		digits := p.take()
		l.first = token{tokenNumber, "-" + digits.text, l.first.pos.through(digits.pos), digits.line}
	case p.accept("{"):
		const form = "{x: 1, y: 2}"
		p.list("}", form, func() {
			name := p.name("a field's name", form)
			p.expect(":", form)
			l.fields = append(l.fields, argSyntax{name: name, value: p.literal()})
		})
	case l.first.kind == tokenName:
		for p.take(); p.accept("|"); {
			l.more = append(l.more, p.name("a flag's name", "one|other"))
		}
	case l.first.kind == tokenNumber || l.first.kind == tokenString:
		p.take()
	default:
		p.fail("a value", "write a number, a name or a string")
	}
	return l
}
