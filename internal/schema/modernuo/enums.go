package modernuo

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// enum returns the type of a number, and declares the names of its values or bits.
func (s *scope) enum(f field, n integer) fieldType {
	keyword, members, value := "enum", f.Values, func(m member) (int64, bool) { return n.parse(m.Value) }
	if len(f.Flags) > 0 {
		keyword, members, value = "flags", f.Flags, n.flag
	}
	if len(members) == 0 {
		return fieldType{name: n.String()}
	}

	var body strings.Builder
	var memberNames []string
	taken, seen := newNames("flag"), map[int64]text{}
	for _, m := range members {
		v, ok := value(m)
		if other, again := seen[v]; !ok || again {
			why := fmt.Sprintf("%q is given as %q, which is no single value or bit of a %v",
				m.Name, cmp.Or(m.Value, m.Bit), n)
			if ok {
				why = fmt.Sprintf("%q has the same value as %q", m.Name, other)
			}
			return fieldType{name: n.String(), comments: describeMembers(slices.Concat(f.Flags, f.Values)) + s.note(f.Name, "%s; kept as a plain number", why)}
		}
		name := taken.take(fieldName(m.Name))
		seen[v], memberNames = m.Name, append(memberNames, name)
		body.WriteString(statement{code: name + " = " + n.literal(v), doc: string(m.Description)}.String())
	}
	return fieldType{name: s.declare(keyword, s.owner+typeName(f.Name), fmt.Sprintf(": %v {\n%s}", n, &body), memberNames)}
}

// flag reads a flag's "bit": its number in decimal, or its mask in hex.
func (n integer) flag(m member) (int64, bool) {
	v, ok := n.parse(m.Bit)
	if strings.HasPrefix(m.Bit.lower(), "0x") {
		return v, ok && !n.signed && bits.OnesCount64(uint64(v)) == 1
	}
	return 1 << uint64(v), ok && !n.signed && uint64(v) < uint64(8*n.bytes)
}

// declare writes an enum or a struct, unless another variant has, and returns its name.
func (im *importer) declare(keyword, wish, body string, members []string) string {
	name, ok := im.declared[wish+body]
	if !ok {
		name = im.names.take(wish, constructor)
		// In Go a member's name follows its enum's.
		for slices.ContainsFunc(members, func(m string) bool { return !im.names.free(name + m) }) {
			name = im.names.take(wish, constructor)
		}
		for _, m := range members {
			im.names.take(name + m)
		}
		im.declared[wish+body] = name
		fmt.Fprintf(&im.out, "%s %s%s\n\n", keyword, name, body)
	}
	return name
}

func describeMembers(members []member) string {
	var lines []text
	for _, m := range members {
		lines = append(lines, "- "+cmp.Or(m.Value, "bit "+m.Bit)+": "+m.Name+". "+m.Description)
	}
	return comment(lines...)
}
