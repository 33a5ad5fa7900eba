package server

import (
	"bytes"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/retrowire/retrowire/internal/games/uo/terrain"
	"github.com/retrowire/retrowire/internal/games/uo/terrain/terraintest"
)

func (s *shard) getRadar() *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	s.API.ServeHTTP(answer, httptest.NewRequestWithContext(s.t.Context(), http.MethodGet, "/api/uo/radar", nil))
	return answer
}

func TestTheRadarIsAPictureOfTheOperatorsMap(t *testing.T) {
	dir := t.TempDir()
	terraintest.WriteTileData(t, dir, 4)
	terraintest.Map{Width: 64, Height: 32}.Write(t, dir)
	check(t, os.WriteFile(filepath.Join(dir, "radarcol.mul"), bytes.Repeat([]byte{0x1f, 0}, 0x4000), 0o600))
	s := start(t, func(o *Options) { o.Files, o.MapSizes = dir, terrain.Sizes{{Width: 64, Height: 32}} })
	picture, err := png.Decode(s.getRadar().Body)
	check(t, err)
	if red, _, blue, _ := picture.At(15, 7).RGBA(); picture.Bounds().Dx() != 16 || red != 0 || blue != 0xffff {
		t.Errorf("the picture has the bounds %v and the colour %v", picture.Bounds(), picture.At(15, 7))
	}
}

func TestThereIsNoRadarWithoutMapFiles(t *testing.T) {
	if status := start(t).getRadar().Code; status != http.StatusNoContent {
		t.Errorf("the status is %d", status)
	}
}
