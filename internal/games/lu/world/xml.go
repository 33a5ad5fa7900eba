package world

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
func (ch *Character) xml(gm lu.GMLevel, now, most Vitals) string {
	look := &ch.Look
	var out strings.Builder
	tag("obj", "v", 1).with(
		tag("mf", "hc", look.HairColor, "hs", look.HairStyle, "hd", 0, "t", look.ShirtColor, "l", look.PantsColor,
			"hdc", 0, "cd", look.ShirtStyle, "lh", look.LeftHand, "rh", look.RightHand,
			"es", look.Eyebrows, "ess", look.Eyes, "ms", look.Mouth),
		ch.charXML(gm),
		tag("dest", "hm", most.Health, "hc", now.Health, "im", most.Imagination, "ic", now.Imagination,
			"am", most.Armor, "ac", now.Armor, "d", 0),
		ch.inventoryXML(),
		tag("lvl", "l", ch.Progress.level(), "cv", 1, "sb", firstSpeed+ch.Progress.ExtraSpeed),
	).withList("flag", ch.flagsXML()).
		withList("res", ch.checkpointsXML()).
		withList("mis", ch.missionsXML()).
		write(&out)
	return out.String()
}

func (ch *Character) charXML(gm lu.GMLevel) element {
	done := &ch.Progress
	var statistics strings.Builder
	for _, n := range done.Statistics {
		fmt.Fprint(&statistics, n, ";")
	}
	char := tag("char", "acct", ch.Account, "cc", ch.Coins, "gm", uint8(gm), "ft", 0,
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
	var emotes []element
	for _, id := range done.Emotes {
		emotes = append(emotes, tag("e", "id", id))
	}
	return char.withList("ue", emotes).withList("zs", zones)
}

func (ch *Character) inventoryXML() element {
	contents := map[lu.Bag][]element{lu.BagItems: nil, lu.BagBricks: nil, lu.BagModels: nil}
	for _, it := range ch.Items {
		e := tag("i", "l", it.LOT, "id", it.ID, "s", it.Slot, "c", it.Count,
			"eq", wire.BoolByte(it.Worn), "b", wire.BoolByte(it.Bound))
		if it.Parts != "" {
			e = e.with(tag("x", "ma", "0:"+strings.ReplaceAll(strings.TrimSuffix(it.Parts, ";"), ";", "+")))
		}
		contents[it.Bag] = append(contents[it.Bag], e)
	}
	sizes, items := tag("bag"), tag("items")
	for _, bag := range slices.Sorted(maps.Keys(contents)) {
		sizes = sizes.with(tag("b", "t", uint32(bag), "m", ch.slotsIn(bag)))
		items = items.with(tag("in", "t", uint32(bag)).with(contents[bag]...))
	}
	return tag("inv").with(sizes, items)
}

// flagsXML packs the flags into words of 64.
func (ch *Character) flagsXML() (packed []element) {
	words := make(map[int32]uint64)
	for _, flag := range ch.Progress.Flags {
		words[flag/64] |= 1 << (flag % 64)
	}
	for _, index := range slices.Sorted(maps.Keys(words)) {
		packed = append(packed, tag("f", "id", index, "v", words[index]))
	}
	return packed
}

func (ch *Character) checkpointsXML() (all []element) {
	for _, mapID := range slices.Sorted(maps.Keys(ch.Progress.Checkpoints)) {
		at := ch.Progress.Checkpoints[mapID]
		all = append(all, tag("r", "w", mapID, "x", at.X, "y", at.Y, "z", at.Z))
	}
	return all
}

// missionsXML returns the lists of finished and of current missions, or nothing.
func (ch *Character) missionsXML() []element {
	if len(ch.Missions) == 0 {
		return nil
	}
	done, current := tag("done"), tag("cur")
	for _, id := range slices.Sorted(maps.Keys(ch.Missions)) {
		r := ch.Missions[id]
		if r.timesCompleted() > 0 {
			done = done.with(tag("m", "id", id, "cct", r.timesCompleted(), "cts", r.Completed))
		}
		if !r.underWay() {
			continue
		}
		m := tag("m", "id", id, "o", r.Order)
		for task, count := range r.Counts {
			m = m.with(tag("sv", "v", count))
			for _, key := range r.Collected[task] {
				m = m.with(tag("sv", "v", key))
			}
		}
		current = current.with(m)
	}
	return []element{done, current}
}
