package console

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/retrowire/retrowire/internal/server/console/pages"
)

// An Audience is who may use a route.
type Audience string

// The audiences. A page needs no token, since it holds no data: its script takes
// the token from the link, and asks for the rest.
const (
	ForAnyone       Audience = "public"
	ForOperatorPage Audience = "page" // refused wherever the token would be
	ForOperator     Audience = "operator"
)

// A Route is a pattern of [http.ServeMux], such as "GET /api/status".
type Route struct {
	Pattern  string
	Audience Audience
}

// Routes returns every route, in the order in which they were added.
func (s *Server) Routes() []Route { return slices.Clone(s.routes) }

// A Page is an entry of the operator's navigation.
type Page struct {
	Path  string `json:"path"` // one segment with no slash; empty for the first page
	Title string `json:"title"`
}

// AddPage serves one of the operator's pages from web/src/BUNDLE, and puts it last
// in the navigation.
func (s *Server) AddPage(page Page, bundle string) {
	s.pages = append(s.pages, page)
	s.AddUnlistedPage(page, bundle)
}

// AddUnlistedPage is [Server.AddPage] for a page that the navigation leaves out.
func (s *Server) AddUnlistedPage(page Page, bundle string) {
	router{s, ForOperatorPage}.Handle("GET /"+cmp.Or(page.Path, "{$}"), pages.Page(bundle, page.Title+" · retrowire"))
}

// A router is the only way onto the console, so that no route lacks its guard or
// is missing from the list.
type router struct {
	server   *Server
	audience Audience
}

func (r router) Handle(pattern string, handler http.Handler) {
	s := r.server
	s.routes = append(s.routes, Route{pattern, r.audience})
	switch r.audience {
	case ForOperator:
		s.operator.Handle(pattern, handler)
		handler = s.operatorOnly(s.operator)
	case ForOperatorPage:
		handler = s.localOnly(handler)
	case ForAnyone:
	}
	s.root.Handle(pattern, handler)
}

func (r router) HandleFunc(pattern string, handler func(http.ResponseWriter, *http.Request)) {
	r.Handle(pattern, http.HandlerFunc(handler))
}
