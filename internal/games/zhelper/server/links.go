package server

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net/http"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/games/zhelper/world"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/httpapi"
)

// links open a board in a browser. Neither secret says anything of the other.
type links struct {
	edit, view string
	// base is stored only for commands that run without a server.
	base string
}

func newLinks(base string) links { return links{edit: rand.Text(), view: rand.Text(), base: base} }

// to puts a secret after the "#", which reaches no proxy's log.
func (l links) to(secret string) string { return l.base + api.PageRoute + "#" + secret }

// unservedBase is where the links lead until a server has had settings of its own.
var unservedBase = fmt.Sprint("http://127.0.0.1:", console.DefaultPort)

// boardOf returns the board that a secret opens, or nil.
func (s *Server) boardOf(secret string) (_ *board, editable bool) {
	for _, b := range s.boards {
		if editable := sameSecret(secret, b.links.edit); editable || sameSecret(secret, b.links.view) {
			return b, editable
		}
	}
	return nil, false
}

func sameSecret(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// replaceLinks also shuts out whoever came in by the old ones.
func (s *Server) replaceLinks(b *board, request api.LinksRequest) (any, error) {
	if request == (api.LinksRequest{}) {
		return nil, httpapi.Errorf(http.StatusBadRequest, "say which link to replace: edit, view or both")
	}
	return s.configure(b, "relink", func() {
		if request.Edit {
			b.links.edit = rand.Text()
			b.ForgetAdmissions()
		}
		if request.View {
			b.links.view = rand.Text()
		}
		for _, p := range b.pages {
			switch {
			case p.editable && request.Edit, !p.editable && request.View:
				p.dismiss(errLinkReplaced)
			case request.View: // It has the old view link to hand out.
				p.tell(world.News{Welcome: new(s.welcomeFor(p))})
			}
		}
	})
}

func (s *Server) welcomeFor(p *page) world.Welcome {
	return world.Welcome{Name: p.board.name, Editable: p.editable, ViewSecret: p.board.links.view, LinkBase: p.linkBase}
}
