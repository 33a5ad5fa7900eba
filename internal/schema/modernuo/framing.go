package modernuo

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// headerFields counts the id, and the length if there is one.
func headerFields(sized bool) int {
	if sized {
		return 2
	}
	return 1
}

func (v variant) hasLength() bool {
	if len(v.Fields) < 2 {
		return false
	}
	n, ok := v.Fields[1].integer()
	return ok && n.bytes == 2 && fold(string(v.Fields[1].Name)) == "length"
}

// bytes returns the size of a layout that has no length: the one stated, or else
// that of its fields.
func (v variant) bytes() (int, bool) {
	if n, ok := v.Size.size(); ok {
		return n, true
	}
	return width(v.Fields)
}

// framing reports whether a length follows the id. It fails if nothing tells
// where the packet ends.
func (p *packet) framing() (sized bool, err error) {
	layouts := p.layouts()
	sized = layouts[0].hasLength()
	for _, v := range layouts {
		if len(v.Fields) == 0 {
			return false, errors.New("it lists no fields")
		}
		first := v.Fields[0]
		if id, ok := first.constant(); !ok || uint8(id) != p.id || !sameShape(first, field{Type: "byte"}) {
			return false, fmt.Errorf("its first field, %q, is not a byte with the value of its id", first.Name)
		}
		if v.hasLength() != sized {
			return false, errors.New("only some of its variants have a Length")
		}
		if _, ok := v.bytes(); !sized && (!ok || p.IsDynamic) {
			return false, errors.New("its size varies, and no Length follows its id")
		}
	}
	if sized {
		return true, nil
	}
	for _, era := range partition(layouts, variant.since) {
		if sizes := partition(era, func(v variant) int { n, _ := v.bytes(); return n }); len(sizes) > 1 {
			return false, fmt.Errorf("its variants %q and %q differ in size, and no client version tells them apart",
				sizes[0][0].Name, sizes[1][0].Name)
		}
	}
	return false, nil
}

// subHeader returns the fields after the length, up to the one whose value is the
// sub-command.
func (p *packet) subHeader() (header []field, _ error) {
	if sized, err := p.framing(); err != nil {
		return nil, err
	} else if !sized {
		return nil, errors.New("it is a sub-command, and no Length follows its id")
	}
	for _, v := range p.layouts() {
		fields := v.Fields[headerFields(true):]
		i := slices.IndexFunc(fields, func(f field) bool { n, ok := f.constant(); return ok && n == int64(p.sub) })
		if i < 0 {
			return nil, errors.New("none of its fields has the value of its sub-command")
		}
		if header == nil {
			header = fields[:i+1]
		}
		if !slices.EqualFunc(header, fields[:i+1], sameShape) {
			return nil, errors.New("its sub-command is not at a fixed place")
		}
	}
	return header, nil
}

// checkSize compares a layout's stated size with its fields, and returns a comment
// if they differ. With no length on the wire to say which is right, the fields
// become bytes.
func (s *scope) checkSize(v *variant) string {
	stated, known := v.bytes()
	sum, fixed := width(v.Fields)
	why := fmt.Sprintf("its size is %d, but its fields add up to %d", stated, sum)
	if !fixed {
		why = fmt.Sprintf("its size is %d, but that of its fields varies", stated)
	}
	if v.Name != "" {
		why = fmt.Sprintf("variant %q: %s", v.Name, why)
	}
	switch {
	case !known || fixed && sum == stated:
	case s.sized:
		return s.note("", "%s; the Length on the wire decides", why)
	default:
		note := s.note("", "%s; kept as bytes", why) + describe(v.Fields[1:])
		v.Fields = slices.Clone(v.Fields[:1])
		if stated > 1 {
			v.Fields = append(v.Fields, field{Name: "Data", Type: "bytes", Size: text(strconv.Itoa(stated - 1))})
		}
		return note
	}
	return ""
}

// width returns the bytes that the fields take, if that is fixed.
func width(fields []field) (sum int, fixed bool) {
	for _, f := range fields {
		n, ok := f.width()
		sum += n
		if !ok || f.Condition != "" || sum > maxPacket {
			return 0, false
		}
	}
	return sum, true
}

func (f field) width() (int, bool) {
	if f.Loop != nil {
		count, ok := f.Loop.CountField.size()
		item, fixed := width(f.Loop.Fields)
		return count * item, ok && fixed && item > 0 && count <= maxPacket/item
	}
	if f.Size != "" {
		return f.Size.size()
	}
	unit, count := f.array()
	n, ok := integers[unit]
	if unit == "bool" {
		n.bytes, ok = 1, true
	}
	return n.bytes * max(count, 1), ok
}
