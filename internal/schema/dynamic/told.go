package dynamic

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/retrowire/retrowire/wire"
)

// Told returns the message as the line tells it, for when its bytes cannot be had.
// The nodes have no types and no places, and a number is a [json.Number].
func (l *Line) Told() *Message {
	root := toldNode("", l.fields)
	root.Kind, root.Value = Nested, cmp.Or(printable(l.message), UnknownName)
	for path, n := range root.All() {
		n.Mark = printable(l.marks[path])
	}
	m := &Message{Protocol: l.Protocol, From: l.context.From, Version: l.context.Version, Size: l.size, Root: root}
	m.State = printable(l.state)
	if l.failed {
		place, cause, _ := strings.Cut(l.failure, ": ")
		m.Err = &wire.Error{Path: printable(l.failurePath), Err: errors.New(printable(cmp.Or(cause, place)))}
		_, bit, _ := strings.Cut(place, ", bit ")
		_, _ = fmt.Sscan(bit, &m.Err.Bit) // most places have none
		m.Err.Bit += l.failureOffset * 8
	}
	return m
}

func toldNode(name string, v any) *Node {
	n := &Node{Name: printable(name), Start: nowhere, End: nowhere}
	switch v := v.(type) {
	case nil:
		n.Kind = Absent
	case []any:
		n.Kind = List
		for _, item := range v {
			n.Children = append(n.Children, toldNode("", item))
		}
	case []wire.Field:
		n.Kind = Struct
		for _, f := range v {
			n.Children = append(n.Children, toldNode(f.Name, f.Value))
		}
	default:
		n.Value = v
	}
	return n
}

// nowhere is the place of a node that has no bytes.
const nowhere = -1

// printable keeps text from a file from steering a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}
