package wire

import (
	"errors"
	"fmt"
	"strconv"
)

// The causes that an [Error] wraps, for use with [errors.Is].
var (
	ErrShort     = errors.New("cut short")       // the input ends before the field does
	ErrTooLong   = errors.New("too long")        // a value does not fit its field, or passes a limit
	ErrMalformed = errors.New("malformed")       // the layout has no place for these bytes, or this value
	ErrRange     = errors.New("out of range")    // from Validate alone
	ErrUnknownID = errors.New("unknown id")      // from a SizeFunc alone
	ErrChecksum  = errors.New("wrong checksum")  // a checksum does not match the bytes that it covers
	ErrNoSender  = errors.New("no sender given") // Context.From is needed, and is not one side
)

// ErrWrongMagic is the error of a [SizeFunc] for bytes that cannot be the start of a message.
var ErrWrongMagic = fmt.Errorf("%w: these bytes do not begin as a message does", ErrMalformed)

// An Error says where in a message reading, writing or validating failed.
type Error struct {
	Path string // such as "players[3].name"
	Bit  int    // from the start of the message; -1 from Validate
	Err  error
}

func (e *Error) Error() string {
	place := e.Path
	if place == "" {
		place = "message"
	}
	switch {
	case e.Bit < 0:
	case e.Bit%8 == 0:
		place += fmt.Sprintf(" at offset %d", e.Bit/8)
	default:
		place += fmt.Sprintf(" at offset %d, bit %d", e.Bit/8, e.Bit%8)
	}
	return place + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// OutOfRange returns the error of a Validate method. The field's value is
// outside valid, which is given as the schema spells it.
func OutOfRange(value any, valid, field string, indexes ...int) error {
	return Within(&Error{Bit: -1, Err: fmt.Errorf("%w: %d is not in %s", ErrRange, value, valid)}, field, indexes...)
}

// Validate validates a nested message, which may be nil.
func Validate(m Message, c Context) error {
	if m == nil {
		return &Error{Bit: -1, Err: fmt.Errorf("%w: there is no message", ErrRange)}
	}
	return m.Validate(c)
}

// NoLayout returns the cause of a failure to code a value that selects no layout.
func NoLayout(value any) error {
	return fmt.Errorf("%w: there is no layout for %v", ErrMalformed, value)
}

// NotInGroup returns the cause of a failure to nest m where a member of the
// group belongs.
func NotInGroup(m Message, group string) error {
	return fmt.Errorf("%w: a %T is no message of group %s", ErrMalformed, m, group)
}

// Within puts a field's name and indexes in front of the path of an [*Error].
func Within(err error, field string, indexes ...int) error {
	var e *Error
	if errors.As(err, &e) {
		e.prefix(field, indexes...)
	}
	return err
}

func (e *Error) prefix(field string, indexes ...int) {
	for _, i := range indexes {
		field += "[" + strconv.Itoa(i) + "]"
	}
	if field != "" && e.Path != "" && e.Path[0] != '[' {
		field += "."
	}
	e.Path = field + e.Path
}

// A trail keeps the first error of a Reader or Writer, and completes its path
// on the way out of nested fields. Success costs two counts and a nil check.
type trail struct {
	err      *Error
	depth    int32
	errDepth int32
}

// Err returns the first error, an [*Error], or nil.
func (t *trail) Err() error {
	if t.err == nil {
		return nil
	}
	return t.err
}

// Enter begins a field that has fields of its own, or an item of a list.
func (t *trail) Enter() { t.depth++ }

// Exit ends what Enter began, and names it.
func (t *trail) Exit(field string) {
	if t.err != nil {
		t.unwind(field, -1)
	}
	t.depth--
}

// ExitItem ends what Enter began, and names it as item i of a list.
func (t *trail) ExitItem(field string, i int) {
	if t.err != nil {
		t.unwind(field, i)
	}
	t.depth--
}

func (t *trail) unwind(field string, index int) {
	if t.errDepth != t.depth {
		return // the error is older than this field
	}
	t.errDepth--
	if index < 0 {
		t.err.prefix(field)
	} else {
		t.err.prefix(field, index)
	}
}

func (t *trail) fail(field string, bit int, err error) {
	if t.err == nil {
		t.err, t.errDepth = &Error{Path: field, Bit: bit, Err: err}, t.depth
	}
}
