package inspector_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
)

const lobbySchema = `protocol lobby {
	transport tcp; port 1; endian big; framing length
	states Door, Hall
	after Knock: enter Hall
}
group Door { length: u8 = size(rest); tag id: u8 }
group Hall { length: u8 = size(rest); tag id: u8 }
message Knock = Door(1) {}
message Wave = Hall(1) { hand: u8 }
`

// withPorch gives Hall another number.
var withPorch = strings.Replace(lobbySchema, "Door, Hall", "Door, Porch, Hall", 1) +
	"group Porch { length: u8 = size(rest); tag id: u8 }\n"

// lobby returns an inspector of a connection that has had the unknown id 0x46 in both states.
func lobby(t *testing.T) (s site, f *feed, save func(text string)) {
	path := filepath.Join(t.TempDir(), "lobby.wire")
	must(0, os.WriteFile(path, []byte(lobbySchema), 0o600))
	file := must(traffic.OpenSchemaFile(path, func(path string) (*dynamic.Codec, error) {
		p, err := schema.Load(path)
		return &dynamic.Codec{Protocol: p}, err
	}))
	protocol := &traffic.Protocol{Codec: file.Codec(), File: file}
	in, saved := inspector.ForCapture([]*traffic.Protocol{protocol}), make(chan struct{}, 8)
	s, f = growing(t, in)
	f.readers[1] = traffic.NewReader(&traffic.Connection{ID: 1, Protocol: protocol}, f.handler)
	f.send(1, "024607 0101 020102 024608")
	go file.Watch(t.Context(), func(err error) {
		in.SchemaSaved("lobby", err)
		saved <- struct{}{}
	})
	return s, f, func(text string) {
		must(0, os.WriteFile(path, []byte(text), 0o600))
		<-saved
	}
}

func TestAnEditMayRenumberTheStates(t *testing.T) {
	t.Parallel()
	s, f, save := lobby(t)
	edit := map[string]any{"protocol": "lobby", "files": map[string]string{}}
	for name := range ask[map[string]string](s, "workbench/schemas/lobby") {
		edit["files"] = map[string]string{name: withPorch}
	}
	if got := compact(s.text("workbench/try", edit)); !strings.Contains(got, `"changes":[]`) {
		t.Errorf("a state that nothing enters has changed messages: %s", got)
	}
	save(withPorch)
	f.send(1, "020103")
	s.wantText("inspector/messages/3", `"message":"Wave"`, `"state":"Hall"`)
	s.wantText("inspector/messages/5", `"message":"Wave"`, `"state":"Hall"`)
}

func TestAnUnknownIDKeepsItsStateInTheWorkbench(t *testing.T) {
	s, _, _ := lobby(t)
	p := s.open(inspector.ListPage)
	p.waitAll(".unknowns .truncate", "Door(0x46) client Hall(0x46) client")
	p.Click(".unknowns li:last-child button")
	p.waitRows("4")
	p.choose(4)
	p.Press("Guess")
	p.Wait(`window.open = link => location.assign(link)`)
	p.Press("Start a message in the workbench")
	p.WaitText(".detail h2", "ClientHall46")
	p.Wait(`document.querySelector("[aria-label=State]").value === "Hall"`)
	p.Screenshot("workbench-state")
}
