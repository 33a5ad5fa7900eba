package lu_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// A sample is a file of the tests of lcdr/lu_packets, many of them cut from live traffic.
type sample struct {
	File, Message, Kind, From string
	Prefix                    vectors.Hex // what the file lacks of a whole packet
	Decoded                   string      // as that project's Rust prints it
}

// Comparing the engines includes that the run-time one gives the bytes back.
func TestSamples(t *testing.T) {
	session := new(wire.Session)
	for _, s := range vectors.Lines[sample](t, "data/lu_packets/index.jsonl") {
		// Neither is a whole message: that pong lacks its second time.
		if s.Kind == "replica component" || s.Message == "ConnectedPong" {
			continue
		}
		t.Run(s.File, func(t *testing.T) {
			data, err := os.ReadFile(vectors.Path(t, "data/lu_packets/"+s.File))
			if err != nil {
				t.Fatal(err)
			}
			ctx := vectors.Vector{From: s.From}.Context()
			ctx.Session = session
			m := engines.Compare(t, append(s.Prefix, data...), ctx)
			if m.Err != nil {
				t.Fatal(m.Err)
			}
			s.checkName(t, m.Root.Value.(string))
			s.checkValues(t, m.Root)
		})
	}
}

func (s sample) checkName(t *testing.T, name string) {
	// Some files are named after a group, and the message's name is then further in.
	theirs := append(rustType.FindAllString(s.Decoded, 6), s.Message, spellings[s.Message])
	agrees := slices.ContainsFunc(theirs, func(their string) bool { return namesAgree(name, their) })
	if name == dynamic.UnknownName || !agrees && s.Message != "UserMessage" {
		t.Errorf("it decodes as %s", name)
	}
}

func (s sample) checkValues(t *testing.T, root *dynamic.Node) {
	name := root.Value.(string)
	got, want := ourValues(t, root), theirValues(s.Decoded, name)
	if s.Kind == "game message" {
		got = got[1:] // They leave out the subject.
		if !slices.EqualFunc(got, want, value.is) {
			t.Errorf("got the values\n%q, want\n%q", got, want)
		}
		return
	}

	// Of other packets they print only some fields, and of two in an order of their own.
	inOrder := name != "LoginResponse" && name != "AddFriendResponse"
	for _, their := range want {
		i := slices.IndexFunc(got, func(v value) bool { return v.is(their) })
		switch {
		case i < 0:
			t.Fatalf("%q is not among the remaining values %q", their, got)
		case inOrder:
			got = got[i+1:]
		default:
			got = slices.Delete(got, i, i+1)
		}
	}
}

var (
	rustType  = regexp.MustCompile(`[A-Z]\w+`)
	rustMap   = regexp.MustCompile(`(?:lnv|amf3)! \{((?:"(?:\\.|[^"])*"|[^}])*)\}`)
	rustToken = regexp.MustCompile(`b?"(?:\\.|[^"])*"|[\w.!-]+(?::|\(| \{)?`)
	rustWidth = regexp.MustCompile(`[iuf](32|64)$`)
)

// theirValues returns the values in Rust's text, in order. Names of fields and of
// types are left out, and a map, which has no order, becomes one value.
func theirValues(text, message string) (values []string) {
	if at := rustMap.FindStringSubmatchIndex(text); at != nil {
		entries := unordered(theirValues(text[at[2]:at[3]], message))
		return slices.Concat(theirValues(text[:at[0]], message), []string{entries}, theirValues(text[at[1]:], message))
	}
	for _, token := range rustToken.FindAllString(text, -1) {
		switch last := token[len(token)-1:]; {
		case last == `"`:
			unquoted, _ := strconv.Unquote(strings.TrimPrefix(token, "b"))
			values = append(values, unquoted)
		case strings.ContainsAny(last, ":({!"), namesAgree(message, token):
		case token[0] <= '9':
			values = append(values, number(rustWidth.ReplaceAllString(token, "")))
		default:
			values = append(values, token)
		}
	}
	return values
}

func number(text string) string {
	if f, err := strconv.ParseFloat(text, 32); err == nil && strings.ContainsAny(text, ".e") {
		return fmt.Sprint(float32(f))
	}
	return text
}

func unordered(values []string) string { return fmt.Sprint(slices.Sorted(slices.Values(values))) }

// A value is one of ours. They may give an enum's member by number or by name.
type value struct{ text, member string }

func (v value) is(theirs string) bool {
	if v.member != "" && (fold(v.member) == fold(theirs) || v.member == spellings[theirs]) {
		return true
	}
	return v.text == theirs || v.text != "" && v.text == spellings[theirs]
}

func ourValues(t *testing.T, n *dynamic.Node) (values []value) {
	switch typ := fmt.Sprint(n.Type); {
	case strings.HasPrefix(n.Name, "_spare"):
		t.Errorf("%d bits are left over", n.End-n.Start)
	case !n.HasValue() || n.Computed:
	case n.Kind == dynamic.Absent:
		return []value{{text: "None"}}
	case typ == "Quat" && n.Defaulted:
		return []value{{text: "0"}, {text: "0"}, {text: "0"}, {text: "1"}} // they take w to be last
	case typ == "LDFText":
		return []value{{text: unordered(ldfValues(t, n.Field("text").Value.(string)))}}
	case n.Name == "database_checksum": // text to us, and bytes to them
		return ourValues(t, &dynamic.Node{Value: []byte(n.Value.(string))})
	case typ == "AMF3":
		return []value{{text: unordered(flatten(n.Value))}}
	case n.Kind != dynamic.Leaf:
		for _, child := range n.Children {
			values = append(values, ourValues(t, child)...)
		}
	case schema.IntOf(n.Type) != nil:
		v := n.Value.(uint64)
		return []value{{schema.IntOf(n.Type).Format(v), fmt.Sprint(&schema.Number{Type: n.Type, Value: v})}}
	default:
		for _, text := range flatten(n.Value) {
			values = append(values, value{text: text})
		}
	}
	return values
}

func ldfValues(t *testing.T, text string) (values []string) {
	entries, err := lu.LDFText{Text: text}.Entries()
	if err != nil {
		t.Error(err)
	}
	for _, entry := range entries {
		values = append(values, entry.Key, fmt.Sprint(entry.Value()))
	}
	return values
}

func flatten(v any) (values []string) {
	switch v := v.(type) {
	case []wire.Field:
		for _, field := range v {
			values = append(append(values, field.Name), flatten(field.Value)...)
		}
	case []any:
		for _, item := range v {
			values = append(values, flatten(item)...)
		}
	case []byte:
		for _, b := range v {
			values = append(values, fmt.Sprint(b))
		}
	case float64:
		values = []string{fmt.Sprint(float32(v))}
	default:
		values = []string{fmt.Sprint(v)}
	}
	return values
}

// spellings gives what we call a message, a member of an enum or a value of theirs.
var spellings = map[string]string{
	"SetMountInventoryId":   "RemoveBuffsAppliedByObject", // they give it the id of its neighbour
	"UpdateFreeTrialStatus": "ServerStates",

	"4294967295": "-1", // their LOT is unsigned
	"true":       "1",

	"Default":                  "items",
	"Rejected":                 "declined",
	"EverythingWorked":         "saved",
	"ActivityStart":            "start",
	"Bank":                     "vault",
	"Model":                    "models",
	"Brick":                    "bricks",
	"BrickInBbb":               "bricks_in_build",
	"ModuleInUse":              "modules_in_use",
	"FailDismountBeforeMoving": "mounted",
	"Unmoderated":              "pending",
	"DigAtPosition":            "dig",
	"PickingModelUp":           "picked_up",
	"TopSocial":                "friends",
	"MissionOfferer":           "0",
}
