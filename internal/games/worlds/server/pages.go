package server

import (
	"io"
	"net/http"

	"github.com/retrowire/retrowire/internal/server/host"
)

// Where the console's port has what the client asks its upgrade server and its
// script server for.
const (
	filesPath   = "/3DCDup"
	scriptsPath = "/cgi-bin"
)

// codeword has more than six characters, so the client takes it as a serial
// without asking.
const codeword = "welcome"

func (s *Server) addPages(public host.Router) {
	public.HandleFunc("GET "+filesPath+"/{file...}", s.serveFile)
	// Any other answer to getavlist.pl would replace the client's own list of avatars.
	public.HandleFunc("GET "+scriptsPath+"/", http.NotFound)
	for script, page := range map[string]func() string{
		"register.pl":  s.registerPage,
		"codeword.pl":  s.codewordPage,
		"profile.pl":   func() string { return "This server keeps no profiles." },
		"emailback.pl": func() string { return "This server sends no mail. Ask whoever runs it for a new password." },
	} {
		public.HandleFunc("GET "+scriptsPath+"/"+script, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/plain; charset=utf-8")
			_, _ = io.WriteString(w, page()+"\n") // A client that has gone cannot be told.
		})
	}
}

func (s *Server) registerPage() string {
	if !s.env.Accounts.RegistrationOpen() {
		return "Registration is closed. Ask whoever runs this server for an account."
	}
	return "Your codeword is: " + codeword + "\n\nWorlds sends passwords in clear. Choose one that you use nowhere else."
}

func (s *Server) codewordPage() string {
	if !s.env.Accounts.RegistrationOpen() {
		return "0"
	}
	return "1,0," + codeword
}
