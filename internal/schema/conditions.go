package schema

import (
	"slices"
	"strings"
)

// Conditions says when each field that only one branch has is there.
func (b Block) Conditions() map[string]string {
	conditions := map[string]string{}
	var walk func(block Block, when []string)
	walk = func(block Block, when []string) {
		within := func(branch Block, condition string) { walk(branch, append(slices.Clip(when), condition)) }
		for _, stmt := range block {
			switch s := stmt.(type) {
			case *Field:
				if _, again := conditions[s.Name]; again {
					conditions[s.Name] = ""
				} else {
					conditions[s.Name] = strings.Join(when, " and ")
				}
			case *If:
				within(s.Then, s.Cond.String())
				within(s.Else, (&Not{Cond: s.Cond}).String())
			case *IfRemaining:
				walk(s.Then, when)
			case *Switch:
				for _, c := range s.Cases {
					if c.Values == nil {
						within(c.Body, "no other case has "+s.On.Name)
					} else {
						within(c.Body, (&In{Ref: s.On, Values: c.Values}).String())
					}
				}
			default:
			}
		}
	}
	walk(b, nil)
	return conditions
}
