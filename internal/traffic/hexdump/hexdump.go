// Package hexdump reads bytes from hex as people paste it: plain digits, source
// code, or the dumps of xxd, hexdump -C, tcpdump, Wireshark and packet logs.
package hexdump

import (
	"encoding/hex"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxBytes limits the result, which a dump's "*" lines could make any size.
const MaxBytes = 64 << 20

// Parse returns the bytes that text spells. An error gives the line and column.
func Parse(text string) ([]byte, error) {
	p, err := parse(text)
	if err != nil {
		return nil, err
	}
	return p.bytes, nil
}

// Parts is Parse that visits the bytes in parts: each line of plain digits, each array, and
// each packet of a dump. It visits none if the text has a mistake.
func Parts(text string, visit func(part []byte)) error {
	p, err := parse(text)
	if err == nil {
		p.visitParts(visit)
	}
	return err
}

func parse(text string) (*parser, error) {
	text = plainLineEnds(text)
	p := &parser{text: withoutSurroundings(text)}
	isDump, err := p.isDump()
	switch {
	case err != nil:
		return nil, err
	case isDump:
		return p, p.dump()
	}
	p.text = codeFence.ReplaceAllString(text, "")
	return p, p.plain()
}

var plainLineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\u00a0", " ").Replace

type parser struct {
	text        string
	linesBefore int
	bytes       []byte
	partEnds    []int
}

func (p *parser) endPart() {
	if n := len(p.partEnds); n == 0 || p.partEnds[n-1] < len(p.bytes) {
		p.partEnds = append(p.partEnds, len(p.bytes))
	}
}

func (p *parser) visitParts(visit func(part []byte)) {
	p.endPart()
	start := 0
	for _, end := range p.partEnds {
		if end > start {
			visit(p.bytes[start:end:end])
		}
		start = end
	}
}

func (p *parser) errorAt(offset int, format string, args ...any) error {
	before := p.text[:offset]
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	line := p.linesBefore + strings.Count(before, "\n") + 1
	return fmt.Errorf("line %d, column %d: %s", line, column, fmt.Sprintf(format, args...))
}

func (p *parser) stray(offset int) error {
	r, _ := utf8.DecodeRuneInString(p.text[offset:])
	if r == utf8.RuneError || unicode.IsControl(r) {
		return p.errorAt(offset, "this is not text; read binary input with --raw")
	}
	return p.errorAt(offset, "%q is not a hex digit", r)
}

// digitsAt returns the run of hex digits at an offset.
func (p *parser) digitsAt(offset int) string {
	rest := p.text[offset:]
	return rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789abcdefABCDEF"))]
}

// group takes the digits at an offset as whole bytes.
func (p *parser) group(offset int, digits string) error {
	if len(digits)%2 != 0 {
		last := len(digits) - 1
		return p.errorAt(offset+last, "the digit %q is left over: a byte is two digits, and this group has an odd number", digits[last:])
	}
	p.bytes, _ = hex.AppendDecode(p.bytes, []byte(digits))
	return nil
}

// plain reads digits between separators, or the arrays of source code.
func (p *parser) plain() error {
	// With braces, what is outside them is a declaration.
	code := p.hasBraces()
	inArray := false
	for i := 0; i < len(p.text); {
		r, size := utf8.DecodeRuneInString(p.text[i:])
		var err error
		switch rest := p.text[i:]; {
		case commentSize(rest) > 0:
			size = commentSize(rest)
		case r == '{' || r == '[' && !code:
			inArray = true
		case r == '}' || r == ']' && !code:
			inArray = false
		case code && !inArray:
			if hasPrefixFold(rest, "0x") && (i == 0 || p.text[i-1] != '[') && !isNamePart(p.text[:i]) {
				err = p.errorAt(i, "this byte is outside the braces; paste the whole array, or none of its braces")
			}
		case strings.HasPrefix(rest, `b'\x`) || strings.HasPrefix(rest, `b"\x`):
		case unicode.IsSpace(r) || strings.ContainsRune(`:-,;"'`, r) || strings.HasPrefix(rest, "\\\n"):
		default:
			size, err = p.number(i, inArray)
		}
		if err != nil {
			return err
		}
		i += size
		if read := p.text[:i]; !inArray && strings.HasSuffix(read, "\n") && !strings.HasSuffix(read, "\\\n") {
			p.endPart()
		}
	}
	if inArray {
		return p.errorAt(len(strings.TrimRight(p.text, "\n")), "the array is not closed, so its end may be missing")
	}
	return nil
}

func (p *parser) hasBraces() bool {
	for i := 0; i < len(p.text); i += max(1, commentSize(p.text[i:])) {
		if p.text[i] == '{' {
			return true
		}
	}
	return false
}

func isNamePart(before string) bool {
	r, _ := utf8.DecodeLastRuneInString(before)
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func commentSize(text string) int {
	closing := "\n"
	switch {
	case strings.HasPrefix(text, "/*"):
		closing = "*/"
	case !strings.HasPrefix(text, "//") && !strings.HasPrefix(text, "#"):
		return 0
	}
	if end := strings.Index(text[1:], closing); end >= 0 {
		return 1 + end + len(closing)
	}
	return len(text)
}

// number reads one run of digits, with any prefix, and returns its length.
func (p *parser) number(offset int, inArray bool) (int, error) {
	rest, start := p.text[offset:], offset
	literal, escape := hasPrefixFold(rest, "0x"), hasPrefixFold(rest, `\x`)
	if literal || escape {
		start += 2
	}
	digits := p.digitsAt(start)
	end := start + len(digits)
	if literal && hasPrefixFold(p.text[max(start, end-1):], "0x") { // 0x210x05
		digits, end = digits[:len(digits)-1], end-1
	} else if next, _ := utf8.DecodeRuneInString(p.text[end:]); end < len(p.text) && (digits == "" || unicode.IsLetter(next)) {
		return 0, p.stray(end)
	}
	switch {
	case digits == "":
		return 0, p.errorAt(offset, "no digits follow %s", rest[:2])
	case escape && len(digits) > 2:
		return 0, p.errorAt(start+2, `%q follows a \x escape, and could be text or hex; escape every byte`, digits[2:3])
	case inArray && !literal && !escape && digits != "0":
		return 0, p.errorAt(offset, "in an array %s could be decimal; write 0x before each byte, or remove the brackets", digits)
	case inArray && len(digits) > 2:
		return 0, p.errorAt(offset, "this item of the array is wider than a byte, so its byte order is unknown")
	case len(digits) == 1 && (literal || inArray):
		digits = "0" + digits
	}
	return end - offset, p.group(start, digits)
}
