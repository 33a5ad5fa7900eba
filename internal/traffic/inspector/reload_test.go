package inspector_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/schema"
	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/inspector"
	"github.com/retrowire/retrowire/wire"
)

// Messages of ids that the toy protocol lacks.
var greetings = []string{"46 01 03416e6e", "46 02 05426f626279", "47 00", "46 03 04436c656f"}

const greetSchema = "message Greet = Packet(0x46) { count: u8; name: [u8]utf8 }\n"

// watchedToy returns an inspector of a Ping and a greeting, and a function that saves its schema
// with some more text and waits until that is taken up.
func watchedToy(t *testing.T, canReadAgain bool) (s site, save func(more string)) {
	path := filepath.Join(t.TempDir(), "toy.wire")
	write := func(more string) { must(0, os.WriteFile(path, []byte(toySchema+more), 0o600)) }
	write("")
	file := must(traffic.OpenSchemaFile(path, func(path string) (*dynamic.Codec, error) {
		p, err := schema.Load(path)
		return &dynamic.Codec{Protocol: p}, err
	}))
	protocol, done := &traffic.Protocol{Codec: file.Codec(), File: file}, make(chan struct{}, 8)
	read := func(h *traffic.Handler) {
		r := traffic.NewReader(&traffic.Connection{ID: 1, Protocol: protocol}, h)
		r.Feed(time.Time{}, wire.Client, []byte("\x02\x00\x00\x00\x09"))
		r.Feed(time.Time{}, wire.Client, []byte("\x46\x01\x03Ann"))
	}
	in := inspector.ForCapture([]*traffic.Protocol{protocol})
	if canReadAgain {
		in.CanReadAgain(func(h *traffic.Handler) error {
			read(h)
			return nil
		})
	}
	in.Read("toy.pcap", func(h *traffic.Handler) error {
		read(h)
		done <- struct{}{}
		return nil
	})
	<-done
	go file.Watch(t.Context(), func(err error) {
		in.SchemaSaved("toy", err)
		done <- struct{}{}
	})
	return mount(t, in), func(more string) {
		write(more)
		<-done
	}
}

func compact(json string) string { return strings.Join(strings.Fields(json), "") }

func (s site) wantText(route string, parts ...string) {
	s.t.Helper()
	answer := compact(s.text(route))
	for _, part := range parts {
		if !strings.Contains(answer, part) {
			s.t.Errorf("%s lacks %s: %s", route, part, answer)
		}
	}
}

func TestASavedSchemaRenamesTheKeptMessages(t *testing.T) {
	for name, canReadAgain := range map[string]bool{"file": true, "pipe": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, save := watchedToy(t, canReadAgain)
			if rows := s.list("filter=count>0").Rows; len(rows) != 1 {
				t.Errorf("before the save the filter selects %v", rows)
			}
			save(greetSchema)
			s.wantText("inspector", `"message":"Greet"`, `"unknowns":[]`, `"revision":1`, `"connection_count":1`)
			if rows := s.list("filter=count>0").Rows; len(rows) != 2 || rows[1].ID != 2 || rows[1].Message != "Greet" {
				t.Errorf("after the save the filter selects %v", rows)
			}

			save("message Greet = Packet(0x46) { count: u99 }")
			s.wantText("inspector", `"revision":1`, `"schema_mistakes":["`, "u99")
			s.wantText("inspector/messages/2", `"message":"Greet"`, "Ann")
			save(greetSchema)
			if summary := s.text("inspector"); strings.Contains(summary, "schema_mistakes") {
				t.Errorf("the mistake is mended, and still shown: %s", summary)
			}
		})
	}
}

func TestAnEditIsTriedOnAllMessages(t *testing.T) {
	s := withMessages(t, append(greetings, ping, "46 04")...)
	got := s.text("workbench/try", map[string]any{"protocol": "toy", "files": map[string]string{"toy.wire": toySchema + greetSchema}})
	want := `{"tried":6,"before":{"decoded":1,"unknown":5},"after":{"decoded":4,"failed":1,"unknown":1},"changes":[` +
		`{"before":{"message":"Unknown","outcome":"unknown"},"after":{"message":"Greet","outcome":"decoded"},"count":3,"first":1},` +
		`{"before":{"message":"Unknown","outcome":"unknown"},"after":{"message":"Greet","outcome":"failed"},"count":1,"first":6}]}`
	if compact(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAnUnknownIDLeadsToAFirstMessage(t *testing.T) {
	p := withMessages(t, append(greetings, ping)...).open(inspector.ListPage)
	p.waitAll(".unknowns .truncate", "Packet(0x46) client Packet(0x47) client")
	p.Click(".unknowns button")
	p.waitRows("1 2 4")
	p.choose(2)
	p.Press("Guess")
	p.waitAll(".guess td code", "u8 [u8]utf8")
	p.WaitText(".guess", "rising by 1")
	p.Screenshot("guess")

	p.Wait(`window.open = link => location.assign(link)`)
	p.Press("Start a message in the workbench")
	p.waitAll(".field .name", "id counter1 text2")
	p.waitSchema("message ClientPacket46 = Packet(0x46) from client")
	p.WaitText(".trial", "3 × Unknown → ClientPacket46")
	p.Screenshot("trial")
}

func TestThePageFollowsASavedSchema(t *testing.T) {
	s, save := watchedToy(t, true)
	p := s.open(inspector.ListPage)
	p.waitRows("1 2")
	p.choose(2)
	save(greetSchema)
	p.waitAll(".rows .name", "Ping Greet")
	p.waitAll(".field .name", "id count name")
	save("message Greet {")
	p.WaitText(".schema-mistakes", "toy.wire:")
	p.Screenshot("schema-mistakes")
}
