//go:build !unix

package tap

import "net"

// nonblockingWriter writes nothing, since Go's sockets on Windows have no write that
// cannot wait.
func nonblockingWriter(*net.TCPConn) func([]byte) int { return func([]byte) int { return 0 } }
