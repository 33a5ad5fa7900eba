// Package account keeps the accounts that all games share: who may log in, who
// is an admin, muted or banned, and the log of what admins did.
//
// A method that takes a context may hash a password or write to the disk, so it
// must not be called under a world's lock. The others answer from memory, and never wait.
package account

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// The limits of every account, in characters. A game may have tighter ones.
const (
	MaxName     = 32
	MinPassword = 6
	MaxPassword = 128
	MaxReason   = 200
)

// These are the refusals. Any other error is a failure of the server.
var (
	ErrUnknown       = errors.New("there is no such account")
	ErrWrongPassword = errors.New("the password is wrong")
	ErrBanned        = errors.New("the account is banned")
	ErrRemoved       = errors.New("the account was removed")
	ErrNewPassword   = errors.New("the account's password was changed")
	ErrTaken         = errors.New("the name is taken")
	ErrClosed        = errors.New("registration is closed")
	ErrBadName       = errors.New("the name cannot be used")
	ErrBadPassword   = errors.New("the password cannot be used")
	ErrBadSanction   = errors.New("the mute or ban cannot be made")
)

// An Account is a snapshot of one player's account.
type Account struct {
	// ID never changes, and is never given to another account. The name may change.
	ID      int64     `json:"id,string"`
	Name    string    `json:"name"`
	Admin   bool      `json:"admin"`
	Created time.Time `json:"created"`
	// Mute and Ban are nil unless they are in force.
	Mute *Sanction `json:"mute,omitempty"`
	Ban  *Sanction `json:"ban,omitempty"`
}

// A Sanction is a mute or a ban.
type Sanction struct {
	Until  time.Time `json:"until,omitzero"` // zero for no end
	Reason string    `json:"reason,omitempty"`
}

// String completes "You are muted " or "banned ".
func (s Sanction) String() string {
	text := "until further notice"
	if !s.Until.IsZero() {
		text = s.Until.UTC().Format("until 2006-01-02 15:04 UTC")
	}
	if s.Reason != "" {
		text += ": " + s.Reason
	}
	return text
}

func (s *Sanction) ifInForce() *Sanction {
	if s == nil || !s.Until.IsZero() && !time.Now().Before(s.Until) {
		return nil
	}
	return s
}

func (s *Sanction) check() error {
	switch {
	case s.ifInForce() == nil:
		return fmt.Errorf("%w: its end has passed", ErrBadSanction)
	case utf8.RuneCountInString(s.Reason) > MaxReason || !printable(s.Reason):
		return fmt.Errorf("%w: give the reason as one line of up to %d characters", ErrBadSanction, MaxReason)
	}
	return nil
}

func banError(ban *Sanction) error { return fmt.Errorf("%w %s", ErrBanned, ban) }

// Rules are one game's own limits. Any of the functions may be nil.
type Rules struct {
	Game, Title string // filled in from the list of games
	// Name and Password say why the game's client cannot send one, in words such as
	// "it takes up to 30 ASCII characters". They must not quote a password.
	Name, Password func(string) error
	// Reserved reports whether a name means something special in the game. Only the
	// operator can give it out, whichever game it is asked for in.
	Reserved func(name string) bool
}

// CheckName refuses what cannot be any account's name.
func CheckName(name string) error {
	isDots := strings.Trim(name, ".") == "" // A URL's path cannot hold such a name.
	if isDots || utf8.RuneCountInString(name) > MaxName || !printable(name) || name != strings.TrimSpace(name) {
		return fmt.Errorf("%w: give 1 to %d printable characters, not all dots, with no space at either end",
			ErrBadName, MaxName)
	}
	return nil
}

func checkPassword(password string) error {
	if length := utf8.RuneCountInString(password); length < MinPassword || length > MaxPassword || !printable(password) {
		return fmt.Errorf("%w: give %d to %d printable characters", ErrBadPassword, MinPassword, MaxPassword)
	}
	return nil
}

func printable(text string) bool {
	// JSON turns bad UTF-8 into RuneError, and so does ranging over it.
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError })
}
