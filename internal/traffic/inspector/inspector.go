// Package inspector shows traffic in the browser. It keeps messages as their bytes,
// in bounded memory, and decodes only what a page asks for. Pages ask, and nothing
// is pushed to them, so a slow one holds up nobody.
package inspector

import (
	"net/http"
	"runtime"
	"sync/atomic"

	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/internal/server/httpapi"
	"github.com/retrowire/retrowire/internal/traffic"
)

// The paths of the two pages on a console, which are also the names of their bundles.
const (
	ListPage      = "inspector"
	WorkbenchPage = "workbench"
)

// The memory that messages may take, past which the oldest go.
const (
	liveLimit    = 160 << 20
	captureLimit = 2000 << 20
)

// An Inspector is the messages of one capture or tap, and the routes that show them.
// It is safe for concurrent use.
type Inspector struct {
	protocols func() ([]*traffic.Protocol, error)
	history   history
	searches  searches
	schemas   schemaState

	name    string // of the capture
	reading atomic.Bool
	live    *live // nil for a capture
}

// ForCapture returns an Inspector that is empty until [Inspector.Read].
func ForCapture(protocols []*traffic.Protocol) *Inspector {
	in := &Inspector{protocols: func() ([]*traffic.Protocol, error) { return traffic.Latest(protocols), nil }}
	in.history.limit, in.searches.workers = captureLimit, runtime.GOMAXPROCS(0)
	return in
}

// Read runs read in the background, keeps what it gives its handler, and shows its
// failure as a notice. It is called once, before Mount.
func (in *Inspector) Read(name string, read func(*traffic.Handler) error) {
	in.name = name
	in.reading.Store(true)
	in.schemas.reading.Lock()
	go func() {
		defer in.schemas.reading.Unlock()
		defer in.reading.Store(false)
		in.history.fill(read)
	}()
}

// Home returns the path of the first page.
func (*Inspector) Home() string { return ListPage }

// Mount adds the pages and their routes to a console.
func (in *Inspector) Mount(c *console.Server) {
	c.AddPage(console.Page{Path: ListPage, Title: "Inspector"}, ListPage)
	c.AddPage(console.Page{Path: WorkbenchPage, Title: "Workbench"}, WorkbenchPage)

	api := c.Operator
	api.Handle("GET /api/inspector", in.watching(httpapi.Action(in.summarize)))
	api.Handle("GET /api/inspector/messages", in.watching(httpapi.Action(in.list)))
	api.Handle("GET /api/inspector/messages/{id}", httpapi.Action(in.show))
	api.Handle("GET /api/inspector/messages/{id}/guess", httpapi.Action(in.guess))
	api.HandleFunc("GET /api/inspector/export", in.export)
	api.Handle("POST /api/inspector/filter", httpapi.Action(in.checkFilter))
	api.Handle("GET /api/workbench/schemas", httpapi.Action(in.listSchemas))
	api.Handle("GET /api/workbench/schemas/{protocol}", httpapi.Action(in.showSchema))
	api.Handle("POST /api/workbench/decode", httpapi.Action(in.decode))
	api.Handle("POST /api/workbench/try", httpapi.Action(in.try))
	if in.canChange() {
		changer{in, in.live.Interceptor}.mount(api)
	}
}

func badRequest(format string, args ...any) error {
	return httpapi.Errorf(http.StatusBadRequest, format, args...)
}
