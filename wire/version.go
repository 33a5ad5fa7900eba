package wire

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Version is a client's version: four 16-bit numbers, the major one on top.
// The zero Version stands for the newest client.
type Version uint64

// NewVersion returns the version major.minor.revision.patch.
func NewVersion(major, minor, revision, patch uint16) Version {
	return Version(major)<<48 | Version(minor)<<32 | Version(revision)<<16 | Version(patch)
}

var versionPattern = regexp.MustCompile(`^(\d+)(?:\.(\d+)(?:\.(\d+)(?:\.(\d+)|([a-z]))?)?)?$`)

// ParseVersion reads one to four numbers joined by dots. A letter after the
// third stands for the fourth, a being 1: "4.0.11c" is 4.0.11.3.
func ParseVersion(text string) (Version, error) {
	match := versionPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if match == nil {
		return 0, fmt.Errorf("%q is not a version such as 7.0.95.0 or 4.0.11c", text)
	}
	var v Version
	for _, digits := range match[1:5] {
		part, err := strconv.ParseUint("0"+digits, 10, 16)
		if err != nil {
			return 0, fmt.Errorf("version %q has a part above 65535", text)
		}
		v = v<<16 | Version(part)
	}
	if letter := match[5]; letter != "" {
		v |= Version(letter[0] - 'a' + 1)
	}
	if v == 0 {
		return 0, fmt.Errorf("version %q is zero, which no client reports", text)
	}
	return v, nil
}

// AtLeast reports whether v is the version since, or a later one.
func (v Version) AtLeast(since Version) bool { return v == 0 || v >= since }

// String returns all four numbers, or "newest".
func (v Version) String() string {
	if v == 0 {
		return "newest"
	}
	return fmt.Sprintf("%d.%d.%d.%d", uint16(v>>48), uint16(v>>32), uint16(v>>16), uint16(v))
}
