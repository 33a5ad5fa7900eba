package console

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"runtime/pprof"
	"strconv"
	"time"

	"github.com/retrowire/retrowire/internal/server/host"
	"github.com/retrowire/retrowire/internal/server/httpapi"
)

const maxProfileSeconds = 300

// ProfileRoutes adds the route that gives Go's profiles of this process. Package net/http/pprof is
// not used, since it would also tell the command line, and add its routes to the default mux.
func ProfileRoutes(api host.Router) {
	api.HandleFunc("GET /api/profiles/{name}", func(w http.ResponseWriter, r *http.Request) {
		var profile bytes.Buffer
		if err := writeProfile(&profile, r); err != nil {
			httpapi.WriteError(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = profile.WriteTo(w) // A client that has gone cannot be told.
	})
}

func writeProfile(w io.Writer, r *http.Request) error {
	switch name := r.PathValue("name"); name {
	case "cpu":
		return writeCPUProfile(w, r)
	case "heap", "allocs", "goroutine":
		return pprof.Lookup(name).WriteTo(w, 0)
	default:
		return httpapi.Errorf(http.StatusNotFound, "there is no profile %q; ask for cpu, heap, allocs or goroutine", name)
	}
}

func writeCPUProfile(w io.Writer, r *http.Request) error {
	seconds, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("seconds"), "30"))
	if err != nil || seconds < 1 || seconds > maxProfileSeconds {
		return httpapi.Errorf(http.StatusBadRequest, "seconds must be a whole number from 1 to %d", maxProfileSeconds)
	}
	if pprof.StartCPUProfile(w) != nil {
		return httpapi.Errorf(http.StatusConflict, "another CPU profile is being taken; ask again when it is done")
	}
	defer pprof.StopCPUProfile()
	select {
	case <-time.After(time.Duration(seconds) * time.Second):
	case <-r.Context().Done():
	}
	return nil
}
