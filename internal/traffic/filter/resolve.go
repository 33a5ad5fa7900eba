package filter

import (
	"slices"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
)

// A member is a field as a schema has it, and the message that it is somewhere within.
type member struct {
	schema.Decl
	of      schema.Type
	message string
	// computed marks a length or the like, which the encoder works out.
	computed bool
}

// resolved is where a path leads in the schemas.
type resolved struct {
	// failedAt is the first step that leads nowhere, or the length of the path.
	failedAt int
	// members are the fields at the path's end, or those that the failed step could name.
	members []member
	// holders are the messages that must be decoded to look for it.
	holders map[string]bool
}

func membersOf(block schema.Block, message string) (members []member) {
	for stmt := range block.All() {
		switch s := stmt.(type) {
		case *schema.Field:
			members = append(members, member{Decl: s.Decl, of: s.Type, message: message})
		case *schema.Measure:
			if !s.Frames() {
				members = append(members, member{Decl: s.Decl, of: s.Type, message: message, computed: true})
			}
		default:
		}
	}
	return members
}

// topMembers returns the fields of one message or, if only is empty, of them all.
func (s Scope) topMembers(only string) (members []member) {
	if only == "" || only == dynamic.UnknownName {
		members = s.unknownMembers()
	}
	for _, p := range s.Protocols {
		for _, m := range p.Schema().Messages {
			for _, route := range m.Routes {
				if only == "" || only == m.Name {
					members = append(members, membersOf(m.Layout(route.Steps), m.Name)...)
				}
			}
		}
	}
	return members
}

// unknownMembers returns the fields that a message without a layout may have: those of any
// group's header, and its bytes.
func (s Scope) unknownMembers() []member {
	members := []member{{Decl: schema.Decl{Name: dynamic.UnknownData}, of: new(schema.Bytes), message: dynamic.UnknownName}}
	for _, p := range s.Protocols {
		for _, file := range p.Schema().Files {
			for _, declared := range file.Decls {
				if g, ok := declared.(*schema.Group); ok {
					members = append(members, member{Decl: g.Tag.Decl, of: g.Tag.Type, message: dynamic.UnknownName})
					members = append(members, membersOf(g.Header, dynamic.UnknownName)...)
				}
			}
		}
	}
	return members
}

// below returns the fields within some fields.
func below(members []member) (inner []member) {
	for _, m := range members {
		if ref, ok := schema.Innermost(m.of).(*schema.StructRef); ok {
			inner = append(inner, membersOf(ref.Struct.Body, m.message)...)
		}
	}
	return inner
}

func carries(t schema.Type, seen map[*schema.Struct]bool) bool {
	switch t := schema.Innermost(t).(type) {
	case *schema.GroupRef:
		return true
	case *schema.StructRef:
		again := seen[t.Struct]
		seen[t.Struct] = true
		return !again && slices.ContainsFunc(membersOf(t.Struct.Body, ""), func(m member) bool { return carries(m.of, seen) })
	default:
		return false
	}
}

func (s Scope) resolve(only string, path []step) resolved {
	members := s.topMembers(only)
	for i, step := range path {
		if i > 0 && step.name != "" {
			members = below(members)
		}
		next := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
			if step.name == "" {
				return i == 0 || !isList(m.of)
			}
			return m.Name != step.name
		})
		if len(next) == 0 {
			return resolved{failedAt: i, members: members}
		}
		members = next
	}
	holders := map[string]bool{}
	for _, m := range members {
		holders[m.message] = true
	}
	for _, m := range s.topMembers("") {
		if carries(m.of, map[*schema.Struct]bool{}) {
			holders[m.message] = true
		}
	}
	return resolved{len(path), members, holders}
}

func isList(t schema.Type) bool {
	if optional, ok := t.(*schema.Optional); ok {
		t = optional.Elem
	}
	_, ok := t.(*schema.List)
	return ok
}

// field says what values the members can have.
func (r resolved) field(name string) *Field {
	f := &Field{name: name}
	for _, m := range r.members {
		f.kinds |= kindsOf(m.of)
		enum, isEnum := schema.Innermost(m.of).(*schema.Enum)
		if !isEnum {
			f.open = f.open || kindsOf(m.of)&textual != 0
			continue
		}
		for _, member := range enum.Members {
			if !slices.Contains(f.words, member.Name) {
				f.words = append(f.words, member.Name)
			}
		}
	}
	return f
}
