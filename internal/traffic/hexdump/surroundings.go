package hexdump

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// codeFence is a line that opens or closes a block of code in Markdown.
	codeFence = regexp.MustCompile("(?m)^[ \t]*```\\w*[ \t]*$")
	// blockComment is a line that only opens or closes a comment.
	blockComment = regexp.MustCompile(`^\s*(?:/\*+|\*+/|--\[\[|(?:--)?\]\](?:--)?|"""|<!--|-->)\s*$`)
	// commentSign starts a line of a comment or of a quotation.
	commentSign = regexp.MustCompile(`^\s*(?://+|#+|--|;+|\*|>(?: ?>)*)`)
	// ruler is a line that numbers or underlines the columns of a dump.
	ruler = regexp.MustCompile(`(?i)^\s*(?:(?:offset\S*\s+)?0?0\s+0?1\s+0?2(?:\s+0?[3-9a-e]){12}\s+0?f(?:\s.*)?|--(?:\s*--)+)\s*$`)
)

// withoutSurroundings blanks what stands around the rows of a pasted dump: code fences,
// rulers and, if all of it is a comment, the comment signs and a title. Every row keeps
// its line and columns, for the errors that name them.
func withoutSurroundings(text string) string {
	lines := strings.Split(codeFence.ReplaceAllString(text, ""), "\n")
	for i, line := range lines {
		if blockComment.MatchString(line) {
			lines[i] = ""
		}
	}
	commented := !slices.ContainsFunc(lines, func(line string) bool {
		return strings.TrimSpace(line) != "" && !commentSign.MatchString(line)
	})
	inTitle := commented
	for i, line := range lines {
		if commented {
			line = commentSign.ReplaceAllStringFunc(line, func(sign string) string { return strings.Repeat(" ", len(sign)) })
		}
		inTitle = inTitle && !rowStart.MatchString(line)
		if inTitle || ruler.MatchString(line) {
			line = ""
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}
