package wire

import "fmt"

type integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Names holds the names of an enum's values and of the flags that may be set
// beside them. A set of flags has no Values.
type Names[T integer] struct {
	Values, Flags []Name[T]
}

// A Name is one member of an enum or a set of flags.
type Name[T integer] struct {
	Value T
	Name  string
}

// Spell returns v as names joined by "|", such as "east|running"; a part that
// has no name is a number. It reports false if no name applies at all.
func (n Names[T]) Spell(v T) (string, bool) {
	v, flags := n.splitFlags(v)
	name, named := n.valueName(v)
	switch {
	case named:
		return name + flags, true
	case flags == "":
		return "", false
	case v == 0 && n.Values == nil:
		return flags[1:], true
	}
	return fmt.Sprintf("%d%s", v, flags), true
}

// Format returns v as [Names.Spell] does, or else as a number.
func (n Names[T]) Format(v T) string {
	if text, ok := n.Spell(v); ok {
		return text
	}
	return fmt.Sprintf("%d", v)
}

// Cover reports whether every part of v has a name.
func (n Names[T]) Cover(v T) bool {
	v, _ = n.splitFlags(v)
	_, named := n.valueName(v)
	return named || v == 0 && n.Values == nil
}

func (n Names[T]) splitFlags(v T) (rest T, flags string) {
	for _, flag := range n.Flags {
		if v&flag.Value == flag.Value {
			v &^= flag.Value
			flags += "|" + flag.Name
		}
	}
	return v, flags
}

func (n Names[T]) valueName(v T) (string, bool) {
	for _, value := range n.Values {
		if value.Value == v {
			return value.Name, true
		}
	}
	return "", false
}
