package dynamic

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// maxLine holds the largest message with its raw and hex forms beside it.
const maxLine = 256 << 20

// EachLine calls visit with each line of JSON that is not blank, until it fails.
func EachLine(r io.Reader, visit func(number int, text []byte) error) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	lines.Split(scanObjects)
	next := 1
	for lines.Scan() {
		number := next
		if next += 1 + bytes.Count(lines.Bytes(), []byte("\n")); len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		if err := visit(number, lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of %d MiB", next, maxLine>>20)
	}
	return lines.Err()
}

// scanObjects splits into lines, but keeps together an object that jq has spread
// from a "{" on its own line to a "}" at the start of another.
func scanObjects(data []byte, atEOF bool) (advance int, token []byte, err error) {
	advance, token, err = bufio.ScanLines(data, atEOF)
	if string(token) != "{" {
		return advance, token, err
	}
	end := bytes.Index(data, []byte("\n}")) + 1
	if end == 0 && !atEOF {
		return 0, nil, nil
	}
	if advance, token, err = bufio.ScanLines(data[end:], atEOF); token == nil {
		return 0, nil, err
	}
	return end + advance, data[:end+len(token)], err
}
