package wire

// An Extern is a type that a schema names and Go code implements, for the very
// few things that no schema should say. Generated code calls ReadWire and
// WriteWire; the run-time decoder also uses Report and Assign, to show the value
// and to take it back from JSON.
type Extern interface {
	// ReadWire replaces the value with the one at the reader's position. It
	// must read at least a byte, and report trouble with [Reader.Fail].
	ReadWire(r *Reader)

	// WriteWire writes the value, and reports trouble with [Writer.Fail].
	WriteWire(w *Writer)

	// Report returns the value as a nil, bool, float64 or string, or as a []any
	// or []Field of such values.
	Report() any

	// Assign sets the value from the form that Report gives.
	Assign(value any) error
}

// A Field is a named part of an [Extern]'s value.
type Field struct {
	Name  string
	Value any
}
