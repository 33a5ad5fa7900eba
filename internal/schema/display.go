package schema

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"strconv"
	"time"
)

// A Display says how an integer is shown to people. It changes neither bytes nor JSON.
type Display uint8

// The displays.
const (
	AsDecimal  Display = iota
	AsHex              // with every digit of its width
	AsTime             // seconds since 1970
	AsFiletime         // units of 100 ns since 1601, as Windows counts
	AsLetters          // a character for each byte, the most significant first
)

var displayWords = [...]string{AsHex: "hex", AsTime: "time", AsFiletime: "filetime", AsLetters: "letters"}

// String returns the word that follows "as" in a schema, or "" for decimal.
func (d Display) String() string { return displayWords[d] }

// Show returns v as the type's display asks. A zero is no time and has no letters, so it
// stays a number.
func (t *Int) Show(v uint64) string {
	const (
		filetimeUnits  = 10_000_000     // in a second
		filetimeToUnix = 11_644_473_600 // seconds from 1601 to 1970
	)
	switch {
	case t.Display == AsHex:
		return fmt.Sprintf("0x%0*x", (t.Bits+3)/4, v)
	case t.Display == AsDecimal || v == 0:
		return t.Format(v)
	case t.Display == AsLetters:
		return strconv.QuoteToASCII(string(binary.BigEndian.AppendUint64(nil, v)[(64-bits.Len64(v))/8:]))
	case t.Display == AsFiletime:
		v = v/filetimeUnits - filetimeToUnix
	}
	return time.Unix(int64(v), 0).UTC().Format(time.DateTime + " UTC")
}
