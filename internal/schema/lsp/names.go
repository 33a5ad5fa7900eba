package lsp

import (
	"slices"
	"strings"

	"github.com/tliron/glsp"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/retrowire/retrowire/internal/schema"
)

var typeKinds = []string{"type", "enum", "flags", "struct", "group", "extern"}

// declared returns the declarations that have one of these keywords.
func (c *cursor) declared(kinds ...string) []*schema.Symbol {
	isOther := func(s *schema.Symbol) bool { return !slices.Contains(kinds, s.Kind) }
	return slices.DeleteFunc(slices.Clone(c.Symbols), isOther)
}

func named(symbols []*schema.Symbol, name string) *schema.Symbol {
	if i := slices.IndexFunc(symbols, func(s *schema.Symbol) bool { return s.Name == name }); i >= 0 {
		return symbols[i]
	}
	return nil
}

// members returns those of a symbol and of all that it uses: for a message also the fields of its
// headers, and for a field those of its type.
func (c *cursor) members(of *schema.Symbol) (members []*schema.Symbol) {
	if of == nil {
		return nil
	}
	unseen := map[string]*schema.Symbol{}
	for _, symbol := range c.declared(typeKinds...) {
		unseen[symbol.Name] = symbol
	}
	for queue := []*schema.Symbol{of}; len(queue) > 0; queue = queue[1:] {
		members = append(members, queue[0].Members...)
		for _, name := range queue[0].Uses {
			if used := unseen[name]; used != nil {
				queue = append(queue, used)
				delete(unseen, name)
			}
		}
	}
	return members
}

// fields returns what the layout around the cursor may name. In the protocol's header, that is the
// message of an "after".
func (c *cursor) fields() []*schema.Symbol {
	if said := wordsOf(c.statement); len(said) > 1 && said[0] == "after" {
		return c.members(named(c.declared("message"), said[1]))
	}
	return c.members(c.within)
}

// maxSubjectWords is how far back a subject is sought. No statement that people write has more.
const maxSubjectWords = 64

// subjectMembers returns the members of the field or type that the statement has last named, as in
// "side == " or "place.". For a case, that is the field of its switch.
func (c *cursor) subjectMembers() []*schema.Symbol {
	said := wordsOf(c.statement)
	if c.block() == "switch" {
		said = wordsOf(c.blocks[len(c.blocks)-1])
	}
	fields, types := c.fields(), c.declared("struct", "enum", "flags")
	var members []*schema.Symbol
	for _, word := range said[max(len(said)-maxSubjectWords, 0):] {
		if subject := named(slices.Concat(fields, members, types), word); subject != nil && subject.Kind != "member" {
			members = c.members(subject)
		}
	}
	return members
}

// resolve returns what the word at the cursor names, or nil.
func (c *cursor) resolve() *schema.Symbol {
	name := c.text()
	if c.within != nil {
		for _, symbol := range append([]*schema.Symbol{c.within}, c.within.Members...) {
			if symbol.Pos == c.word {
				return symbol
			}
		}
	}
	if c.atType() {
		return named(c.declared(typeKinds...), name)
	}
	if strings.HasSuffix(c.statement, ".") && !strings.HasSuffix(c.statement, "..") {
		return named(c.subjectMembers(), name)
	}
	if afterComparison.MatchString(c.statement) {
		return named(slices.Concat(c.values(), c.fields(), c.Symbols), name)
	}
	values := c.declared("const", "feature", "session")
	return named(slices.Concat(c.fields(), values, c.subjectMembers(), c.Symbols), name)
}

// values returns the names that the statement's subject may be compared with.
func (c *cursor) values() []*schema.Symbol {
	members := slices.DeleteFunc(c.subjectMembers(), func(s *schema.Symbol) bool { return s.Kind != "member" })
	return append(members, c.declared("const")...)
}

func (s *Server) definition(_ *glsp.Context, params *protocol.DefinitionParams) (any, error) {
	c := s.cursorAt(params.TextDocumentPositionParams)
	if c == nil {
		return nil, nil
	}
	symbol := c.resolve()
	if symbol == nil {
		return nil, nil
	}
	return protocol.Location{URI: s.uriOf(symbol.Pos.Source), Range: newRuler().rangeOf(symbol.Pos)}, nil
}

// symbols lists a document's declarations, for an editor's outline.
func (s *Server) symbols(_ *glsp.Context, params *protocol.DocumentSymbolParams) (any, error) {
	d := s.documents[pathOf(params.TextDocument.URI)]
	if d == nil {
		return nil, nil
	}
	list, ruler := []protocol.SymbolInformation{}, newRuler()
	for _, symbol := range d.draft.Symbols {
		if kind, known := kinds[symbol.Kind]; known && symbol.Pos.Source == d.source {
			list = append(list, protocol.SymbolInformation{
				Name: symbol.Name, Kind: kind.symbol,
				Location: protocol.Location{URI: d.uri, Range: ruler.rangeOf(symbol.Pos)},
			})
		}
	}
	return list, nil
}

// kinds choose the icon that an editor gives a symbol.
var kinds = map[string]struct {
	symbol     protocol.SymbolKind
	completion protocol.CompletionItemKind
}{
	"protocol":  {protocol.SymbolKindModule, protocol.CompletionItemKindModule},
	"const":     {protocol.SymbolKindConstant, protocol.CompletionItemKindConstant},
	"feature":   {protocol.SymbolKindConstant, protocol.CompletionItemKindConstant},
	"session":   {protocol.SymbolKindVariable, protocol.CompletionItemKindVariable},
	"type":      {protocol.SymbolKindClass, protocol.CompletionItemKindClass},
	"extern":    {protocol.SymbolKindClass, protocol.CompletionItemKindClass},
	"enum":      {protocol.SymbolKindEnum, protocol.CompletionItemKindEnum},
	"flags":     {protocol.SymbolKindEnum, protocol.CompletionItemKindEnum},
	"struct":    {protocol.SymbolKindStruct, protocol.CompletionItemKindStruct},
	"group":     {protocol.SymbolKindInterface, protocol.CompletionItemKindInterface},
	"message":   {protocol.SymbolKindEvent, protocol.CompletionItemKindEvent},
	"field":     {protocol.SymbolKindField, protocol.CompletionItemKindField},
	"parameter": {protocol.SymbolKindVariable, protocol.CompletionItemKindVariable},
	"member":    {protocol.SymbolKindEnumMember, protocol.CompletionItemKindEnumMember},
}
