// Package names decides when two names that people have typed count as the same.
// Every check for a taken name and every search by name must use [Fold]. If they
// differed, two players could hold names that a whisper cannot tell apart.
package names

import (
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold gives one spelling to all the names that differ only in letter case, or in
// how Unicode composes them. The result is a key, and is not for showing.
func Fold(name string) string {
	return norm.NFKC.String(cases.Fold().String(norm.NFKC.String(name)))
}

// Equal reports whether two names count as the same.
func Equal(a, b string) bool { return Fold(a) == Fold(b) }
