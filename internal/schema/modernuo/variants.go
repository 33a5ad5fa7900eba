package modernuo

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/wire"
)

// firstVersion finds ">= 6.0.1.7", "7.0.9.0+" and "7.0.0.0 - 7.0.8.x".
var firstVersion = regexp.MustCompile(`>= ?(\d+(?:\.\d+){2,3}[a-z]?)|(\d+(?:\.\d+){2,3}[a-z]?)(?:\+| - \d)`)

// since returns the first client version that the variant's condition names, or 0.
func (v variant) since() wire.Version {
	m := firstVersion.FindStringSubmatch(string(v.Condition))
	if m == nil {
		return 0
	}
	version, _ := wire.ParseVersion(m[1] + m[2])
	return version
}

func featureName(v wire.Version) string { return "from_" + strings.ReplaceAll(v.String(), ".", "_") }

// partition groups the variants that have the same key, in order of appearance.
func partition[K comparable](variants []variant, key func(variant) K) (groups [][]variant) {
	index := map[K]int{}
	for _, v := range variants {
		k := key(v)
		if _, ok := index[k]; !ok {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], v)
	}
	return groups
}

// variants returns the statements for the rest of a packet, whose layouts may
// differ by client version.
func (s scope) variants(variants []variant) string {
	eras := partition(variants, variant.since)
	if len(eras) == 1 {
		return s.alternatives(variants)
	}
	slices.SortFunc(eras, func(a, b []variant) int { return cmp.Compare(b[0].since(), a[0].since()) })
	var out strings.Builder
	for _, era := range eras[:len(eras)-1] {
		s.features[era[0].since()] = true
		fmt.Fprintf(&out, "if %s {\n%s} else ", featureName(era[0].since()), s.branch().alternatives(era))
	}
	return out.String() + "{\n" + s.branch().alternatives(eras[len(eras)-1]) + "}\n"
}

// alternatives returns the fields that the variants share, and then a branch for
// each if the bytes so far tell them apart.
func (s scope) alternatives(variants []variant) string {
	if !s.sized {
		size, _ := width(variants[0].Fields)
		s.end = s.at + size
	}
	if v := variants[0]; len(variants) == 1 {
		_, s.sizeStated = v.Size.size()
		return comment(v.title(), v.Notes) + s.fields(v.Fields)
	}

	shared, selects := sharedFields(variants)
	common := slices.Clone(variants[0].Fields[:shared])
	for i := range common {
		if slices.ContainsFunc(variants, func(v variant) bool { return v.Fields[i].Value != common[i].Value }) {
			common[i].Value = ""
		}
	}
	s.sizeStated = true // Each variant has these fields.
	out := s.fields(common)
	after := func(variants ...variant) string {
		rests := slices.Clone(variants)
		for i := range rests {
			rests[i].Fields = rests[i].Fields[shared:]
		}
		return s.branch().alternatives(rests)
	}

	if selects && s.depth < maxDepth {
		selector := s.numbers[fold(string(common[shared-1].Name))]
		out += "switch " + selector.name + " {\n"
		value := func(v variant) int64 { n, _ := v.Fields[shared-1].constant(); return n }
		for _, same := range partition(variants, value) {
			out += fmt.Sprintf("case %s {\n%s}\n", selector.literal(value(same[0])), after(same...))
		}
		return out + "else {\n" + s.branch().rest() + "}\n}\n"
	}
	if test, ok := s.condition(variants[0].Condition); ok && len(variants) == 2 {
		if other, _ := s.condition(variants[1].Condition); other == "not "+test || test == "not "+other {
			return out + fmt.Sprintf("if %s {\n%s} else {\n%s}\n", test, after(variants[0]), after(variants[1]))
		}
	}

	var titles []string
	for _, v := range variants {
		titles = append(titles, fmt.Sprintf("%q", v.title()))
		out += comment(v.title(), v.Notes) + describe(v.Fields[shared:])
	}
	var first text
	if i := slices.IndexFunc(variants, func(v variant) bool { return len(v.Fields) > shared }); i >= 0 {
		first = variants[i].Fields[shared].Name
	} else {
		return out
	}
	return out + s.note(first, "no field or client version chooses between the variants %s; kept as bytes from here on",
		strings.Join(titles, " and ")) + s.rest()
}

func (v variant) title() text {
	if v.Condition == "" {
		return v.Name
	}
	return v.Name + ": " + v.Condition
}

// sharedFields counts the fields that all variants begin with. It stops after a
// constant whose value selects among them.
func sharedFields(variants []variant) (n int, selects bool) {
	for ; ; n++ {
		values, constants := map[int64]bool{}, 0
		for _, v := range variants {
			if n == len(v.Fields) || !sameShape(variants[0].Fields[n], v.Fields[n]) {
				return n, false
			}
			if value, ok := v.Fields[n].constant(); ok {
				values[value] = true
				constants++
			}
		}
		if constants == len(variants) && len(values) > 1 {
			return n + 1, true
		}
	}
}

// sameShape reports whether two fields are always there, and read alike from a
// fixed number of bytes.
func sameShape(a, b field) bool {
	m, fixed := width([]field{a})
	n, _ := width([]field{b})
	x, isNumber := a.integer()
	y, _ := b.integer()
	return fixed && m == n && a.Loop == nil && b.Loop == nil && x == y && (isNumber || a.Type == b.Type)
}
