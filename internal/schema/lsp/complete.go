package lsp

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tliron/glsp"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/words"
)

type items = []protocol.CompletionItem

// complete offers all that may stand at the cursor. The editor narrows it by what is typed.
func (s *Server) complete(_ *glsp.Context, params *protocol.CompletionParams) (any, error) {
	offered, seen := items{}, map[string]bool{}
	if c := s.cursorAt(params.TextDocumentPositionParams); c != nil {
		for _, item := range c.suggestions() {
			if !seen[item.Label] {
				offered, seen[item.Label] = append(offered, item), true
			}
		}
	}
	return offered, nil
}

var (
	beforeChoice = regexp.MustCompile(`(\w+)(\s+|\()$`)
	beforeParent = regexp.MustCompile(
		`^((message|group)\s[^:]*[=,]|reserved\s|prelude\s|states\s(.*,)?|after\s.*\benter\s)\s*$`)
	beforeSender    = regexp.MustCompile(`^(message\s.*\)|group\s+\w+|group\s.*\))(\s+from\s+\w+)?\s+$`)
	beforeTag       = regexp.MustCompile(`^(message|group)\s[^(]*\($`)
	beforeExtent    = regexp.MustCompile(`(:|^type\s).*\[(until\s+)?$`)
	afterEnumType   = regexp.MustCompile(`^enum\s.*:\s*\w+\s+$`)
	afterComparison = regexp.MustCompile(
		`(^case\s|[=!<>]=|[<>|]|\b(has|in)\s|\b(default|preset)\(|^[\w.\[\]]+\s*=|,\s*[\w.\[\]]+\s*=)[\w\s,.|]*$`)
	afterValue  = regexp.MustCompile(`\w\s+$`)
	inCondition = regexp.MustCompile(`(^|\s)(if|switch)\s|[\[(][^\])]*$`)
	afterEquals = regexp.MustCompile(`:.*=\s*(\w+\s+)?$`)
	afterType   = regexp.MustCompile(`(:|^type\s.*=).*\S\s+$`)
)

func (c *cursor) suggestions() items {
	statement, said := c.statement, wordsOf(c.statement)
	last := ""
	if match := beforeChoice.FindStringSubmatch(statement); match != nil {
		last = match[1]
	}
	wantsValue := last == "case" || last == "has" || last == "in" || !afterValue.MatchString(statement)
	inAfter := c.block() == "protocol" && len(said) > 0 && said[0] == "after"
	switch {
	case statement == "":
		return c.lineStarts()
	case inAfter && len(said) == 1:
		return symbolItems(c.declared("message"))
	case inAfter && len(said) == 2:
		return wordItems(words.Actions)
	case inAfter && last == "from":
		return symbolItems(c.fields())
	case words.Choices[last] != nil:
		return plainItems(words.Choices[last]...)
	case beforeParent.MatchString(statement):
		return symbolItems(c.declared("group"))
	case beforeSender.MatchString(statement):
		return keywordItems("from", "varies")
	case beforeTag.MatchString(statement):
		return append(symbolItems(c.values()), keywordItems("else")...)
	case afterEnumType.MatchString(statement):
		return keywordItems("checked")
	case len(said) == 2 && said[0] == "pad":
		return keywordItems("bits")
	case last == "include":
		return symbolItems(c.declared("struct"))
	case last == "remember" || last == "recall":
		return symbolItems(c.declared("session"))
	case c.atType():
		return slices.Concat(wordItems(words.Types), keywordItems("optional"), symbolItems(c.declared(typeKinds...)))
	case strings.HasSuffix(statement, ".") && !strings.HasSuffix(statement, ".."):
		return symbolItems(c.subjectMembers())
	case c.block() == "example" && strings.HasSuffix(strings.TrimSpace(statement), ","):
		return symbolItems(c.fields())
	case afterComparison.MatchString(statement) && wantsValue:
		if c.block() == "example" {
			return append(symbolItems(c.values()), plainItems("true", "false")...)
		}
		return symbolItems(c.values())
	case last == "size" || last == "crc32":
		return append(plainItems("rest"), symbolItems(c.fields())...)
	case beforeExtent.MatchString(statement):
		return slices.Concat(
			symbolItems(c.fields()), symbolItems(c.declared("const")),
			plainItems("u8", "u16", "u32", "leb32"), keywordItems("until"))
	case inCondition.MatchString(statement):
		return slices.Concat(
			symbolItems(c.fields()), symbolItems(c.declared("const", "feature")),
			wordItems(words.Operators), keywordItems("in"))
	case inAfter:
		return keywordItems("for", "if", "from")
	case afterEquals.MatchString(statement):
		return slices.Concat(wordItems(words.Derivations), keywordItems("tag"), symbolItems(c.declared("const")))
	case afterType.MatchString(statement):
		return wordItems(words.Attributes)
	}
	return nil
}

func (c *cursor) lineStarts() items {
	switch c.block() {
	case "":
		return wordItems(words.Declarations)
	case "protocol":
		return wordItems(words.Settings)
	case "enum":
		return keywordItems("flag")
	case "flags":
		return nil
	case "switch":
		return wordItems(words.Cases)
	case "example":
		return symbolItems(c.fields())
	}
	return append(wordItems(words.Statements), keywordItems("else")...)
}

func plainItems(labels ...string) (list items) {
	for _, label := range labels {
		list = append(list, protocol.CompletionItem{Label: label, Kind: new(protocol.CompletionItemKindValue)})
	}
	return list
}

func keywordItems(names ...string) items {
	isOther := func(w words.Word) bool { return !slices.Contains(names, w.Name) }
	return wordItems(slices.DeleteFunc(slices.Clone(words.Keywords), isOther))
}

func wordItems(known []words.Word) (list items) {
	for _, word := range known {
		list = append(list, protocol.CompletionItem{
			Label: word.Name, Kind: new(protocol.CompletionItemKindKeyword), Documentation: markdown(word.Doc),
		})
	}
	return list
}

func symbolItems(symbols []*schema.Symbol) (list items) {
	for _, symbol := range symbols {
		list = append(list, protocol.CompletionItem{
			Label: symbol.Name, Kind: new(kinds[symbol.Kind].completion),
			Detail: &symbol.Kind, Documentation: symbol.Doc,
		})
	}
	return list
}
