package schema

import (
	"strings"
	"unicode/utf8"
)

// Format returns a source in the standard layout. It changes white space alone,
// so every comment stays where it is. A source with syntax errors is refused.
func Format(source *Source) (string, error) {
	var ds Diagnostics
	parse(source, &ds)
	if len(ds) > 0 {
		return "", ds.Err()
	}
	rows := splitRows(lex(source, &ds))
	var out strings.Builder
	for start := 0; start < len(rows); {
		end := start + 1
		for end < len(rows) && rows[start].alignsWith(rows[end]) {
			end++
		}
		writeAligned(&out, rows[start:end])
		start = end
	}
	return out.String(), nil
}

// A row is one line of output. A line that starts with "name:" or "name =" has
// that name as its head, and lines up with its neighbours that have one too.
type row struct {
	blankBefore         bool
	indent              int
	head, code, comment string
}

func (r row) alignsWith(next row) bool {
	ownComment := next.code == "" && next.comment != ""
	return r.head != "" && !next.blankBefore && next.indent == r.indent && (next.head != "" || ownComment)
}

func splitRows(tokens []token) []row {
	var rows []row
	var line []token
	depth, blank, opened := 0, false, true
	for _, t := range tokens {
		if t.kind != tokenNewline && t.kind != tokenEnd {
			line = append(line, t)
			continue
		}
		if len(line) == 0 {
			blank = true
			continue
		}
		r := row{indent: depth, blankBefore: blank && !opened && !line[0].is("}")}
		if line[0].is("}") {
			r.indent--
		} else if line[0].kind == tokenString { // an example's bytes go on
			r.indent++
		}
		if last := line[len(line)-1]; last.kind == tokenComment {
			r.comment, line = strings.TrimRight(last.text, " \t"), line[:len(line)-1]
		}
		before := depth
		for _, t := range line {
			if t.is("{") {
				depth++
			} else if t.is("}") {
				depth--
			}
		}
		if n := headLength(line); n > 0 && depth == before {
			r.head, line = join(line[:n]), line[n:]
		}
		r.code = join(line)
		rows = append(rows, r)
		line, blank, opened = nil, false, depth > before
	}
	return rows
}

func headLength(line []token) int {
	switch {
	case len(line) > 2 && line[1].is(":"):
		return 2
	case len(line) > 2 && line[1].is("=") && !strings.Contains(join(line), ","):
		return 1
	case len(line) > 3 && (line[0].is("const") || line[0].is("flag") || line[0].is("type") || line[0].is("feature")) &&
		line[2].is("="):
		return 2
	}
	return 0
}

func writeAligned(out *strings.Builder, rows []row) {
	width := utf8.RuneCountInString
	pad := func(text string, to int) string { return text + strings.Repeat(" ", to-width(text)+1) }
	headWidth, codeWidth := 0, 0
	for _, r := range rows {
		headWidth = max(headWidth, width(r.head))
		if r.comment != "" {
			codeWidth = max(codeWidth, width(r.code))
		}
	}
	for _, r := range rows {
		if r.blankBefore {
			out.WriteByte('\n')
		}
		out.WriteString(strings.Repeat("\t", r.indent))
		if r.head != "" {
			out.WriteString(pad(r.head, headWidth))
		}
		if r.code != "" && r.comment != "" {
			r.code = pad(r.code, codeWidth)
		}
		out.WriteString(r.code + r.comment + "\n")
	}
}

func join(line []token) string {
	var text strings.Builder
	var inLiteral int // within {x: 1}, whose braces hug their content
	for i, t := range line {
		if t.is("{") && (inLiteral > 0 || i > 0 && line[i-1].is("(")) {
			inLiteral++
		}
		hugged := inLiteral > 0 && (t.is("}") || line[i-1].is("{"))
		if i > 0 && !hugged && spaced(line[:i], t) {
			text.WriteByte(' ')
		}
		if t.is("}") && inLiteral > 0 {
			inLiteral--
		}
		text.WriteString(t.text)
	}
	return text.String()
}

// spaced reports whether a space goes between the tokens so far and the next.
func spaced(before []token, next token) bool {
	last := before[len(before)-1]
	var secondLast token
	if len(before) > 1 {
		secondLast = before[len(before)-2]
	}
	among := func(t token, words string) bool {
		return t.given() && t.kind != tokenString && strings.Contains(" "+words+" ", " "+t.text+" ")
	}
	switch {
	case among(next, ", ; : ) ] . |") || among(last, "( [ . .. |"):
		return false
	case next.is(".."):
		return last.is("pad")
	case last.is("-"): // a sign, unless it subtracts from a measure
		return secondLast.is(")") || among(before[max(0, len(before)-3)], "*")
	case next.is("}"):
		return !last.is("{")
	case next.is("("):
		return last.kind != tokenName || among(last, "if and or not")
	case next.is("["):
		return !last.is("]") && (last.kind != tokenName || last.is("optional"))
	}
	return !last.is("]") || next.kind != tokenName
}
