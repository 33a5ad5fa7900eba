package world

import (
	"errors"
	"fmt"
	"strings"

	"github.com/retrowire/retrowire/internal/plural"
	"github.com/retrowire/retrowire/internal/server/command"
	"github.com/retrowire/retrowire/internal/server/names"
	"github.com/retrowire/retrowire/internal/server/sched"
)

var commands = command.Table[*Session]{
	Prefix:   "!",
	HelpNote: "Any other text is sent to everyone.",
	Commands: []command.Command[*Session]{
		// The client's Boot dialog sends this one.
		{Name: "boot", Usage: "NAME (REASON)", Help: "disconnects a user", Admin: true, Run: (*Session).bootCommand},
		{
			Name: "clear", Usage: "(ROOM)", Help: "forgets the shared values of this room, or of the one named",
			Admin: true, Run: (*Session).clearCommand,
		},
	},
}

// whisperToWorld runs an admin's command, or else broadcasts the text. That the official
// servers broadcast it is unconfirmed.
func (w *World) whisperToWorld(s *Session, text string) (cost int) {
	line, isCommand := strings.CutPrefix(text, commands.Prefix)
	switch {
	case isForProgram(text):
	case !s.client.Account().Admin:
		s.notify("Only admins can whisper to the world.")
	case isCommand:
		commands.Run(s, command.Caller{Admin: true, Reply: s.notify, Audit: s.auditCommand}, line)
	case s.maySay(text):
		s.client.Audit("broadcast", "", text)
		w.broadcast(chatLines(s.user.name, text))
		return len(text)
	}
	return 0
}

// auditCommand names whom or what a command was for, however the admin typed that.
func (s *Session) auditCommand(name, args string) {
	if name == "boot" {
		typed, reason := splitBoot(args)
		s.client.Audit(name, s.world.find(typed).name, reason)
	} else {
		s.client.Audit(name, s.roomToClear(args), "")
	}
}

func splitBoot(args string) (name, reason string) {
	name, reason, _ = strings.Cut(args, " ")
	return name, strings.TrimSpace(reason)
}

func (s *Session) bootCommand(args string) error {
	name, reason := splitBoot(args)
	if name == "" {
		return command.ErrUsage
	}
	u := s.world.find(name)
	if u == nil {
		return errors.New("nobody of that name is online")
	}
	s.world.boot(u, &BootError{By: s.user.name, Reason: reason})
	s.notify("Booted " + u.name + ".")
	return nil
}

func (s *Session) roomToClear(args string) string {
	if args == "" && s.user.room != nil {
		return s.user.room.name
	}
	return args
}

func (s *Session) clearCommand(args string) error {
	room := s.roomToClear(args)
	if room == "" {
		return command.ErrUsage
	}
	count := s.world.values.clearRoom(room)
	s.notify(fmt.Sprintf("Forgot %s of %s.", plural.Of(count, "shared value"), room))
	return nil
}

func (w *World) find(name string) *user { return w.byName[names.Fold(name)] }

// A BootError is why a user was disconnected, and why their client may not come back.
type BootError struct{ By, Reason string }

func (e *BootError) Error() string {
	if e.Reason == "" {
		return "booted by " + e.By
	}
	return "booted by " + e.By + ": " + e.Reason
}

// Sentence tells the user of it.
func (e *BootError) Sentence() string {
	if e.Reason == "" {
		return "You were " + e.Error() + "."
	}
	return "You were " + e.Error()
}

// A boot is remembered because the client logs in again by itself, once for each
// connection that it lost, and stops only when that is refused.
type boot struct {
	reason   *BootError
	refusals int // that are still to be made
	expiry   *sched.Timer
}

// Boot disconnects a user. It returns their name, and whether they were online.
func (w *World) Boot(name, by string) (spelled string, online bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	u := w.find(name)
	if u == nil {
		return "", false
	}
	w.boot(u, &BootError{By: by})
	return u.name, true
}

func (w *World) boot(u *user, reason *BootError) {
	account := u.account
	w.forgetBoot(account)
	expiry := w.sched.After(returnTime, func() { w.forgetBoot(account) })
	w.boots[account] = &boot{reason, len(u.sessions), expiry}
	u.latest().notify(reason.Sentence())
	for _, s := range u.sessions {
		s.client.Close(reason)
	}
}

func (w *World) refuseBooted(account int64) error {
	b := w.boots[account]
	if b == nil {
		return nil
	}
	b.refusals--
	if b.refusals == 0 {
		w.forgetBoot(account)
	}
	return b.reason
}

func (w *World) forgetBoot(account int64) {
	if b := w.boots[account]; b != nil {
		b.expiry.Stop()
		delete(w.boots, account)
	}
}
