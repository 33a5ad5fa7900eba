// Package console is the operator's HTTP port: the server, the helpers with
// which games add their routes, and the client that the command line uses.
package console

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/retrowire/retrowire/internal/host"
)

// DefaultPort is the console's port unless a setting says otherwise.
const DefaultPort = 8420

// Access is all that a client needs to act as the operator.
type Access struct {
	Address string `json:"address"`
	Token   string `json:"token"`
}

// A Server is a running console.
type Server struct {
	Access

	http    *http.Server
	running sync.WaitGroup
}

// Serve takes over the listener. Those who have the new server's token may use
// api, and anyone may use public.
func Serve(listener net.Listener, api, public http.Handler, log *slog.Logger) *Server {
	s := &Server{Access: Access{Address: host.Reachable(listener).String(), Token: rand.Text()}}
	routes := http.NewServeMux()
	routes.Handle("/api/", s.operatorOnly(api))
	routes.Handle("/", public)
	s.http = &http.Server{
		Handler:           noSniffing(routes),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		MaxHeaderBytes:    16 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelError),
	}
	s.running.Go(func() { _ = s.http.Serve(listener) })
	return s
}

// Close gives the requests under way a moment to finish.
func (s *Server) Close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	if s.http.Shutdown(ctx) != nil {
		_ = s.http.Close()
	}
	s.running.Wait()
}

func noSniffing(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		next.ServeHTTP(w, r)
	})
}

func (s *Server) operatorOnly(api http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		switch {
		case !fromThisMachine(r):
			WriteError(w, Errorf(http.StatusForbidden, "the operator API answers only the machine that it runs on"))
		case !s.hasToken(r):
			w.Header().Set("WWW-Authenticate", "Bearer")
			WriteError(w, Errorf(http.StatusUnauthorized,
				"send the token from console.json in the data folder, as Authorization: Bearer TOKEN"))
		default:
			api.ServeHTTP(w, r)
		}
	})
}

func (s *Server) hasToken(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(token), []byte(s.Token)) == 1
}

// fromThisMachine also holds for a console that listens on a LAN address alone,
// which its own machine reaches from that address.
func fromThisMachine(r *http.Request) bool {
	remote, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return false
	}
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return remote.Addr().IsLoopback() || ok && remote.Addr().Unmap() == local.AddrPort().Addr().Unmap()
}
