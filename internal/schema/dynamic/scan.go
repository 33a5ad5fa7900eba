package dynamic

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxLine holds the largest message with its raw and hex forms beside it.
const maxLine = 256 << 20

// EachLine calls visit with each JSON object and the number of its first line, until
// visit fails. The objects may stand one on a line, be spread over several, or be
// the items of an array, as jq makes them. Other text is handed over line by line.
func EachLine(r io.Reader, visit func(number int, text []byte) error) error {
	splitter := &objectSplitter{line: 1}
	objects := bufio.NewScanner(r)
	objects.Buffer(nil, maxLine)
	objects.Split(splitter.split)
	for objects.Scan() {
		if err := visit(splitter.line, objects.Bytes()); err != nil {
			return err
		}
		splitter.line += bytes.Count(objects.Bytes(), newline)
	}
	if errors.Is(objects.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of %d MiB", splitter.line, maxLine>>20)
	}
	return objects.Err()
}

var newline = []byte("\n")

// An objectSplitter finds where objects end. Unlike a [json.Decoder] it goes on after
// a broken one. It remembers how far it has looked, so each byte is looked at once.
type objectSplitter struct {
	line int
	scan objectScan
}

func (s *objectSplitter) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	object := bytes.TrimLeft(data, " \t\r\n[,]")
	advance = len(data) - len(object)
	s.line += bytes.Count(data[:advance], newline)
	if len(object) == 0 || !s.scan.reachesEnd(object) && !atEOF {
		return advance, nil, nil
	}
	size := s.scan.size
	s.scan = objectScan{}
	return advance + size, object[:size], nil
}

// An objectScan is the progress through one object.
type objectScan struct {
	size, depth       int
	inString, escaped bool
	last              byte // the latest byte that is not white space
	spread            bool // the opening brace stands alone on its line
}

// reachesEnd advances size to the end of the object, or else of the data.
func (s *objectScan) reachesEnd(data []byte) bool {
	for ; s.size < len(data); s.size++ {
		c := data[s.size]
		switch {
		case c == '\n' && (s.inString || data[0] != '{'):
			return true
		case c == '\n':
			s.spread = s.spread || s.depth == 1 && s.last == '{'
		case data[0] != '{':
		case s.inString:
			s.inString = s.escaped || c != '"'
			s.escaped = !s.escaped && c == '\\'
		case c == '"':
			s.inString = true
		case c == '{' && s.startsAnother(data):
			return true
		case c == '{':
			s.depth++
		case c == '}' && s.depth == 1:
			s.size++
			return true
		case c == '}':
			s.depth--
		}
		if c > ' ' {
			s.last = c
		}
	}
	return false
}

// startsAnother reports whether the brace at size begins the next object, because
// this one was cut short.
func (s *objectScan) startsAnother(data []byte) bool {
	startsLine := s.size > 0 && data[s.size-1] == '\n'
	return startsLine && (!s.spread || strings.IndexByte("[,:", s.last) < 0)
}
