package hexdump

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// bareLine matches a line that has only digits and separators, and so is no part of source code.
var bareLine = regexp.MustCompile(`^[\s0-9a-fA-FxX:,-]*$`)

// StartsBare reports whether the first line that r has at hand is bare hex.
func StartsBare(r *bufio.Reader) bool {
	_, _ = r.Peek(1) // A failure comes again with the next read.
	start, _ := r.Peek(r.Buffered())
	first, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte("\n"))
	return len(first) > 0 && bareLine.Match(first)
}

// Follow is [Parts] for text that comes slowly: it visits each line of bare hex as soon as that
// has come. A dump or source code is read to its end first.
func Follow(r io.Reader, visit func(part []byte)) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, MaxBytes)
	var held strings.Builder
	number, rows, bare, following := 0, 0, true, false
	for lines.Scan() {
		line := lines.Text()
		number++
		held.WriteString(line + "\n")
		if held.Len() > MaxBytes {
			return ErrTooLarge
		}
		if !following && strings.TrimSpace(line) != "" {
			rows++
			bare = bare && bareLine.MatchString(line)
			following = bare && rows <= 2 && !mayBeDump(held.String(), rows)
		}
		if following {
			p := &parser{text: plainLineEnds(held.String()), linesBefore: number - strings.Count(held.String(), "\n")}
			if err := p.plain(); err != nil {
				return err
			}
			p.visitParts(visit)
			held.Reset()
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return ErrTooLarge
	} else if lines.Err() != nil {
		return lines.Err()
	}
	return Parts(held.String(), visit)
}

// ErrTooLarge is the error for an input past [MaxBytes].
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxBytes>>20)

// mayBeDump reports whether the first one or two rows of a text leave it open that it is a dump.
func mayBeDump(text string, rows int) bool {
	const shortestFullRow = 8
	p := parser{text: text}
	if isDump, err := p.isDump(); isDump || err != nil {
		return true
	}
	first, err := p.row(line{text: strings.TrimSpace(text)})
	return rows == 1 && err == nil && first.offset%shortestFullRow == 0 && len(first.bytes) >= shortestFullRow &&
		len(first.bytes)%shortestFullRow == 0
}
