package terrain

import (
	"regexp"
	"strconv"
)

// borrowedTexture matches a line of TexTerr.def, which gives a texture the picture of another.
var borrowedTexture = regexp.MustCompile(`(?m)^\s*(\d+)\s*\{`)

// loadTextures returns a function that says whether the client has a texture.
// The answer decides the height of land, since ClassicUO slopes only what it can
// texture. If the folder lacks the index, all textures but 0 are taken to exist.
func (f *folder) loadTextures() (func(id uint16) bool, error) {
	index, err := f.readAll("texidx.mul")
	if err != nil {
		return nil, err
	}
	if len(index) == 0 {
		return func(id uint16) bool { return id != 0 }, nil
	}
	present := make(map[int]bool)
	for id := range len(index) / indexEntrySize {
		_, _, present[id] = indexEntry(index[id*indexEntrySize:])
	}
	borrowed, err := f.readAll("TexTerr.def")
	if err != nil {
		return nil, err
	}
	for _, match := range borrowedTexture.FindAllSubmatch(borrowed, -1) {
		if id, err := strconv.Atoi(string(match[1])); err == nil {
			present[id] = true
		}
	}
	return func(id uint16) bool { return present[int(id)] }, nil
}
