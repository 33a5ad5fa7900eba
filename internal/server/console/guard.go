package console

import (
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/server/transport"
)

// forwardingHeaders are what proxies and tunnels add. Any other that starts with
// X-Forwarded- counts too.
var forwardingHeaders = []string{"Forwarded", "Via", "X-Real-Ip", "X-Client-Ip", "True-Client-Ip", "Cf-Connecting-Ip"}

// localOnly refuses a request from another machine or through a proxy, unless the options allow that.
func (s *Server) localOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		const allow = "; open it there, or start the server with --console-remote"
		name := (&url.URL{Host: r.Host}).Hostname()
		switch {
		case !s.options.Remote && !fromThisMachine(r):
			turnAway(w, r, "the console answers only the machine that it runs on"+allow)
		case !s.options.Remote && (wasForwarded(r) || !s.isDirectName(name) && s.isPublicName(name)):
			turnAway(w, r,
				"this request came through a tunnel or proxy, and the console answers only the machine that it runs on"+allow)
		case !s.isDirectName(name) && !s.isPublicName(name):
			refuse(w, http.StatusForbidden,
				"the console does not go by the name %.80q; use its IP address, or give that name in --public-url", name)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) operatorOnly(next http.Handler) http.Handler {
	return s.localOnly(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		site := r.Header.Get("Sec-Fetch-Site")
		switch {
		case !s.network.OwnOrigin(r) || site == "cross-site" || site == "same-site":
			refuse(w, http.StatusForbidden, "a page of another origin cannot use the console")
		case !s.hasToken(r):
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized,
				"send the token, which ends the console's link and is in console.json in the data folder, "+
					"as Authorization: Bearer TOKEN")
		default:
			transport.AdmitRequest(r)
			next.ServeHTTP(w, r)
		}
	}))
}

// withinRate limits the requests of each address. Those with the token are not counted, since the
// operator may share an address with a flood.
func (s *Server) withinRate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.hasToken(r) || s.network.AllowRequest(r) {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Retry-After", fmt.Sprint(transport.RequestWindow.Seconds()))
		refuse(w, http.StatusTooManyRequests,
			"your address has sent too many requests; try again in %v", transport.RequestWindow)
	})
}

// turnAway refuses a visitor. One with a browser is likely a player who has typed the server's bare address.
func turnAway(w http.ResponseWriter, r *http.Request, reason string) {
	if strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, "This is a retrowire server. To play, ask its host for an invitation or for a board's link.\n\n"+
			"If you are the host: "+reason+".", http.StatusForbidden)
		return
	}
	refuse(w, http.StatusForbidden, "%s", reason)
}

func refuse(w http.ResponseWriter, status int, format string, args ...any) {
	httpapi.WriteError(w, httpapi.Errorf(status, format, args...))
}

func (s *Server) hasToken(r *http.Request) bool {
	return subtle.ConstantTimeCompare([]byte(tokenOf(r)), []byte(s.Token)) == 1
}

// tokenOf takes no cookie: a browser would send that for any page, and to every
// other port of the host.
func tokenOf(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	return ""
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

func wasForwarded(r *http.Request) bool {
	for name := range r.Header {
		if strings.HasPrefix(name, "X-Forwarded-") || slices.Contains(forwardingHeaders, name) {
			return true
		}
	}
	return false
}

// isDirectName reports whether a host is one that a stranger's DNS cannot point here.
func (s *Server) isDirectName(name string) bool {
	_, err := netip.ParseAddr(name)
	return err == nil || strings.EqualFold(name, "localhost") || strings.EqualFold(name, s.network.Host)
}

func (s *Server) isPublicName(name string) bool {
	public, err := url.Parse(s.network.PublicURL)
	return name != "" && (strings.EqualFold(name, s.network.PublicAddress) ||
		err == nil && strings.EqualFold(name, public.Hostname()))
}
