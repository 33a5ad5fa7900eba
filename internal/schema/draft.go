package schema

// A Draft is what an editor can know of a schema, which may have mistakes.
type Draft struct {
	// Sources are the files of the protocol.
	Sources []*Source
	// Symbols are the protocol lines and the declarations that could be parsed, in source order.
	Symbols []*Symbol
	// Protocol is nil if there are mistakes, which Err then lists.
	Protocol *Protocol
	Err      error
}

// A Symbol is a declared name. It comes from the syntax alone.
type Symbol struct {
	Decl
	// Kind is the keyword that declares it, or else "field", "parameter" or "member".
	Kind    string
	Members []*Symbol
	// Uses names its type, the groups that it belongs to and the structs that it includes.
	Uses []string
}

// LoadDraft is [Load] for a source that may not be saved yet. Read gives the files beside it.
func LoadDraft(source *Source, read func(path string) (*Source, error)) *Draft {
	files, ds := gather(source, read)
	d := new(Draft)
	for _, file := range files {
		d.Sources = append(d.Sources, file.source)
		if file.protocol.given() {
			d.Symbols = append(d.Symbols, newSymbol("protocol", file.protocol, file.doc, nil))
		}
		for _, decl := range file.decls {
			d.Symbols = append(d.Symbols, outline(decl))
		}
	}
	d.Protocol, d.Err = check(files, ds)
	return d
}

func newSymbol(kind string, name token, doc string, typ *typeSyntax) *Symbol {
	s := &Symbol{Decl: Decl{Name: name.text, Doc: doc, Pos: name.pos}, Kind: kind}
	for ; typ != nil; typ = typ.elem {
		s.Uses = []string{typ.first.text}
	}
	return s
}

func outline(d *declSyntax) *Symbol {
	s := newSymbol(d.keyword.text, d.name, d.doc, d.typ)
	for _, parent := range d.parents {
		s.Uses = append(s.Uses, parent.group.text)
	}
	for _, param := range d.params {
		s.Members = append(s.Members, newSymbol("parameter", param.name, "", param.typ))
	}
	for _, member := range d.members {
		s.Members = append(s.Members, newSymbol("member", member.name, member.doc, nil))
	}
	s.addFields(d.body)
	return s
}

func (s *Symbol) addFields(body []stmtSyntax) {
	for _, stmt := range body {
		switch stmt := stmt.(type) {
		case *fieldSyntax:
			s.Members = append(s.Members, newSymbol("field", stmt.first, stmt.doc, stmt.typ))
		case *includeSyntax:
			s.Uses = append(s.Uses, stmt.name.text)
		case *ifSyntax:
			s.addFields(stmt.then)
			s.addFields(stmt.otherwise)
		case *switchSyntax:
			for _, c := range stmt.cases {
				s.addFields(c.body)
			}
		default:
		}
	}
}
