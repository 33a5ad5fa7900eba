package worlds_test

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"testing"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
)

func TestVectors(t *testing.T) {
	vectors.Check(t, engines, vectors.Lines[vectors.Vector](t, "vectors/worlds.jsonl"), locate)
}

// propertyIDs are the ids of the properties that the vectors give by name.
var propertyIDs = map[string]uint64{
	"APPNAME": 1, "USERNAME": 2, "PROTOCOL": 3, "ERROR": 4, "CHANNEL": 5, "BITMAP": 5, "PASSWORD": 6, "AVATARS": 7,
	"UPDATETIME": 8, "CLIENT": 9, "SERIAL": 10, "LOGONOFF": 12, "SERVERTYPE": 15, "NEW_PASSWD": 20, "PRIV": 22,
	"ASLEEP": 23, "EXTERNAL_HTTP_SERVER": 24, "SCRIPT_SERVER": 25, "SMTP_SERVER": 26, "MAIL_DOMAIN": 27, "NEW_USERNAME": 28,
}

var numbered = regexp.MustCompile(`^(.*?)(?:_(\d+))?$`)

func locate(v vectors.Vector, root *dynamic.Node, key string) string {
	if id, ok := propertyIDs[key]; ok {
		for i, property := range root.Field("properties").Children {
			if property.Field("id").Value == id {
				return fmt.Sprintf("properties[%d].value", i)
			}
		}
		return "no such property"
	}
	match := numbered.FindStringSubmatch(key)
	name, prefix, packet := match[1], "", root
	n, _ := strconv.Atoi(cmp.Or(match[2], "1"))
	if entries := root.Field("entries"); entries != nil {
		prefix, packet = fmt.Sprintf("entries[%d].", n-1), entries.Children[n-1]
	}
	_, isText := v.Values[key].(string)
	switch {
	case name == "property_id" && root.Field("ids") != nil:
		return fmt.Sprintf("ids[%d]", n-1)
	case name == "objid" && !isText:
		name = "obj_id.short"
	case packet.Field("place") != nil && packet.Field("place").Field(name) != nil:
		name = "place." + name
	}
	return prefix + cmp.Or(map[string]string{
		"objid": "obj_id.name", "sender": "sender.name", "property_id": "properties[0].id", "ddirection": "turn", "add": "action",
	}[name], name)
}
