package hexdump_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/traffic/hexdump"
)

func TestPartsAreLinesArraysAndPackets(t *testing.T) {
	for text, want := range map[string]string{
		"01 02\r\n\r\n0304\n05":                          "0102 0304 05 ",
		"# first\n01 02 // ping\n03\n":                   "0102 03 ",
		"char a[] = {\n0x01,\n0x02 };\nb = { 0x03 };":    "0102 03 ",
		"\"\\x01\" \\\n\"\\x02\"\n\"\\x03\"":             "0102 03 ",
		"0000  01 02  ..\n0002  03  .\n0000  04 05  ..":  "010203 0405 ",
		"0100 0102 0304 0506 0708\n0108 090a":            "0102030405060708090a ",
		"0100 0102 0304 0506 0708\n0200 090a\n0300 0b0c": "01000102030405060708 0200090a 03000b0c ",
		"01\n\n0g": `01 line 3, column 2: 'g' is not a hex digit`,
	} {
		got := ""
		if err := hexdump.Follow(strings.NewReader(text), func(part []byte) { got += fmt.Sprintf("%x ", part) }); err != nil {
			got += err.Error()
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestALineIsVisitedBeforeTheNextComes(t *testing.T) {
	r, w := io.Pipe()
	parts := make(chan []byte)
	go func() {
		defer close(parts)
		if err := hexdump.Follow(r, func(part []byte) { parts <- part }); err != nil {
			t.Error(err)
		}
	}()
	for _, line := range []string{"0008 01 01 03 416e6e", "22 05 01"} {
		_, _ = fmt.Fprintln(w, line)
		if got := fmt.Sprintf("%x", <-parts); got != strings.ReplaceAll(line, " ", "") {
			t.Errorf("%s gives %s", line, got)
		}
	}
	_ = w.Close()
	<-parts
}
