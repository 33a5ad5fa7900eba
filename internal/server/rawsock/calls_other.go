//go:build !unix

package rawsock

import "errors"

const supported = false

func receive(uintptr, []byte) (int, error) { return 0, errors.ErrUnsupported }
func send(uintptr, []byte) (int, error)    { return 0, errors.ErrUnsupported }
