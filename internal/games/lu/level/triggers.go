package level

import (
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/retrowire/retrowire/internal/games/lu/assets"
)

// A TriggerID names a trigger within its zone.
type TriggerID struct{ Scene, ID uint32 }

// A Trigger says what happens on events of the objects that name it.
type Trigger struct {
	ID      TriggerID
	Enabled bool // at the start
	Events  []Event
}

// An Event is something that happens to an object, such as OnEnter.
type Event struct {
	Name     string
	Commands []Command
}

// A Command is one thing that a trigger does.
type Command struct {
	Name       string
	Target     string // self, target, zone, objGroup, targetTeam or allPlayers
	TargetName string // the group, for objGroup
	Args       []string
}

// Trigger returns the trigger that an object's config names, or nil. A nil zone has none.
func (z *Zone) Trigger(config Config) *Trigger {
	sceneText, idText, found := strings.Cut(config.Text("trigger_id"), ":")
	if z == nil || !found {
		return nil
	}
	scene, sceneOK := parseID(sceneText)
	id, idOK := parseID(idText)
	if !sceneOK || !idOK {
		return nil
	}
	return z.Triggers[TriggerID{scene, id}]
}

func parseID(text string) (uint32, bool) {
	id, err := strconv.ParseUint(strings.TrimSpace(text), 10, 32)
	return uint32(id), err == nil
}

// triggerFile is the XML of a .lutriggers file. Numbers are text here, so that a wrong
// one costs only its own trigger.
type triggerFile struct {
	XMLName  xml.Name `xml:"triggers"`
	Triggers []struct {
		ID      string `xml:"id,attr"`
		Enabled string `xml:"enabled,attr"`
		Events  []struct {
			Name     string `xml:"id,attr"`
			Commands []struct {
				Name       string `xml:"id,attr"`
				Target     string `xml:"target,attr"`
				TargetName string `xml:"targetName,attr"`
				Args       string `xml:"args,attr"`
			} `xml:"command"`
		} `xml:"event"`
	} `xml:"trigger"`
}

func (l *loader) readTriggers(name string, scene uint32) error {
	data, err := l.read(name)
	text := assets.Text(data)
	if err != nil || strings.TrimSpace(text) == "" {
		return err
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The text is UTF-8 by now, whatever its declaration says.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var file triggerFile
	if err := decoder.Decode(&file); err != nil {
		return err
	}

	for i, t := range file.Triggers {
		id, ok := parseID(t.ID)
		enabled, err := strconv.ParseBool(strings.TrimSpace(t.Enabled))
		if !ok || err != nil && t.Enabled != "" {
			err = fmt.Errorf("trigger %d of %d: its id is no number, or enabled is neither 0 nor 1", i+1, len(file.Triggers))
			l.leaveOut(&l.Unread.Triggers, 1, name, err)
			continue
		}
		trigger := &Trigger{ID: TriggerID{scene, id}, Enabled: enabled || t.Enabled == ""}
		for _, e := range t.Events {
			event := Event{Name: e.Name}
			for _, c := range e.Commands {
				event.Commands = append(event.Commands, Command{c.Name, c.Target, c.TargetName, splitArgs(c.Args)})
			}
			trigger.Events = append(trigger.Events, event)
		}
		// A trigger without events counts as none. Of the layers of one scene, the first wins.
		if len(trigger.Events) > 0 && l.Triggers[trigger.ID] == nil {
			l.Triggers[trigger.ID] = trigger
		}
	}
	return nil
}

func splitArgs(text string) (args []string) {
	if text == "" {
		return nil
	}
	for arg := range strings.SplitSeq(text, ",") {
		args = append(args, strings.TrimSpace(arg))
	}
	return args
}
