package lu

import (
	"encoding/xml"
	"strconv"
	"time"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
	"github.com/retrowire/retrowire/internal/traffic/replay"
)

var _ interface {
	replay.Pacer
	diff.Expander
} = tracker{}

// Pace implements [replay.Pacer], since skills have cooldowns.
func (tracker) Pace(message string) (action string, enough time.Duration) {
	if message == "StartSkill" {
		return "skill", 10 * time.Second
	}
	return "", 0
}

// Expand implements [diff.Expander] for a character's XML, which alone tells a client the ids of its items.
func (tracker) Expand(message *dynamic.Node) {
	if message.Text() != "CreateCharacter" {
		return
	}
	for _, entry := range message.All() {
		key, text := entry.Field("key"), entry.Field("text")
		if key == nil || key.Value != "xmlData" || text == nil {
			continue
		}
		var root element
		if document, _ := text.Value.(string); xml.Unmarshal([]byte(document), &root) == nil {
			*text = dynamic.Node{Name: text.Name, Kind: dynamic.Struct, Children: root.fields()}
		}
		return
	}
}

type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Children   []element  `xml:",any"`
}

// fields returns the attributes, and a list of the children of each name.
func (e *element) fields() (fields []*dynamic.Node) {
	for _, a := range e.Attributes {
		field := &dynamic.Node{Name: a.Name.Local, Value: a.Value}
		switch e.XMLName.Local + " " + a.Name.Local {
		case "i id", "i sk", "p id": // An item, the model or pet that it stands for, and a pet.
			if id, err := strconv.ParseUint(a.Value, 10, 64); err == nil {
				field.Type, field.Value, field.Chosen = &schema.Int{Bits: 64}, id, "ObjectID"
			}
		case "char acct", "char llog", "char time": // The account's number, the last login, and the time played.
			field.Varies = true
		}
		fields = append(fields, field)
	}
	lists := map[string]*dynamic.Node{}
	for _, child := range e.Children {
		name := child.XMLName.Local
		if lists[name] == nil {
			lists[name] = &dynamic.Node{Name: name, Kind: dynamic.List}
			fields = append(fields, lists[name])
		}
		item := &dynamic.Node{Kind: dynamic.Struct, Children: child.fields()}
		lists[name].Children = append(lists[name].Children, item)
	}
	return fields
}
