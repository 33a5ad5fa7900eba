package wire

import "fmt"

// A UUID is 16 bytes in the order in which they are written as text.
type UUID [16]byte

// String returns the usual form, with lower-case digits and four hyphens.
func (u UUID) String() string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", u[:4], u[4:6], u[6:8], u[8:10], u[10:])
}
