package server

import (
	"image/png"
	"net/http"

	"github.com/retrowire/retrowire/protocol/uo"
)

// serveRadar gives the console its picture of Felucca. A shard without one is no error.
func (s *Server) serveRadar(w http.ResponseWriter, _ *http.Request) {
	if s.world == nil || s.config.Atlas[uo.MapFelucca].Radar() == nil {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	w.Header().Set("Content-Type", "image/png")
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	_ = encoder.Encode(w, s.config.Atlas[uo.MapFelucca].Radar()) // Only a reader who has left can make it fail.
}
