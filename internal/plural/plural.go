// Package plural puts a number before a noun, in messages for people.
package plural

import "fmt"

// Of returns "1 byte" or "2 bytes".
func Of(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
