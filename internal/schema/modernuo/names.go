package modernuo

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// constructor starts the name of a message's or a struct's constructor in Go.
const constructor = "New"

// names hands out names that differ in Go too, where case and underscores are
// lost. For each folded name that is taken, it has the last suffix tried.
type names map[string]int

func newNames(reserved ...string) names {
	n := names{}
	for _, name := range reserved {
		n.take(name)
	}
	return n
}

func (n names) clone() names { return maps.Clone(n) }

// free reports whether a name is free, alone and after each of the prefixes.
func (n names) free(name string, prefixes ...string) bool {
	return n[fold(name)] == 0 &&
		!slices.ContainsFunc(prefixes, func(prefix string) bool { return n[fold(prefix+name)] > 0 })
}

// take returns the wish, with a number after it if it is not free.
func (n names) take(wish string, prefixes ...string) string {
	name, key := wish, fold(wish)
	for !n.free(name, prefixes...) {
		n[key] = max(n[key], 1) + 1
		name = fmt.Sprint(wish, n[key])
	}
	n[fold(name)] = 1
	for _, prefix := range prefixes {
		n[fold(prefix+name)] = 1
	}
	return name
}

// fold makes "Page Count", pageCount and page_count the same.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFC.String(name))
}

var (
	word = regexp.MustCompile(`[A-Za-z0-9]+`)
	hump = regexp.MustCompile(`([a-z])([A-Z])`)
	mark = regexp.MustCompile(`[\pM'’]`)

	// ownLetters spells those that Unicode does not split into a letter and an accent.
	ownLetters = strings.NewReplacer("ß", "ss", "ẞ", "Ss", "æ", "ae", "Æ",
		"Ae", "œ", "oe", "Œ", "Oe", "þ", "th", "Þ", "Th",
		"ø", "o", "Ø", "O", "ł", "l", "Ł", "L", "đ", "d", "Đ", "D", "ð", "d", "Ð", "D", "ħ", "h", "Ħ", "H", "ı", "i")
)

// plain takes off accents and apostrophes, since a schema's names are ASCII.
func plain(title text) string {
	return ownLetters.Replace(mark.ReplaceAllString(norm.NFKD.String(string(title)), ""))
}

// words splits a title, and sees to it that the first word starts with a letter.
func words(title text) []string {
	list := word.FindAllString(hump.ReplaceAllString(plain(title), "$1 $2"), -1)
	if len(list) == 0 {
		return []string{"unnamed"}
	} else if list[0][0] <= '9' {
		list[0] = "n" + list[0]
	}
	return list
}

func fieldName(title text) string { return strings.ToLower(strings.Join(words(title), "_")) }

func typeName(title text) string {
	var name strings.Builder
	for _, w := range words(title) {
		name.WriteString(strings.ToUpper(w[:1]) + w[1:])
	}
	return name.String()
}

// comment returns a comment in which each paragraph starts a line.
func comment(paragraphs ...text) string {
	const columns = 96
	var out strings.Builder
	for _, paragraph := range paragraphs {
		line := "//"
		for w := range strings.FieldsSeq(string(paragraph)) {
			if line != "//" && len(line)+len(w) >= columns {
				out.WriteString(line + "\n")
				line = "//"
			}
			line += " " + w
		}
		if line != "//" {
			out.WriteString(line + "\n")
		}
	}
	return out.String()
}
