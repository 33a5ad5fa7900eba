package guild

import (
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/retrowire/retrowire/internal/server/names"
)

// MaxSize is the largest size to set. It keeps the list of members, which is sent
// whole, under 100 KB.
const MaxSize = 1000

// Settings are what an operator may choose.
type Settings struct {
	// Size is the most members that a guild takes. One that has more keeps them.
	Size int
	// InviteLife is how long an invitation can be accepted.
	InviteLife time.Duration
	// DeniedWords are words and phrases that no new guild's name may have.
	DeniedWords []string
}

// DefaultSettings returns the settings of a server whose operator chose none.
func DefaultSettings() Settings { return Settings{Size: 100, InviteLife: 10 * time.Minute} }

var namePattern = regexp.MustCompile(`^[A-Za-z0-9 '.-]{3,30}$`)

func (s Settings) allowsName(name string) bool {
	// The spaces on both sides let only whole words match.
	has := func(denied string) bool {
		return words(denied) != "" && strings.Contains(" "+words(name)+" ", " "+words(denied)+" ")
	}
	return namePattern.MatchString(name) && !strings.Contains(name, "  ") && !slices.ContainsFunc(s.DeniedWords, has)
}

// words returns the text's words in lower case, with a space for all else.
func words(text string) string {
	between := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(names.Fold(text), between), " ")
}
