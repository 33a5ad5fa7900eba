package server

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// An element is a node of the character's XML, which has no text.
type element struct {
	name       string
	attributes []any // names and values, in turns
	children   []element
}

func tag(name string, attributes ...any) element { return element{name: name, attributes: attributes} }

func (e element) with(children ...element) element {
	e.children = append(e.children, children...)
	return e
}

// withList adds an element that holds the entries, if there are any.
func (e element) withList(name string, entries []element) element {
	if len(entries) == 0 {
		return e
	}
	return e.with(tag(name).with(entries...))
}

// write closes an empty element in its own tag, as the game's saves do and package
// xml cannot.
func (e element) write(out *strings.Builder) {
	out.WriteString("<" + e.name)
	for pair := range slices.Chunk(e.attributes, 2) {
		fmt.Fprintf(out, ` %s="`, pair[0])
		_ = xml.EscapeText(out, fmt.Append(nil, pair[1])) // A Builder does not fail.
		out.WriteByte('"')
	}
	if len(e.children) == 0 {
		out.WriteString("/>")
		return
	}
	out.WriteByte('>')
	for _, child := range e.children {
		child.write(out)
	}
	out.WriteString("</" + e.name + ">")
}

// fitsXML reports whether XML 1.0 has a way to write every character of the text.
func fitsXML(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
	})
}

// xml returns the character as the client loads it.
func (ch *character) xml(gm lu.GMLevel) string {
	look := &ch.look
	var out strings.Builder
	tag("obj", "v", 1).with(
		tag("mf", "hc", look.HairColor, "hs", look.HairStyle, "hd", 0, "t", look.ShirtColor, "l", look.PantsColor, "hdc", 0,
			"cd", look.ShirtStyle, "lh", look.LeftHand, "rh", look.RightHand, "es", look.Eyebrows, "ess", look.Eyes, "ms", look.Mouth),
		ch.charXML(gm),
		tag("dest", "hm", maxHealth, "hc", maxHealth, "im", maxImagination, "ic", maxImagination, "am", 0, "ac", 0, "d", 0),
		ch.inventoryXML(),
		tag("lvl", "l", level, "cv", 1, "sb", runSpeed),
	).withList("flag", ch.flagsXML()).withList("res", ch.checkpointsXML()).withList("mis", ch.missionsXML()).write(&out)
	return out.String()
}

func (ch *character) charXML(gm lu.GMLevel) element {
	done := &ch.progress
	var statistics strings.Builder
	for _, n := range done.Statistics {
		fmt.Fprint(&statistics, n, ";")
	}
	char := tag("char", "acct", ch.account, "cc", ch.coins, "gm", uint8(gm), "ft", 0,
		"ls", done.Score, "stt", statistics.String(), "ttip", done.Tooltips)
	if done.Rocket != "" {
		char.attributes = append(char.attributes, "lcbp", done.Rocket)
	}

	var zones []element
	for _, mapID := range slices.Sorted(maps.Keys(done.ZoneStatistics)) {
		zone := tag("s", "map", mapID)
		for _, name := range slices.Sorted(maps.Keys(zoneStatistics)) {
			zone.attributes = append(zone.attributes, zoneStatistics[name], done.ZoneStatistics[mapID][name])
		}
		zones = append(zones, zone)
	}
	return char.withList("zs", zones)
}

func (ch *character) inventoryXML() element {
	contents := map[lu.Bag][]element{lu.BagItems: nil, lu.BagBricks: nil, lu.BagModels: nil}
	for _, it := range ch.items {
		e := tag("i", "l", it.lot, "id", it.id, "s", it.slot, "c", it.count, "eq", wire.BoolByte(it.worn), "b", wire.BoolByte(it.bound))
		if it.parts != "" {
			e = e.with(tag("x", "ma", "0:"+strings.ReplaceAll(strings.TrimSuffix(it.parts, ";"), ";", "+")))
		}
		contents[it.bag] = append(contents[it.bag], e)
	}
	sizes, items := tag("bag"), tag("items")
	for _, bag := range slices.Sorted(maps.Keys(contents)) {
		sizes = sizes.with(tag("b", "t", uint32(bag), "m", slotsIn(bag)))
		items = items.with(tag("in", "t", uint32(bag)).with(contents[bag]...))
	}
	return tag("inv").with(sizes, items)
}

// flagsXML packs the flags into words of 64.
func (ch *character) flagsXML() (packed []element) {
	words := make(map[int32]uint64)
	for _, flag := range ch.progress.Flags {
		words[flag/64] |= 1 << (flag % 64)
	}
	for _, index := range slices.Sorted(maps.Keys(words)) {
		packed = append(packed, tag("f", "id", index, "v", words[index]))
	}
	return packed
}

func (ch *character) checkpointsXML() (all []element) {
	for _, mapID := range slices.Sorted(maps.Keys(ch.progress.Checkpoints)) {
		at := ch.progress.Checkpoints[mapID]
		all = append(all, tag("r", "w", mapID, "x", at.X, "y", at.Y, "z", at.Z))
	}
	return all
}

// missionsXML returns the lists of finished and of current missions, or nothing.
func (ch *character) missionsXML() []element {
	if len(ch.missions) == 0 {
		return nil
	}
	done, current := tag("done"), tag("cur")
	for _, id := range slices.Sorted(maps.Keys(ch.missions)) {
		r := ch.missions[id]
		if r.State == lu.MissionStateComplete {
			done = done.with(tag("m", "id", id, "cct", 1, "cts", r.Completed))
			continue
		}
		m := tag("m", "id", id, "o", r.Order)
		for _, talks := range r.Talks {
			m = m.with(tag("sv", "v", talks))
		}
		current = current.with(m)
	}
	return []element{done, current}
}
