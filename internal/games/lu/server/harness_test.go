package server_test

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	client "github.com/retrowire/retrowire/client/lu"
	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/internal/server/account"
	"github.com/retrowire/retrowire/internal/server/servertest"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	timeout  = 30 * time.Second
	password = "sesame-1"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// A world is a running server.
type world struct {
	*servertest.Host
	service *server.Server
	t       *testing.T
	ctx     context.Context // ends when the test has taken too long
	dir     string
	tune    []func(*server.Options)
	address string
}

func start(t *testing.T, tune ...func(*server.Options)) *world {
	t.Helper()
	t.Parallel()
	return startIn(t, t.TempDir(), tune...)
}

func startIn(t *testing.T, dir string, tune ...func(*server.Options)) *world {
	t.Helper()
	return startOn(t, dir, nil, tune...)
}

// startOn also takes options for the host, which a restart forgets.
func startOn(t *testing.T, dir string, host []servertest.Option, tune ...func(*server.Options)) *world {
	t.Helper()
	options := server.DefaultOptions()
	for _, f := range tune {
		f(&options)
	}
	s := server.New(options)
	h := servertest.Start(t, dir, s, server.Migrations(), host...)
	return &world{Host: h, service: s, t: t, ctx: withTimeout(t), dir: dir, tune: tune,
		address: s.Endpoints()[0].Address.String()}
}

func withTimeout(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	t.Cleanup(cancel)
	return ctx
}

// restart stops the server, and returns another on the same data.
func (w *world) restart() *world {
	w.t.Helper()
	w.Stop()
	return startIn(w.t, w.dir, w.tune...)
}

// wantLog stops the server, and looks for each text in its log.
func (w *world) wantLog(texts ...string) {
	w.t.Helper()
	for _, text := range texts {
		if log := w.FinalLog(); !strings.Contains(log, text) || strings.Contains(log, password) {
			w.t.Errorf("want %q and no password in the log:\n%s", text, log)
		}
	}
}

// register makes the account if it is new. A name that begins with Root is an admin's.
func (w *world) register(name string) {
	w.t.Helper()
	_, err := w.Env.Accounts.Add(w.ctx, "test", name, password, strings.HasPrefix(name, "Root"))
	if !errors.Is(err, account.ErrTaken) {
		check(w.t, err)
	}
}

// A player is a client that keeps all that it is sent, until the test takes it.
type player struct {
	*client.Client
	t     *testing.T
	ctx   context.Context
	id    lu.ObjectID
	inbox chan wire.Message
}

// logIn goes as far as the list of characters.
func (w *world) logIn(name string) *player {
	w.t.Helper()
	w.register(name)
	p := &player{t: w.t, ctx: w.ctx, inbox: make(chan wire.Message, 4096)}
	var err error
	p.Client, err = client.Dial(w.ctx, w.address, client.Config{
		Account: name, Password: password,
		OnMessage: func(_ *client.Client, m wire.Message) { p.inbox <- m },
	})
	check(w.t, err)
	w.t.Cleanup(func() { _ = p.Close() })
	return p
}

// join plays the character that has the account's name, and makes it first if need
// be. Nothing is left to read.
func (w *world) join(name string) *player {
	w.t.Helper()
	p := w.logIn(name)
	if len(p.Characters()) == 0 {
		_, err := p.Create(w.ctx, name, lu.Look{})
		check(w.t, err)
	}
	check(w.t, p.Play(w.ctx, name))
	p.id = p.Self().ID
	p.drain()
	return p
}

// meet returns an admin and a player in one instance, with nothing left to read.
func (w *world) meet() (root, ann *player) {
	w.t.Helper()
	root, ann = w.join("Root"), w.join("Ann")
	root.drain()
	return root, ann
}

func (p *player) send(messages ...wire.Message) {
	p.t.Helper()
	for _, m := range messages {
		check(p.t, p.Send(m))
	}
}

func (p *player) receive() wire.Message {
	p.t.Helper()
	select {
	case m := <-p.inbox:
		return m
	case <-p.ctx.Done():
		p.t.Fatal("the message did not come")
		return nil
	}
}

// next skips to the player's next M.
func next[M wire.Message](p *player) M {
	p.t.Helper()
	for {
		if m, ok := p.receive().(M); ok {
			return m
		}
	}
}

// drain waits until the server has handled all that the player has sent, and takes
// all that they have been sent so far.
func (p *player) drain() (messages []wire.Message) {
	p.t.Helper()
	const mark = 0xE5
	p.send(&lu.StringCheck{RequestID: mark})
	for {
		m := p.receive()
		if answer, ok := m.(*lu.ChatModerationString); ok && answer.RequestID == mark {
			return messages
		}
		messages = append(messages, m)
	}
}

// only returns the messages that are an M.
func only[M wire.Message](messages []wire.Message) (found []M) {
	for _, m := range messages {
		if m, ok := m.(M); ok {
			found = append(found, m)
		}
	}
	return found
}

// expect drains the player, and wants exactly these. A game message without a subject
// is taken to be about the player.
func (p *player) expect(want ...wire.Message) {
	p.t.Helper()
	describe := func(messages []wire.Message) (text string) {
		for _, m := range messages {
			if m, ok := m.(lu.GameMessage); ok && m.GetSubject() == 0 {
				m.SetSubject(p.id)
			}
			text += fmt.Sprintf("\n\t%s%+v", m.WireInfo().Name, m)
		}
		return text
	}
	equal(p.t, "messages", describe(p.drain()), describe(want))
}

// expectNames drains the player, and wants exactly the named messages.
func (p *player) expectNames(names string) (got []wire.Message) {
	p.t.Helper()
	got = p.drain()
	var seen []string
	for _, m := range got {
		seen = append(seen, m.WireInfo().Name)
	}
	equal(p.t, "messages", strings.Join(seen, " "), strings.Join(strings.Fields(names), " "))
	return got
}

// expectNotice drains the player, and wants a line from the server with the text.
func (p *player) expectNotice(text string) {
	p.t.Helper()
	lines := only[*lu.GeneralChatMessage](p.drain())
	hasText := func(m *lu.GeneralChatMessage) bool { return m.SenderID == 0 && strings.Contains(m.Text, text) }
	if !slices.ContainsFunc(lines, hasText) {
		var heard []string
		for _, m := range lines {
			heard = append(heard, m.Text)
		}
		p.t.Fatalf("want a notice with %q, got %q", text, heard)
	}
}

// command types a line, and leaves the answers to be read.
func (p *player) command(format string, args ...any) {
	p.t.Helper()
	check(p.t, p.Command(fmt.Sprintf(format, args...)))
}

// do types a line, and discards the answers.
func (p *player) do(format string, args ...any) {
	p.t.Helper()
	p.command(format, args...)
	p.drain()
}

// arrive waits for the end of a transfer, and discards all that came with it.
func (p *player) arrive() {
	p.t.Helper()
	next[*lu.TransferToWorld](p)
	next[*lu.RestoreToPostLoadStats](p)
	p.drain()
}

// saved returns the attributes of each element with the name in the character's XML.
func (p *player) saved(element string) (all []map[string]string) {
	p.t.Helper()
	check(p.t, xml.Unmarshal([]byte(p.CharacterXML()), new(struct{})))
	for tokens := xml.NewDecoder(strings.NewReader(p.CharacterXML())); ; {
		token, err := tokens.Token()
		if err != nil {
			return all
		}
		if e, ok := token.(xml.StartElement); ok && e.Name.Local == element {
			attributes := make(map[string]string)
			for _, a := range e.Attr {
				attributes[a.Name.Local] = a.Value
			}
			all = append(all, attributes)
		}
	}
}

// wantEnd waits for the server to end the session.
func (p *player) wantEnd(reason lu.DisconnectReason) {
	p.t.Helper()
	equal(p.t, "why the session ended", next[*lu.DisconnectNotify](p).Reason, reason)
}
