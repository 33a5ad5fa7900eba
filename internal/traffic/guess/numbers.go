package guess

import "fmt"

// length finds a number that is the size of what follows it, or of the whole message. If the
// sizes differ, any small constant may be added to it.
func (c *comparison) length() *match {
	const mostAdded = 64
	if c.hasLength {
		return nil
	}
	shortest, longest := c.span(func(rest []byte) int { return len(rest) })
	first := c.samples[0]
	for _, n := range c.numbers() {
		added := func(s sample) int64 { return int64(n.read(s.rest)) - int64(len(s.rest)-n.size) }
		extra, before := added(first), int64(first.size-len(first.rest)+n.size)
		likely := extra == before || extra == 0
		if shortest == longest {
			likely = likely && longest-n.size >= minChanceLength
		} else {
			likely = extra >= 0 && extra <= mostAdded
		}
		if !likely || !c.all(func(s sample) bool { return added(s) == extra }) {
			continue
		}
		m := &match{"length", c.spell(n) + " = size(rest)", "The size of what follows.", fixed(n.size)}
		if extra > 0 {
			m.typ += fmt.Sprint(" + ", extra)
		}
		if extra == before {
			m.note = "The size of the whole message."
		}
		return m
	}
	return nil
}

// minChanceLength is the least size that a number which never changes is taken to be. Smaller
// ones are too often there by chance.
const minChanceLength = 4

// list finds a count of items of one size, which fill the rest of the message.
func (c *comparison) list() *match {
	const largestItem = 256
	for _, n := range c.numbers() {
		least, greatest := c.values(n)
		_, longest := c.span(func(rest []byte) int { return len(rest) - n.size })
		if least == greatest {
			continue
		}
		item := uint64(longest) / greatest
		fills := func(s sample) bool { return n.read(s.rest)*item == uint64(len(s.rest)-n.size) }
		if item >= 2 && item <= largestItem && c.all(fills) {
			note := fmt.Sprintf("%s items of %d bytes.", between(least, greatest), item)
			typ := fmt.Sprintf("[%s][%d]byte", c.spell(n), item)
			return &match{"list", typ, note, func(rest []byte) int { return len(rest) }}
		}
	}
	return nil
}

// counter finds a number that mostly rises by one, from a message to the next of its connection.
func (c *comparison) counter() *match {
	const leastSteps = 2
	for _, n := range c.numbers() {
		previous, steps, rises := map[int]uint64{}, 0, 0
		for _, s := range c.samples {
			v := n.read(s.rest)
			if last, seen := previous[s.connection]; seen {
				steps++
				if v == (last+1)%(1<<(8*n.size)) {
					rises++
				}
			}
			previous[s.connection] = v
		}
		if steps >= leastSteps && rises*4 >= steps*3 && !c.hasStrayTop(n) {
			least, greatest := c.values(n)
			return &match{"counter", c.spell(n), between(least, greatest) + ", rising by 1.", fixed(n.size)}
		}
	}
	return nil
}

// hasStrayTop reports whether a wide number's top byte never changes and is not 0, and so is
// likelier another field's.
func (c *comparison) hasStrayTop(n number) bool {
	top := 0
	if n.little {
		top = n.size - 1
	}
	return c.isConstant(top) && c.samples[0].rest[top] != 0
}
