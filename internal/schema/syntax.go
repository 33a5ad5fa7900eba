package schema

// The syntax tree says what was written; the checker decides what it means.
// A part that was left out, or could not be parsed, is nil or a zero token.

type fileSyntax struct {
	source      *Source
	doc         string
	protocol    token
	header      bool // the protocol line has a block of settings
	settings    []settingSyntax
	transitions []transitionSyntax
	decls       []*declSyntax
	reserved    []reservedSyntax
}

type reservedSyntax struct {
	keyword, group token
	tags           []rangeSyntax
	body           []stmtSyntax
}

type settingSyntax struct {
	key    token
	values []token
	ports  []rangeSyntax
}

// A transitionSyntax is "after message: action target for side if cond".
type transitionSyntax struct {
	doc                           string
	message, action, target, side token
	cond                          *exprSyntax
}

type declSyntax struct {
	keyword, name token
	doc           string
	broken        bool // its first line has a syntax error
	damaged       bool // a line of its block has one

	value    *literalSyntax // const, feature, session
	typ      *typeSyntax    // type, enum, flags, session
	checked  bool           // enum, flags
	members  []memberSyntax // enum, flags
	params   []paramSyntax  // struct
	parents  []parentSyntax // group, message
	from     token          // group, message
	body     []stmtSyntax   // struct, group, message
	examples []exampleSyntax

	chosen token // type
	varies bool  // message
}

type memberSyntax struct {
	name  token
	doc   string
	flag  bool
	value *literalSyntax
}

type paramSyntax struct {
	name token
	typ  *typeSyntax
}

type parentSyntax struct {
	group     token
	tag, last *literalSyntax // last is nil unless it is a range
}

type exampleSyntax struct {
	keyword, from, version token
	name                   string
	hex                    []token
	values                 []expectationSyntax
}

type expectationSyntax struct {
	path  string
	pos   Pos
	value *literalSyntax
}

// A literalSyntax is a number, a string, names joined by "|", or {name: value}.
type literalSyntax struct {
	first  token // a number includes its sign
	more   []token
	fields []argSyntax
}

type argSyntax struct {
	name  token
	value *literalSyntax // in a struct's literal
	expr  *exprSyntax    // for a struct's parameter
}

type rangeSyntax struct{ low, high *literalSyntax }

// A typeSyntax is name, name(args), optional elem or [extent]elem.
type typeSyntax struct {
	first  token
	args   []argSyntax
	extent *extentSyntax
	elem   *typeSyntax

	terminated, display token
	max                 *literalSyntax
	valid               []rangeSyntax
}

// An extentSyntax is a number, a name, "..", or until [unit] sentinel.
type extentSyntax struct {
	first, unit token
	sentinel    *literalSyntax
}

// An exprSyntax is a condition or an operand. Op is "and", "or", "not", "in",
// "has", a comparison, or nothing for an operand alone.
type exprSyntax struct {
	op          token
	left, right *exprSyntax
	operand     *literalSyntax
	values      []rangeSyntax
}

type stmtSyntax interface{ start() token }

type stmtStart struct{ first token }

func (s stmtStart) start() token { return s.first }

type fieldSyntax struct {
	stmtStart // the name
	doc       string
	tag       bool
	typ       *typeSyntax

	defaultValue, preset, compressLimit *literalSyntax
	secret, public, opaque, omissible   token
	secretIf, publicIf                  *exprSyntax

	chosen, chosenAs, varies token
	variesIf                 *exprSyntax

	// After "=", one of:
	constant *literalSyntax
	measure  *measureSyntax
	recall   *lookupSyntax
	checksum *checksumSyntax
}

type checksumSyntax struct{ trailing bool }

type measureSyntax struct {
	untrusted     bool
	kind, target  token
	scale, offset *literalSyntax
	subtract      bool
}

type lookupSyntax struct{ table, key token }

type rememberSyntax struct {
	stmtStart
	lookupSyntax
	value token
}

type padSyntax struct {
	stmtStart
	size       *literalSyntax
	upTo, bits bool
}

type alignSyntax struct{ stmtStart }

type includeSyntax struct {
	stmtStart
	name token
}

type ifSyntax struct {
	stmtStart
	cond            *exprSyntax
	remaining       token
	bits            *literalSyntax // in remaining(bits)
	then, otherwise []stmtSyntax
}

type switchSyntax struct {
	stmtStart
	on    token
	cases []caseSyntax
}

type caseSyntax struct {
	keyword token // "case" or "else"
	values  []rangeSyntax
	body    []stmtSyntax
}
