//go:build unix

package tap

import (
	"net"
	"syscall"
)

// nonblockingWriter returns a function that writes as much as the socket has room for,
// and allocates nothing. It takes a failure for a full socket.
func nonblockingWriter(socket *net.TCPConn) func([]byte) int {
	raw, _ := socket.SyscallConn() // Only a nil socket fails.
	var data []byte
	var written int
	once := func(fd uintptr) (done bool) {
		written, _ = syscall.Write(int(fd), data)
		return true
	}
	return func(b []byte) int {
		data, written = b, 0
		_ = raw.Write(once)
		data = nil
		return max(written, 0)
	}
}
