package world

import (
	"strings"
	"unicode/utf8"

	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

var (
	selfID   = worlds.ObjID{Short: worlds.SelfID}
	serverID = worlds.ObjID{Short: worlds.ServerID}
)

// isForProgram reports whether a line is for the client, as a gesture is, and not for its user.
func isForProgram(text string) bool { return strings.HasPrefix(text, "&|+") }

func longID(name string) worlds.ObjID { return worlds.ObjID{Short: worlds.LongID, Name: name} }

// appendFrame appends m, and reports whether it fits in a frame. If not, it
// appends nothing.
func appendFrame(b []byte, m wire.Message) (_ []byte, fits bool) {
	b, err := m.Append(b, wire.Context{From: wire.Server})
	return b, err == nil
}

// frame encodes a message whose parts are known to be short enough.
func frame(m wire.Message) []byte {
	b, _ := appendFrame(nil, m)
	return b
}

// appendCombined appends packets of one type, in as few frames as hold them.
func appendCombined(b []byte, packets []wire.Message) []byte {
	const (
		header = 3 // length, mark and type
		shared = 2 // An entry has no length and no type of its own.
	)
	if 1 < len(packets) && len(packets) < worlds.MaxFrame/4 { // As a rule they fit, and need no measuring.
		if b, fits := appendFrame(b, &worlds.Combined{Entries: packets}); fits {
			return b
		}
	}
	for len(packets) > 0 {
		count := 0
		for size := header; count < len(packets); count++ {
			measured, _ := appendFrame(b, packets[count])
			size += len(measured) - len(b) - shared
			b = measured[:len(b)] // The array may have grown, and is worth keeping.
			if size > worlds.MaxFrame {
				break
			}
		}
		if count <= 1 {
			b, _ = appendFrame(b, packets[0])
		} else {
			b, _ = appendFrame(b, &worlds.Combined{Entries: packets[:count]})
		}
		packets = packets[max(count, 1):]
	}
	return b
}

// appendProperties appends an object's properties, in as many frames as they
// need. It leaves out one that no frame can hold.
func appendProperties(b []byte, about worlds.ObjID, list []worlds.Property) []byte {
	start, first := len(b), 0 // of the frame being filled, and of its properties
	var trial []byte
	for next := 0; next < len(list); {
		var fits bool
		trial, fits = appendFrame(trial[:0], &worlds.PropUpd{ObjID: about, Properties: list[first : next+1]})
		switch {
		case fits:
			b = append(b[:start], trial...)
			next++
		case first == next:
			next++
			fallthrough
		default:
			start, first = len(b), next
		}
	}
	return b
}

// lines returns a user's text as the packets that wrap makes, split between
// characters as need be. Text for the program is whole or not at all.
func lines(text string, wrap func(piece string) wire.Message) (b []byte) {
	if b, fits := appendFrame(nil, wrap(text)); fits || isForProgram(text) {
		return b
	}
	space := worlds.MaxFrame - len(frame(wrap("")))
	for text != "" {
		end := fittingPrefix(text, space)
		if isForProgram(text[end:]) { // The client would hide a piece that began so.
			end = fittingPrefix(text, wire.ModifiedUTF8.Units(text[:end])-1)
		}
		b, _ = appendFrame(b, wrap(text[:end]))
		text = text[end:]
	}
	return b
}

// fittingPrefix returns the length of the whole characters at the start of text
// that take no more than space on the wire. It does not range over the text,
// which would cut up half a surrogate pair.
func fittingPrefix(text string, space int) (end int) {
	for end < len(text) {
		next := end + 1
		for next < len(text) && !utf8.RuneStart(text[next]) {
			next++
		}
		space -= wire.ModifiedUTF8.Units(text[end:next])
		if space < 0 {
			break
		}
		end = next
	}
	return end
}

// Notice returns a line from the server, as packets.
func Notice(text string) []byte { return chatLines(ServerName, text) }

func chatLines(sender, text string) []byte {
	return lines(text, func(piece string) wire.Message {
		return &worlds.Text{ObjID: selfID, Sender: longID(sender), Text: piece}
	})
}

func whisperLines(sender, text string) []byte {
	return lines(text, func(piece string) wire.Message {
		return &worlds.Whisper{ObjID: selfID, Sender: longID(sender), Text: piece}
	})
}
