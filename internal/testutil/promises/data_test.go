package promises

import (
	"context"
	"database/sql"
	"encoding/json"
	"encoding/xml"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/pflag"

	luclient "github.com/retrowire/retrowire/client/lu"
	uoclient "github.com/retrowire/retrowire/client/uo"
	worldsclient "github.com/retrowire/retrowire/client/worlds"
	"github.com/retrowire/retrowire/internal/app"
	"github.com/retrowire/retrowire/internal/server/config"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

var freeze = flag.String("freeze", "", "write a data folder of this version under that `name`")

// Each folder here was written by some version, and is never written again. Beside its
// data it has what that version showed of it, and the secrets of its invitations. If a
// later version words a fact otherwise on purpose, only that line of it changes.
const (
	frozenFolders = "testdata/data"
	shownFile     = "shown.txt"
	secretsFile   = "invitations.txt"
	databaseFile  = "retrowire.db"
)

func TestOldDataOpensWhole(t *testing.T) {
	if *freeze != "" {
		writeFolder(t, filepath.Join(frozenFolders, *freeze))
	}
	folders, _ := filepath.Glob(frozenFolders + "/*")
	if len(folders) == 0 {
		t.Fatal("there is no folder to open")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			shown := survey(t, folder)
			for _, fact := range readLines(t, filepath.Join(folder, shownFile)) {
				if !slices.Contains(shown, fact) {
					t.Errorf("lost or changed: %s", fact)
				}
			}
		})
	}
}

func TestTheFoldersHaveSomethingOfEveryKind(t *testing.T) {
	folders, _ := filepath.Glob(frozenFolders + "/*")
	rows := make(map[string]int)
	for _, folder := range folders {
		s := serveCopy(t, folder)
		s.stop()
		db := must(sql.Open("sqlite", filepath.Join(s.dir, databaseFile)))(t)
		var tables string
		ok(t, db.QueryRowContext(t.Context(), "SELECT group_concat(name, ' ') FROM sqlite_schema WHERE type = 'table'").Scan(&tables))
		for table := range strings.FieldsSeq(tables) {
			var n int
			ok(t, db.QueryRowContext(t.Context(), "SELECT count(*) FROM "+table).Scan(&n))
			rows[table] += n
		}
		ok(t, db.Close())
	}
	for table, n := range rows {
		if n == 0 {
			t.Errorf("no folder has anything in %s; have writeFolder fill it and survey show it, and add a folder with -freeze NAME", table)
		}
	}
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		ok(t, err)
		return value
	}
}

func readLines(t *testing.T, path string) []string {
	return strings.Split(strings.TrimSpace(string(must(os.ReadFile(path))(t))), "\n")
}

// A server hosts every game on a data folder.
type server struct {
	*app.App
	t    *testing.T
	ctx  context.Context
	dir  string
	stop func()
}

func serveCopy(t *testing.T, folder string) *server {
	dir := t.TempDir()
	ok(t, os.CopyFS(dir, os.DirFS(folder)))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	s := &server{App: app.New(), t: t, ctx: ctx, dir: dir}
	s.stop = sync.OnceFunc(func() {
		cancel()
		ok(t, s.Close(ctx))
	})
	t.Cleanup(s.stop)
	settings := pflag.NewFlagSet("", pflag.ContinueOnError)
	s.Flags(settings)
	ok(t, config.Load(filepath.Join(dir, config.FileName), settings))
	ok(t, settings.Set("lu-files", luFiles(t)))
	ok(t, s.Start(ctx, dir, []string{"zhelper", "worlds", "uo", "lu"}, slog.New(slog.DiscardHandler)))
	return s
}

func (s *server) address(name string) string {
	i := slices.IndexFunc(s.Games, func(game app.Game) bool { return game.Name == name })
	return s.Games[i].Endpoints()[0].Address.String()
}

// call takes a request such as "PUT /api/accounts/Ann/ban", and JSON.
func (s *server) call(request, body string) (answer any) {
	s.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	ok(s.t, s.Console.Call(s.ctx, method, path, strings.NewReader(body), &answer))
	return answer
}

// A feed has the messages that a client has been sent.
type feed chan wire.Message

func await[M wire.Message](s *server, from feed) M {
	s.t.Helper()
	for {
		select {
		case m := <-from:
			if wanted, is := m.(M); is {
				return wanted
			}
		case <-s.ctx.Done():
			s.t.Fatalf("no %T came", *new(M))
		}
	}
}

func (s *server) dialWorlds(name, password string) (*worldsclient.Client, feed) {
	heard := make(feed, 1000)
	c := must(worldsclient.Dial(s.ctx, s.address("worlds"), worldsclient.Config{
		Name: name, Password: password, OnMessage: func(_ *worldsclient.Client, m wire.Message) { heard <- m },
	}))(s.t)
	context.AfterFunc(s.ctx, func() { _ = c.Close() })
	return c, heard
}

func (s *server) dialUO(name string) (*uoclient.Client, feed) {
	heard := make(feed, 1000)
	c := must(uoclient.Dial(s.ctx, s.address("uo"), uoclient.Config{
		Account: name, Password: password, OnMessage: func(_ *uoclient.Client, m wire.Message) { heard <- m },
	}))(s.t)
	context.AfterFunc(s.ctx, func() { _ = c.Close() })
	return c, heard
}

func (s *server) dialLU(name string) *luclient.Client {
	c := must(luclient.Dial(s.ctx, s.address("lu"), luclient.Config{Account: name, Password: password}))(s.t)
	s.t.Cleanup(func() { _ = c.Close() })
	return c
}

// facts are lines of a path and a value, so that a later version may show more.
type facts []string

// passing matches what differs from one run to the next.
var (
	passing     = regexp.MustCompile(`^/api/zhelper/boards\.\d+\.(port|address) `)
	consoleAddr = regexp.MustCompile(`127\.0\.0\.1:\d+`)
)

func (f *facts) add(t *testing.T, path string, value any) {
	var plain any
	decoder := json.NewDecoder(strings.NewReader(string(must(json.Marshal(value))(t))))
	decoder.UseNumber()
	ok(t, decoder.Decode(&plain))
	f.flatten(path, plain)
}

func (f *facts) flatten(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			f.flatten(path+"."+key, value[key])
		}
	case []any:
		for i, element := range value {
			f.flatten(fmt.Sprint(path, ".", i), element)
		}
	case nil:
	default:
		if fact := fmt.Sprintf("%s = %+q", path, fmt.Sprint(value)); !passing.MatchString(fact) {
			*f = append(*f, consoleAddr.ReplaceAllString(fact, "CONSOLE"))
		}
	}
}

// survey returns what a server shows of a folder, to its operator and to its players.
func survey(t *testing.T, folder string) (shown facts) {
	s := serveCopy(t, folder)
	defer s.stop()
	for route := range strings.FieldsSeq(`accounts admin-log invitations uo/characters lu/characters lu/guilds lu/bug-reports
		zhelper/boards zhelper/boards/default/export zhelper/boards/race/export`) {
		shown.add(t, "/api/"+route, s.call("GET /api/"+route, ""))
	}

	user, heard := s.dialWorlds("Ann", password)
	ok(t, user.Send(&worlds.PropReq{ObjID: gallery}))
	for {
		if update := await[*worlds.PropUpd](s, heard); update.ObjID == gallery {
			shown.add(t, "worlds.room", update.Properties)
			break
		}
	}

	shown.addUO(s)
	shown.addLU(s)

	for i, secret := range readLines(t, filepath.Join(folder, secretsFile)) {
		var accepted struct{ Name string }
		guest := console.Access{Address: s.Console.Address, Token: secret}
		ok(t, guest.Call(s.ctx, http.MethodPost, "/invite/accept", map[string]string{"name": "Guest", "password": "invited"}, &accepted))
		s.dialWorlds(accepted.Name, "invited")
		shown.add(t, fmt.Sprint("invitation.", i), accepted)
	}
	return shown
}

func (f *facts) addUO(s *server) {
	c, heard := s.dialUO("Ann")
	f.add(s.t, "uo.characters", c.Characters())
	ok(s.t, c.Play(s.ctx, "Annika"))
	// A message's bytes are the game's, and so cannot change with our names for its fields.
	note := func(m wire.Message) {
		packet := must(m.Append(nil, wire.Context{From: wire.Server}))(s.t)
		f.add(s.t, "uo."+m.WireInfo().Name, fmt.Sprintf("%x", packet))
	}
	f.add(s.t, "uo.self", c.Self().Position)
	ok(s.t, c.Send(&uo.MobileQuery{Type: uo.QueryTypeStatus, Serial: c.Self().Serial}))
	ok(s.t, c.Send(&uo.MobileQuery{Type: uo.QueryTypeSkills, Serial: c.Self().Serial}))
	ok(s.t, c.Send(new(uo.PingRequest)))
	f.add(s.t, "uo.items", s.call(fmt.Sprintf("GET /api/uo/characters/%d/items", c.Self().Serial), ""))
	for _, creature := range s.call("GET /api/uo/creatures", "").([]any) {
		if creature := creature.(map[string]any); creature["name"] == "a reaper" { // It is rooted, and no spawner's.
			f.add(s.t, "uo.creature", creature)
		}
	}
	const status, skills, mobile = 0x11, 0x3a, 0x78
	for {
		m := await[wire.Message](s, heard)
		if _, done := m.(*uo.PingAck); done {
			return
		}
		if shown, is := m.(*uo.MobileIncoming); is {
			if shown.Serial != c.Self().Serial {
				continue
			}
			// The first release stored no clothes, so their serials are new at each opening.
			for _, item := range shown.Items {
				f.add(s.t, fmt.Sprintf("uo.worn.%d", item.Layer), fmt.Sprintf("%#x in hue %#x", item.ItemID, item.Hue))
			}
			bare := *shown
			bare.Items = nil
			m = &bare
		}
		if packet, _ := m.Append(nil, wire.Context{From: wire.Server}); len(packet) > 0 && slices.Contains([]byte{status, skills, mobile}, packet[0]) {
			note(m)
		}
	}
}

func (f *facts) addLU(s *server) {
	c := s.dialLU("Ann")
	f.add(s.t, "lu.characters", c.Characters())
	checkpoint := must(luclient.Expect[*lu.PlayerReachedRespawnCheckpoint](s.ctx, c, func() error { return c.Play(s.ctx, "Annie") }))(s.t)
	f.add(s.t, "lu.checkpoint", checkpoint.Position)
	f.add(s.t, "lu.self", []any{c.Zone().Map, c.Self().Position, c.Self().GuildName, c.Self().GMLevel})
	f.add(s.t, "lu.friends", must(c.Friends(s.ctx))(s.t))
	f.add(s.t, "lu.ignored", must(luclient.Expect[*lu.GetIgnoreListResponse](s.ctx, c, func() error {
		return c.Send(new(lu.RoutedGetIgnoreList))
	}))(s.t))
	f.add(s.t, "lu.mail", must(c.Mail(s.ctx))(s.t))
	for i, object := range c.Objects() {
		f.add(s.t, fmt.Sprint("lu.objects.", i), []any{object.LOT, fmt.Sprintf("%x", object.Components.Data)})
	}
	met := make(map[string]int)
	for tokens := xml.NewDecoder(strings.NewReader(c.CharacterXML())); ; {
		token, err := tokens.Token()
		if err != nil {
			return
		}
		if element, is := token.(xml.StartElement); is {
			name := element.Name.Local
			for _, a := range element.Attr {
				if a.Name.Local != "llog" { // The time of this very login.
					f.add(s.t, fmt.Sprint("lu.xml.", name, ".", met[name], ".", a.Name.Local), a.Value)
				}
			}
			met[name]++
		}
	}
}
