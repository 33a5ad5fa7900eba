package schema

import "slices"

// maxWeight limits the statements of a layout, counting those of the structs in
// it at each use, so that a few lines cannot stand for billions.
const maxWeight = 20_000

func (c *checker) structure(s *symbol) Declared {
	st, sc := &Struct{Decl: s.decl()}, newScope(nil)
	for _, syntax := range s.syntax.params {
		param := &Ref{Name: syntax.name.text, Param: true, Type: c.typeOf(syntax.typ, typeUse{scope: newScope(nil)})}
		if _, isBool := param.Type.(*Bool); param.Type != nil && !isBool && IntOf(param.Type) == nil {
			c.report(syntax.typ.first.pos, "use bool, an integer or an enum", "a parameter cannot be %s", param.Type)
			param.Type = nil
		}
		c.bind(syntax.name, &local{ref: param, broken: param.Type == nil}, sc)
		st.Params = append(st.Params, param)
	}
	before := c.broken
	st.Body = c.layout(s.syntax, sc)
	st.weight, st.aligns = sc.layout.weight, sc.layout.aligns
	if c.broken > before || slices.ContainsFunc(st.Params, func(p *Ref) bool { return p.Type == nil }) {
		return nil
	}
	return st
}

// layout checks the whole body of a struct, a group or a message.
func (c *checker) layout(d *declSyntax, sc *scope) Block {
	block := c.block(d.body, sc)
	if d.damaged {
		c.broken++
	}
	if sc.layout.weight > maxWeight {
		c.report(d.name.pos, "use lists for what repeats",
			"%s has more than %d fields, counting those of the structs in it", d.name.text, maxWeight)
		return nil
	}
	for _, m := range sc.layout.measures {
		switch name := m.target; {
		case m.Target != nil || c.exhausted():
		case sc.layout.fields[name.text] != nil:
			c.report(name.pos, "put "+m.Name+" before it, and in the same branch",
				"%s does not come after %s", name.text, m.Name)
		case sc.declaration(name.text) != nil && sc.declaration(name.text).broken:
		default:
			c.report(name.pos, Suggest(name.text, append(sortedKeys(sc.layout.fields), "rest"), "name a later field of "+d.name.text), "unknown field %s", name.text)
		}
	}
	return block
}

// A blockBuilder gathers statements, and refuses any that could never be read.
type blockBuilder struct {
	block Block
	open  token // the statement that runs to the end of the frame
}

func (c *checker) block(body []stmtSyntax, sc *scope) Block {
	var b blockBuilder
	c.statements(body, sc, &b)
	return b.block
}

func (c *checker) statements(body []stmtSyntax, sc *scope, b *blockBuilder) {
	for _, syntax := range body {
		c.weigh(sc, 1)
		if sc.layout.weight > maxWeight || c.exhausted() {
			c.broken++
			return
		}
		if include, ok := syntax.(*includeSyntax); ok {
			c.include(include, sc, b)
			continue
		}
		stmt := c.statement(syntax, sc)
		if stmt == nil {
			c.broken++
			continue
		}
		if b.open.given() && takesBits(stmt) {
			c.report(syntax.start().pos, "move this up, or measure that one, as in size: u16 = size(...)",
				"nothing can follow %q on line %d, which runs to the end of the frame", b.open.text, b.open.line)
			b.open = token{}
		}
		b.block = append(b.block, stmt)
		if opens(stmt) {
			b.open = syntax.start()
		}
	}
	if b.open.given() && sc.layout.header != nil {
		c.report(b.open.pos, "move it into the messages", "a header cannot run to the end of the frame")
	}
}

func (c *checker) weigh(sc *scope, statements int) {
	sc.layout.weight += statements
	c.effort += statements
}

func takesBits(stmt Stmt) bool {
	switch s := stmt.(type) {
	case *Remember:
		return false
	case *Field:
		return s.Recall == nil
	default:
		return true
	}
}

func (c *checker) include(s *includeSyntax, sc *scope, b *blockBuilder) {
	sym := c.lookup(c.types, s.name, "struct", "struct")
	switch {
	case sym == nil:
	case len(sym.syntax.params) > 0:
		c.report(s.name.pos, "make it a field, as in name: "+s.name.text+"(...)",
			"%s has parameters, so it cannot be included", s.name.text)
	case c.enter(sym, s.name.pos):
		sym.included = true
		c.statements(sym.syntax.body, sc, b)
		c.leave(sym)
	}
}

// statement returns nil after a mistake.
func (c *checker) statement(syntax stmtSyntax, sc *scope) Stmt {
	switch s := syntax.(type) {
	case *fieldSyntax:
		return c.fieldLike(s, sc)
	case *padSyntax:
		n, _ := c.count(s.size, 1, maxFixedCount)
		if !s.bits {
			n *= 8
		}
		return &Pad{Bits: n, UpTo: s.upTo}
	case *alignSyntax:
		sc.layout.aligns = true
		return &Align{}
	case *rememberSyntax:
		lookup, value := c.tableEntry(s.lookupSyntax, sc), c.numberRef(s.value, sc)
		if lookup != nil && value != nil && c.assignable(value, lookup.Table.Type, s.value.pos) {
			return &Remember{*lookup, value}
		}
	case *ifSyntax:
		if s.remaining.given() {
			return c.ifRemaining(s, sc)
		}
		cond, then, otherwise := c.condition(s.cond, sc), newScope(sc), newScope(sc)
		stmt := &If{Cond: cond, Then: c.block(s.then, then), Else: c.block(s.otherwise, otherwise)}
		sc.absorb([]*scope{then, otherwise}, true)
		if cond != nil {
			return stmt
		}
	case *switchSyntax:
		return c.switchStatement(s, sc)
	}
	return nil
}

func (c *checker) tableEntry(s lookupSyntax, sc *scope) *Lookup {
	table, _ := c.use(c.lookup(c.values, s.table, "session table", "session"), s.table.pos).(*Table)
	key := c.numberRef(s.key, sc)
	if table == nil || key == nil {
		return nil
	}
	if IntOf(key.Type).Bits > 16 {
		c.report(s.key.pos, "use a key of up to 16 bits, which bounds what a peer can make us remember",
			"%s is too wide for a key", key.Name)
	}
	return &Lookup{table, key}
}

func (c *checker) ifRemaining(s *ifSyntax, sc *scope) Stmt {
	before, inner := c.broken, newScope(sc)
	stmt := &IfRemaining{Bits: 8, Then: c.block(s.then, inner)}
	sc.absorb([]*scope{inner}, false)
	if s.bits != nil {
		stmt.Bits, _ = c.count(s.bits, 1, maxFixedCount)
	}
	for _, each := range stmt.Then {
		if f, ok := each.(*Field); ok && stmt.First == nil {
			stmt.First = f
		}
	}
	switch {
	case c.broken > before:
		return nil
	case stmt.First == nil:
		c.report(s.first.pos, "for padding that may be missing write pad ..N", "this block needs a field of its own")
		return nil
	case (meter{}).block(stmt.Then, Length{}).Bits < int64(stmt.Bits):
		c.report(s.remaining.pos, "ask for no more bits than the block always has, as in remaining(1)",
			"this block may have fewer than %d bits, and would then not be read back", stmt.Bits)
	}
	return stmt
}

func (c *checker) switchStatement(s *switchSyntax, sc *scope) Stmt {
	stmt := &Switch{On: c.numberRef(s.on, sc)}
	var branches []*scope
	var taken Ranges
	for i, syntax := range s.cases {
		branches = append(branches, newScope(sc))
		arm := &Case{Body: c.block(syntax.body, branches[i])}
		stmt.Cases = append(stmt.Cases, arm)
		if syntax.keyword.is("else") && i < len(s.cases)-1 {
			c.report(syntax.keyword.pos, "move it to the end", "else must be the last case")
		}
		if stmt.On == nil || len(taken) > maxRanges {
			continue
		}
		arm.Values = c.ranges(syntax.values, stmt.On.Type)
		if slices.ContainsFunc(arm.Values, func(r Range) bool { return taken.overlap(IntOf(stmt.On.Type), r) }) {
			c.report(syntax.values[0].low.first.pos, "give each value to one case",
				"an earlier case has this value too")
		}
		taken = append(taken, arm.Values...)
		if len(taken) > maxRanges {
			c.report(s.first.pos, "join neighbours, as in 1..9", "this switch has more than %d values", maxRanges)
		}
	}
	sc.absorb(branches, true)
	if len(s.cases) == 0 {
		c.report(s.first.pos, "add one, as in case 1 { ... }", "this switch has no cases")
	}
	if stmt.On == nil {
		return nil
	}
	return stmt
}

func (c *checker) bind(name token, l *local, sc *scope) {
	if old := sc.declaration(name.text); old != nil {
		c.report(name.pos, "rename one of them; only branches that exclude each other can share a name",
			"%s is already declared at %s", name.text, old.pos)
		return
	}
	l.pos = name.pos
	sc.locals[name.text] = l
}
