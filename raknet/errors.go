package raknet

import (
	"errors"
	"fmt"
	"net"

	"github.com/retrowire/retrowire/raknet/internal/reliable"
)

// Why a server was not joined, for use with [errors.Is].
var (
	ErrPassword         = errors.New("raknet: the server has another connection password")
	ErrFull             = errors.New("raknet: the server is full")
	ErrBanned           = errors.New("raknet: the server has banned this address")
	ErrAlreadyConnected = errors.New("raknet: the server still has a connection from this address and port")
	ErrSecure           = errors.New("raknet: the server asks for the secure handshake, and that failed")
)

var (
	// ErrTimeout means that the peer stopped answering, or never did. Unlike a
	// deadline that has passed, it is the end of the connection.
	ErrTimeout = errors.New("raknet: the peer does not answer")

	// ErrLimit is wrapped by the error of a connection that was ended because the
	// peer sent too large a message, or too much that cannot be delivered.
	ErrLimit = reliable.ErrLimit

	// ErrBacklog is from [Conn.TrySend]: the peer is too far behind.
	ErrBacklog = errors.New("raknet: too much is waiting to be sent")

	// ErrEncrypted is from [Observer.Feed], once the secure handshake is done.
	ErrEncrypted = errors.New("raknet: the connection is encrypted")
)

var (
	errPeerLeft  = fmt.Errorf("raknet: the peer has disconnected: %w", net.ErrClosed)
	errEvicted   = errors.New("raknet: the unfinished connection made room for a newer one")
	errHoldsMost = fmt.Errorf("%w: the server is out of room, and this connection held the most", ErrLimit)
	errNotTaken  = errors.New("raknet: too many connections wait for Accept")
)
