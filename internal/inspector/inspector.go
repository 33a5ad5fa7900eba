// Package inspector shows traffic in the browser. It keeps messages as their bytes,
// in bounded memory, and decodes only what a page asks for. Pages ask, and nothing
// is pushed to them, so a slow one holds up nobody.
package inspector

import (
	"net/http"
	"runtime"
	"sync/atomic"

	"github.com/retrowire/retrowire/internal/console"
	"github.com/retrowire/retrowire/internal/traffic"
)

// The paths of the two pages on a console.
const (
	ListPage      = "inspector"
	WorkbenchPage = "workbench"
)

// The memory that messages may take, past which the oldest go.
const (
	LiveLimit = 160 << 20
	FileLimit = 2 << 30
)

// An Inspector is the messages of one capture or tap, and the routes that show them.
// It is safe for concurrent use.
type Inspector struct {
	protocols func() ([]*traffic.Protocol, error)
	history   history
	searches  searches

	name    string // of the capture
	reading atomic.Bool
	live    *live // nil for a capture
}

// ForCapture returns an Inspector for what [Inspector.Read] is about to be given.
func ForCapture(name string, protocols []*traffic.Protocol) *Inspector {
	in := &Inspector{name: name, protocols: func() ([]*traffic.Protocol, error) { return protocols, nil }}
	in.history.limit, in.searches.workers = FileLimit, runtime.GOMAXPROCS(0)
	return in
}

// Read keeps what read gives its handler, and shows its failure as a notice. Pages
// see each message as soon as it is there.
func (in *Inspector) Read(read func(*traffic.Handler) error) error {
	in.reading.Store(true)
	defer in.reading.Store(false)
	err := read(&traffic.Handler{Message: in.history.add, Notice: in.history.note})
	if err != nil {
		in.history.note(traffic.Notice{Text: err.Error(), Lost: true})
	}
	return err
}

// Mount adds the pages and their routes to a console.
func (in *Inspector) Mount(c *console.Server) {
	const bundle = "inspector"
	c.AddPage(console.Page{Path: ListPage, Title: "Inspector"}, bundle)
	c.AddPage(console.Page{Path: WorkbenchPage, Title: "Workbench"}, bundle)

	api := c.Operator
	api.Handle("GET /api/inspector", in.watching(console.Action(in.summarize)))
	api.Handle("GET /api/inspector/messages", in.watching(console.Action(in.list)))
	api.Handle("GET /api/inspector/messages/{id}", console.Action(in.show))
	api.HandleFunc("GET /api/inspector/export", in.export)
	api.Handle("POST /api/inspector/filter", console.Action(in.assist))
	api.Handle("GET /api/workbench/schemas", console.Action(in.listSchemas))
	api.Handle("GET /api/workbench/schemas/{protocol}", console.Action(in.showSchema))
	api.Handle("POST /api/workbench/decode", console.Action(in.try))
}

func badRequest(format string, args ...any) error {
	return console.Errorf(http.StatusBadRequest, format, args...)
}
