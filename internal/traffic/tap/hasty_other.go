//go:build !unix

package tap

import "net"

// hastyWriter writes nothing, since Go's sockets on Windows have no write that
// cannot wait.
func hastyWriter(*net.TCPConn) func([]byte) int { return func([]byte) int { return 0 } }
