// Package replay plays the clients of a recording against a server, and records that server's answers.
//
// [Prepare] works out what to send, and fails before anything is sent if some of it cannot be had.
// [Script.Play] sends it. It connects only to the address that it is given, and to those that the
// server there names.
package replay

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/retrowire/retrowire/internal/schema/dynamic"
	"github.com/retrowire/retrowire/internal/traffic"
	"github.com/retrowire/retrowire/internal/traffic/diff"
	"github.com/retrowire/retrowire/internal/traffic/rule"
	"github.com/retrowire/retrowire/wire"
)

// A Recording is what is to be replayed.
type Recording struct {
	diff.Recording
	// hangups say when each connection was closed. Only a capture tells that.
	hangups map[traffic.Connection]hangup
}

type hangup struct {
	at    time.Time
	after int // how many messages of the recording
}

// Add keeps a copy of m.
func (r *Recording) Add(m *traffic.Message) {
	switch {
	case m.From == wire.Client && m.Was(traffic.Dropped), m.From == wire.Server && m.Was(traffic.Added):
		return // A proxy's output has them, but the server never had.
	case m.From == wire.Server && m.Was(traffic.Changed) && m.Extras().Change.Before != nil:
		m = m.Extras().Change.Before
	}
	r.Recording.Add(m)
	if m.Transport && m.Name == "DisconnectionNotification" { // RakNet's goodbye
		r.Hangup(m.Connection, m.Time)
	}
}

// Hangup notes that a connection is closed after the messages so far.
func (r *Recording) Hangup(c *traffic.Connection, at time.Time) {
	if r.hangups == nil {
		r.hangups = map[traffic.Connection]hangup{}
	}
	if _, closed := r.hangups[*c]; !closed {
		r.hangups[*c] = hangup{at, len(r.Messages)}
	}
}

// Changes say how what is sent differs from the recording.
type Changes struct {
	// Sets apply to the clients' messages, and see the recording's values.
	Sets []*rule.Set
	// Ask returns a secret that the recording has masked. It is asked once for each account and field.
	Ask func(account, field string) (string, error)
}

// A Script is the steps of a recording's clients, with the answers that they had.
type Script struct {
	protocol *traffic.Protocol
	steps    []step
	clients  []*client
	// knowsHangups is false for a log, whose clients may have left at any time after their last messages.
	knowsHangups bool
	hasAnswers   bool
	unasked      func(*traffic.Message) bool
	// Notes tell of what cannot be sent.
	Notes []string
}

// A client is one recorded connection.
type client struct {
	connection *traffic.Connection
	// observer, if not nil, finds the redirects among its answers, which JSON lines do not mark.
	observer traffic.Session
	// account is the first private text that it sends, which as a rule is its name.
	account string
	// opening is its first messages, in which it logs in.
	opening []*traffic.Message
	// via is the redirect that it follows, or nil.
	via         *redirect
	first, last int // its steps
	// hasty is set if it left too soon after its last message to have had an answer.
	hasty bool
}

func newClient(connection *traffic.Connection) *client {
	c := &client{connection: connection}
	if tracker := connection.Protocol.Tracker; tracker != nil {
		c.observer = tracker.Track(connection)
	}
	return c
}

type action uint8

const (
	send action = iota
	expect
	hangUp
)

type step struct {
	action  action
	client  *client
	at      time.Time
	message *traffic.Message
	number  int // of the message in the recording
	// redirects is set if the message sends the client on to another connection.
	redirects bool
}

// maxOpening is more messages than any login has before the account's name and key.
const maxOpening = 4

// Prepare returns the script of a recording.
func Prepare(r *Recording, changes Changes) (*Script, error) {
	s := &Script{knowsHangups: r.hangups != nil, unasked: r.Unasked()}
	p := preparer{Script: s, Changes: changes, answers: map[[2]string]string{}, used: map[*rule.Set]bool{}}
	byConnection := map[traffic.Connection]*client{}
	for i := range r.Messages {
		m := &r.Messages[i]
		if m.Transport {
			continue
		}
		c := byConnection[*m.Connection]
		if c == nil {
			c = newClient(m.Connection)
			byConnection[*m.Connection], s.clients = c, append(s.clients, c)
		}
		if err := p.add(c, m, i+1); err != nil {
			return nil, fmt.Errorf("message %d, %s: %w", i+1, m.Name, err)
		}
	}
	if err := p.check(); err != nil {
		return nil, err
	}
	s.addHangups(r)
	s.traceRedirects()
	s.noteOtherServers()
	s.noteStaleKeys()
	return s, p.askSecrets()
}

type preparer struct {
	*Script
	Changes
	scratch traffic.Scratch
	used    map[*rule.Set]bool
	answers map[[2]string]string // by account and field
}

func (p *preparer) add(c *client, m *traffic.Message, number int) (err error) {
	if m.From == wire.Server {
		if c.observer != nil && m.Bytes != nil {
			c.observer.Observe(m)
		}
		p.hasAnswers = true
		p.steps = append(p.steps, step{expect, c, m.Time, m, number, redirectOf(p.scratch.Load(m)).Port() != 0})
		return nil
	}
	hidden := m.Extras().Note == traffic.NoteHidden
	if m.Bytes == nil && !hidden {
		p.Notes = append(p.Notes, fmt.Sprintf(
			"message %d, %s, is not sent: the file lacks its bytes, which decode --reveal would write", number, m.Name))
		return nil
	}
	sent := m.Clone()
	if hidden {
		sent, err = blankOf(m)
		if err != nil {
			return err
		}
	}
	changed, err := p.applySets(&sent)
	if err != nil {
		return err
	} else if hidden && !changed {
		return errors.New(`the log hides it; name the account with ` +
			`--set 'AccountLogin or GameLogin => account = "NAME"'`)
	}
	if len(c.opening) < maxOpening {
		c.opening = append(c.opening, &sent)
		if c.account == "" {
			c.account = privateText(p.scratch.Load(&sent).Tree().Root)
		}
	}
	p.steps = append(p.steps, step{send, c, m.Time, &sent, number, false})
	return nil
}

// blankOf returns a message of m's name whose fields are all empty.
func blankOf(m *traffic.Message) (traffic.Message, error) {
	blank := traffic.Message{Time: m.Time, Connection: m.Connection, From: m.From, State: m.State, Version: m.Version}
	blank.Name = m.Name
	line, err := dynamic.ParseLine(m.Tree().AppendJSON(nil, dynamic.Options{}))
	if err != nil {
		return blank, err
	}
	blank.Bytes, err = m.Connection.Protocol.Codec.Complete(line)
	blank.Amend().Blanked = true
	return blank, err
}

func (p *preparer) applySets(m *traffic.Message) (selected bool, err error) {
	for _, set := range p.Sets {
		if !set.Selects(p.scratch.Load(m)) {
			continue
		}
		selected, p.used[set] = true, true
		data, err := set.Apply(m)
		if err != nil {
			return true, fmt.Errorf("--set of %s: %w", set.Field(), err)
		} else if data != nil {
			m.Bytes = data
		}
	}
	return selected, nil
}

func privateText(root *dynamic.Node) string {
	for _, n := range root.All() {
		if text, _ := n.Value.(string); text != "" && n.Kind == dynamic.Leaf && !n.Secret && !n.Public {
			return text
		}
	}
	return ""
}

func (p *preparer) check() error {
	var games []string
	for _, c := range p.clients {
		p.protocol = c.connection.Protocol
		if !slices.Contains(games, p.protocol.Name()) {
			games = append(games, p.protocol.Name())
		}
	}
	switch {
	case len(games) > 1:
		return fmt.Errorf("it has clients of %s; choose one game with --protocol", strings.Join(games, " and "))
	case !slices.ContainsFunc(p.steps, func(s step) bool { return s.action == send }):
		return errors.New("it has no message from a client, so there is nothing to send")
	case p.protocol.Name() == traffic.PayloadsName:
		return errors.New("its game is not known; name it with --protocol or --schema")
	}
	for _, set := range p.Sets {
		if !p.used[set] {
			p.Notes = append(p.Notes, fmt.Sprintf("the --set of %s selects no message of a client", set.Field()))
		}
	}
	return nil
}

// addHangups puts in a step for each, though never before its connection's last message.
func (s *Script) addHangups(r *Recording) {
	lastSteps := map[*client]step{}
	for _, step := range s.steps {
		lastSteps[step.client] = step
	}
	for _, c := range s.clients {
		h, closed := r.hangups[*c.connection]
		if last, has := lastSteps[c]; closed && has {
			c.hasty = last.action == send && h.at.Sub(last.at) < settleTime
			s.steps = append(s.steps, step{action: hangUp, client: c, at: h.at, number: max(h.after, last.number)})
		}
	}
	slices.SortStableFunc(s.steps, func(a, b step) int { return a.number - b.number })
	for i, step := range slices.Backward(s.steps) {
		step.client.first, step.client.last = i, max(step.client.last, i)
	}
}

// Timed reports whether the recording has the times of its messages.
func (s *Script) Timed() bool { return !s.steps[0].at.IsZero() }

// UsualPort returns the port of the game's schema.
func (s *Script) UsualPort() int { return s.protocol.Schema().Port }
