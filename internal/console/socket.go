package console

import (
	"context"
	"net/http"
	"strings"

	"github.com/coder/websocket"
)

// A page cannot set a WebSocket's headers, so it offers two subprotocols: ours,
// which is chosen, and one that holds the token.
const (
	socketProtocol    = "retrowire"
	socketTokenPrefix = "bearer."
)

func socketToken(r *http.Request) string {
	for offered := range strings.SplitSeq(r.Header.Get("Sec-WebSocket-Protocol"), ",") {
		if token, ok := strings.CutPrefix(strings.TrimSpace(offered), socketTokenPrefix); ok {
			return token
		}
	}
	return ""
}

// AddSocket adds a WebSocket for the operator. The context that serve is given ends
// when the console closes, and the connection when serve returns.
func (s *Server) AddSocket(path string, serve func(ctx context.Context, conn *websocket.Conn)) {
	s.Operator.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
		s.running.Add(1) // An http.Server does not wait for what it has handed over.
		defer s.running.Done()
		// The guard has checked the origin, and knows the public URL too.
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{socketProtocol}, InsecureSkipVerify: true})
		if err != nil {
			return // Accept has answered.
		}
		defer func() { _ = conn.CloseNow() }()
		serve(r.Context(), conn)
	})
}
