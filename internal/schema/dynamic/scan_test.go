package dynamic_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
)

// objects returns what EachLine finds, each as its line number and its text without white space.
func objects(t testing.TB, r io.Reader) (found []string) {
	err := dynamic.EachLine(r, func(number int, text []byte) error {
		found = append(found, fmt.Sprint(number, strings.Join(strings.Fields(string(text)), "")))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func TestEachLineFindsObjectsHoweverTheyAreLaidOut(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"lines":              {"{\"a\":1}\r\n\r\n{\"b\":{}}", `1{"a":1} 3{"b":{}}`},
		"spread":             {"{\n \"a\": {\n }\n}\n{\n}\n", `1{"a":{}} 5{}`},
		"array":              {"[\n  {\n    \"a\": [1]\n  },\n  {\n  }\n]\n", `2{"a":[1]} 5{}`},
		"array on one line":  {`[{"a":1},{"b":2}]`, `1{"a":1} 1{"b":2}`},
		"no indentation":     {"{\n\"a\": [\n{\n},\n{\n}\n]\n}\n", `1{"a":[{},{}]}`},
		"braces in strings":  {`{"a":"}\"{\\"}` + "\n{}", `1{"a":"}\"{\\"} 2{}`},
		"cut after a comma":  {"{\"a\":1,\n{\"b\":2}\n", `1{"a":1, 2{"b":2}`},
		"cut within a text":  {"{\"a\":\"x\n{\"b\":2}\n", `1{"a":"x 2{"b":2}`},
		"spread, and cut":    {"{\n\"a\": 1\n{\n}\n", `1{"a":1 3{}`},
		"other text between": {"see \"this {\n{}\nend", `1see"this{ 2{} 3end`},
	} {
		if got := strings.Join(objects(t, strings.NewReader(test.text)), " "); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

// Fed byte by byte, a scan that starts over for each read would take hours.
func TestEachLineLooksAtALongLineOnce(t *testing.T) {
	line := `{"a":"` + strings.Repeat("x", 4<<20) + `"}`
	if found := objects(t, iotest.OneByteReader(strings.NewReader(line))); len(found) != 1 || found[0] != "1"+line {
		t.Errorf("found %d objects", len(found))
	}
}

func FuzzEachLineIgnoresHowTheInputIsCut(f *testing.F) {
	f.Add("[\n{\n\"a\": \"\\\"\"\n},{\"b\":\n{}\nx")
	f.Fuzz(func(t *testing.T, text string) {
		whole, bytewise := objects(t, strings.NewReader(text)), objects(t, iotest.OneByteReader(strings.NewReader(text)))
		if !slices.Equal(whole, bytewise) {
			t.Errorf("read whole it has %q, and byte by byte %q", whole, bytewise)
		}
	})
}
