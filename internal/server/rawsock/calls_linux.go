//go:build (amd64 || arm64) && !race

package rawsock

import (
	"syscall"
	"unsafe"
)

const supported = true

// These calls leave out the checks that read and write make of a file.

func receive(fd uintptr, b []byte) (int, error) { return transfer(syscall.SYS_RECVFROM, fd, b, 0) }

func send(fd uintptr, b []byte) (int, error) {
	return transfer(syscall.SYS_SENDTO, fd, b, syscall.MSG_NOSIGNAL)
}

// transfer does not tell the runtime of the call. That is safe because the call cannot wait, which is
// also why no signal interrupts it.
func transfer(trap, fd uintptr, b []byte, flags uintptr) (int, error) {
	n, _, errno := syscall.RawSyscall6(
		trap, fd, uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)), flags|syscall.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
