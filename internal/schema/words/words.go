// Package words is the one list of the schema language's words. The language server reads it,
// and the editors' grammars and the workbench's list are generated from it.
package words

import (
	"fmt"
	"regexp"
	"slices"
)

//go:generate go run ../../cmd/wordgen ../../..

// A Word is a keyword or a built-in type, and what it means in a sentence.
type Word struct{ Name, Doc string }

// Declarations start a line outside any block.
var Declarations = []Word{
	{"protocol", "Names the protocol that this file belongs to. In one file it has the block of settings."},
	{"const", "A number with a name: `const max_players = 8`."},
	{"feature", "A condition that holds from a client version on: `feature wide = client >= 7.0.33.1`."},
	{"type", "A shorthand for a type or, with a capital letter, an integer type of its own."},
	{"enum", "Names for the values of an integer: `enum Side: u8 { left = 0 }`."},
	{"flags", "Names for the bits of an integer: `flags Mode: u8 { hidden = 1 }`."},
	{"struct", "A layout that fields can have as their type."},
	{"group", "A header with a tag, whose value selects a message or another group."},
	{"message", "A packet: `message Join = Packet(1) from client { ... }`."},
	{"reserved", "Gives a size to ids that have no message: `reserved Packet(4, 7..9) { pad 2 }`."},
	{"session", "A table of numbers that one message leaves for later ones."},
	{"extern", "A type that is written in Go."},
}

// Settings start a line of the protocol's header.
var Settings = []Word{
	{"transport", "What carries the messages: `tcp` or `udp`."},
	{"port", "The usual port of servers. Further ports and ranges may follow it."},
	{"endian", "The byte order of numbers that name none: `big` or `little`."},
	{"framing", "How the end of a message is found: by its `length`, by its `id`, or by its `datagram`."},
	{"initialisms", "Words that generated names write in capitals."},
	{"states", "The groups that a connection may be in. It starts in the first."},
	{"prelude", "A group of which one message may open a connection."},
	{"after", "What a message does to its connection: `after Hello: enter Play`."},
}

// Statements start a line of a layout.
var Statements = []Word{
	{"if", "Fields that are there only if a condition holds."},
	{"switch", "Chooses fields by the value of an earlier one."},
	{"include", "Puts the statements of a struct in this place."},
	{"pad", "Bytes that are written as zeros and ignored when read: `pad 4`, `pad 3 bits`."},
	{"align", "Pads to the next whole byte."},
	{"remember", "Stores a field for later messages: `remember table[key] = field`."},
	{"tag", "The field of a group that selects the member. As `tag(field)`, the tag that nested messages share."},
	{"example", "Bytes and the values that they mean, which are checked: `example \"01 02\" { lane = 2 }`."},
}

// Cases start a line of a switch.
var Cases = []Word{
	{"case", "The fields for these values: `case a, 4..7 { ... }`."},
	{"else", "What applies if nothing before it does."},
}

// Attributes follow a field's type.
var Attributes = []Word{
	{"in", "The valid values: `in 0..127, 255`. In a condition, whether a value is among these."},
	{"max", "More units than this is an error: `max(64)`."},
	{"terminated", "The text keeps its last unit for a NUL, and ends at the first."},
	{"as", "How the number is shown to people. It changes no bytes."},
	{"default", "A bit comes first. If it is 0 the field has this value, and nothing follows."},
	{"preset", "The value that a new message starts with. It changes no bytes."},
	{"secret", "The value is masked wherever it is shown."},
	{"public", "The value tells nothing about a person, so a scrubbed capture keeps it."},
	{"chosen", "The server picks the value anew in each run, so a replay carries it over."},
	{"varies", "It differs from run to run, as a time does, so a comparison leaves it out."},
	{"opaque", "The meaning of these bytes is unknown."},
	{"omissible", "Some senders end the message before this field."},
	{"compressed", "A zlib stream, and the most bytes that it may inflate to: `compressed(zlib, 65536)`."},
}

// Derivations follow the "=" of a field that is computed.
var Derivations = []Word{
	{"size", "The number of bytes in a later field or, as `size(rest)`, in all that follows."},
	{"count", "The number of units or items in a later field."},
	{"packed", "The number of bytes in a later field after compression."},
	{"untrusted", "The length is written, but not used to read."},
	{"crc32", "The CRC-32 of all that follows: `crc32(rest)`."},
	{"trailing", "The checksum's own bytes stand at the end of the message."},
	{"recall", "Takes the value that an earlier message has stored: `recall table[key]`."},
}

// Operators stand in conditions.
var Operators = []Word{
	{"remaining", "Holds if a whole byte is left or, as `remaining(N)`, N bits."},
	{"has", "Holds if any of these flags is set."},
	{"not", "Holds if the condition after it does not."},
	{"and", "Holds if both conditions do."},
	{"or", "Holds if either condition does."},
}

// Actions follow the colon of an "after".
var Actions = []Word{
	{"enter", "Later messages are read in this state."},
	{"compress", "Later messages are compressed from a size on: `compress zlib from threshold`."},
	{"unreadable", "What follows cannot be read, as when encryption begins."},
}

// Others each have one place of their own.
var Others = []Word{
	{"from", "Who sends it: `client`, `server` or `both`."},
	{"for", "Which side it applies to: `client`, `server` or `both`."},
	{"version", "The client's version in this example."},
	{"checked", "Values that have no name are out of range."},
	{"flag", "This member is a bit, which may be joined with a value."},
	{"optional", "A bit, and after a 1 the value."},
	{"until", "The sequence ends at a unit of this value: `[until 0]utf8`."},
	{"bits", "The padding is counted in bits."},
}

// Choices has the values that may follow a word.
var Choices = map[string][]string{
	"transport":  {"tcp", "udp"},
	"endian":     {"big", "little"},
	"framing":    {"length", "id", "datagram"},
	"from":       {"client", "server", "both"},
	"for":        {"client", "server", "both"},
	"as":         {"hex", "time", "filetime", "letters"},
	"compress":   {"zlib"},
	"compressed": {"zlib"},
}

// IntegerPattern matches the names of numbers, which have too many widths to be listed in [Types].
const IntegerPattern = `[uif][0-9]+(le|be)?`

// Types are the built-in types, with the usual widths of numbers.
var Types = slices.Concat(
	each("An unsigned integer.", "u8", "u16", "u32", "u64"),
	each("An unsigned integer, with its low byte first.", "u16le", "u32le", "u64le"),
	each("An unsigned integer, with its high byte first.", "u16be", "u32be", "u64be"),
	each("A signed integer.", "i8", "i16", "i32", "i64"),
	each("An IEEE 754 number.", "f32", "f64"),
	each("An unsigned LEB128 varint.", "leb16", "leb32", "leb64"),
	each("An unsigned integer with each leading zero byte as one bit, as RakNet compresses.", "c16", "c32", "c64"),
	each("Text in this encoding, after an extent.", "utf8", "utf16", "utf16le", "utf16be", "latin1"),
	[]Word{
		{"mutf8", "Text in Java's modified UTF-8, after an extent."},
		{"byte", "Bytes, after an extent."},
		{"bit", "One bit or, after an extent, a run of bits."},
		{"bool", "One byte, which is true unless it is 0."},
		{"ipv4", "An address in network order."},
		{"ipv4le", "An address with its bytes reversed."},
		{"uuid", "Sixteen bytes that are shown as a UUID."},
	},
)

func each(doc string, names ...string) (words []Word) {
	for _, name := range names {
		words = append(words, Word{name, doc})
	}
	return words
}

// Keywords are all the words but the types.
var Keywords = slices.Concat(
	Declarations, Settings, Statements, Cases, Attributes, Derivations, Operators, Actions, Others,
)

var anyInteger = regexp.MustCompile(`^([ui])([0-9]+)(le|be)?$`)

// Describe returns what a keyword or a built-in type means, and "" for any other word.
func Describe(name string) string {
	for _, word := range slices.Concat(Keywords, Types) {
		if word.Name == name {
			return word.Doc
		}
	}
	parts := anyInteger.FindStringSubmatch(name)
	if parts == nil {
		return ""
	}
	phrases := map[string]string{
		"u": "An unsigned", "i": "A signed", "le": ", with its low byte first", "be": ", with its high byte first",
	}
	return fmt.Sprintf("%s integer of %s bits%s.", phrases[parts[1]], parts[2], phrases[parts[3]])
}

// Names returns the names of some words.
func Names(words []Word) []string {
	names := make([]string, len(words))
	for i, word := range words {
		names[i] = word.Name
	}
	return names
}
