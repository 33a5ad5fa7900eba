package schema

import (
	"fmt"
	"slices"
	"strings"
)

// maxDepth limits the nesting of blocks, types and conditions in a schema.
const maxDepth = 64

// A parser walks a file's tokens. After a mistake it goes on with the next line.
type parser struct {
	tokens []token
	next   int
	// blockDepth counts the open blocks, and termDepth the nesting within one type, condition or value.
	blockDepth, termDepth int
	skipped               int             // lines given up on
	comments              map[int]comment // by line
	ds                    *Diagnostics
}

type comment struct {
	text    string
	ownLine bool
}

// A bailout unwinds the parser to the start of the line that it cannot read.
type bailout struct{}

func newParser(source *Source, ds *Diagnostics) *parser {
	p := &parser{comments: map[int]comment{}, ds: ds}
	ownLine := true
	for _, t := range lex(source, ds) {
		if t.kind == tokenComment {
			text := strings.TrimPrefix(strings.TrimPrefix(t.text, "//"), " ")
			p.comments[t.line] = comment{strings.TrimRight(text, " \t"), ownLine}
		} else {
			p.tokens = append(p.tokens, t)
		}
		ownLine = t.kind == tokenNewline
	}
	return p
}

// doc returns the comments right above the next token, and the one after it.
func (p *parser) doc() string {
	if p.next > 0 && p.tokens[p.next-1].kind != tokenNewline {
		return "" // they belong to what starts the line
	}
	var lines []string
	line := p.peek().line
	for above := line - 1; p.comments[above].ownLine; above-- {
		lines = append(lines, p.comments[above].text)
	}
	slices.Reverse(lines)
	if trailing, ok := p.comments[line]; ok {
		lines = append(lines, trailing.text)
	}
	return strings.Join(lines, "\n")
}

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) ahead(n int) token { return p.tokens[min(p.next+n, len(p.tokens)-1)] }

func (p *parser) take() token {
	t := p.peek()
	if t.kind != tokenEnd {
		p.next++
	}
	return t
}

func (p *parser) accept(text string) bool {
	if p.peek().is(text) {
		p.next++
		return true
	}
	return false
}

// fail reports the next token as not being what is wanted, and bails out.
func (p *parser) fail(want, advice string) {
	if t := p.peek(); t.kind != tokenBad {
		p.ds.Add(t.pos, fmt.Sprintf("expected %s, found %s", want, t.describe()), advice)
	}
	panic(bailout{})
}

// failAmong is fail where one of a few words is wanted.
func (p *parser) failAmong(want string, words []string) {
	p.fail(want, Suggest(p.peek().text, words, "write one of: "+strings.Join(words, ", ")))
}

func (p *parser) expect(text, form string) token {
	if !p.peek().is(text) {
		p.fail(fmt.Sprintf("%q", text), "the form is: "+form)
	}
	return p.take()
}

func (p *parser) name(what, form string) token {
	if p.peek().kind != tokenName {
		p.fail(what, "the form is: "+form)
	}
	return p.take()
}

func (p *parser) oneOf(what string, words ...string) token {
	if !slices.ContainsFunc(words, p.peek().is) {
		p.failAmong(what, words)
	}
	return p.take()
}

// descend guards a recursive rule; defer what it returns.
func (p *parser) descend(depth *int) func() {
	if *depth == maxDepth {
		p.ds.Add(p.peek().pos, fmt.Sprintf("this is nested more than %d deep", maxDepth),
			"move the inner part into a struct")
		panic(bailout{})
	}
	*depth++
	return func() { *depth-- }
}

func (p *parser) atLineEnd() bool {
	t := p.peek()
	return t.kind == tokenNewline || t.kind == tokenEnd || t.is(";") || t.is("}")
}

// line runs a rule that should take the rest of a line. If it fails, that rest
// is skipped, together with any block that opens on it.
func (p *parser) line(separator string, rule func()) {
	defer func() {
		if r := recover(); r != nil {
			if _, ok := r.(bailout); !ok {
				panic(r)
			}
			p.skipped++
			p.skipLine()
		}
	}()
	rule()
	if !p.accept(separator) && !p.atLineEnd() {
		p.fail("the end of the line", "remove this, or put it on a line of its own")
	}
}

func (p *parser) skipLine() {
	for open := 0; p.peek().kind != tokenEnd && (open > 0 || !p.atLineEnd()); {
		if t := p.take(); t.is("{") {
			open++
		} else if t.is("}") {
			open--
		}
	}
}

func (p *parser) skipBlankLines() {
	for p.peek().kind == tokenNewline || p.peek().is(";") {
		p.next++
	}
}

// block parses "{", lines and "}".
func (p *parser) block(form, separator string, rule func()) {
	defer p.descend(&p.blockDepth)()
	open := p.expect("{", form)
	for p.skipBlankLines(); !p.accept("}"); p.skipBlankLines() {
		if p.peek().kind == tokenEnd || p.atDeclaration() {
			p.ds.Add(open.pos, "this { is never closed", "add the } that ends it")
			if p.peek().kind != tokenEnd {
				p.next-- // leave the line end for the rules around this one
			}
			return
		}
		p.line(separator, rule)
	}
}

// atDeclaration lets a block with a missing "}" end at the next declaration.
func (p *parser) atDeclaration() bool {
	return p.tokens[p.next-1].kind == tokenNewline && p.ahead(1).kind == tokenName &&
		slices.ContainsFunc([]string{"struct", "message", "group", "enum", "flags"}, p.peek().is)
}

// list parses items up to a closing symbol, with commas between them.
func (p *parser) list(closing, form string, item func()) {
	for !p.accept(closing) {
		item()
		if !p.peek().is(closing) && !p.accept(",") {
			p.fail(fmt.Sprintf(`"," or %q`, closing), "the form is: "+form)
		}
	}
}
