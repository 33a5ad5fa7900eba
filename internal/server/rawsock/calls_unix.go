//go:build unix && !(linux && (amd64 || arm64) && !race)

package rawsock

import (
	"errors"
	"syscall"
)

const supported = true

// The race detector needs these calls too: by them it knows that a write comes before its read.

func receive(fd uintptr, b []byte) (int, error) {
	for {
		if n, err := syscall.Read(int(fd), b); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}

func send(fd uintptr, b []byte) (int, error) { return syscall.Write(int(fd), b) }
