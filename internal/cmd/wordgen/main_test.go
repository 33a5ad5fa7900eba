package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheCopiesAreCurrent(t *testing.T) {
	for path, want := range generate() {
		if got, err := os.ReadFile(filepath.Join("../../..", path)); string(got) != want {
			t.Errorf("%s is stale (%v); run go generate ./internal/schema/words, and npm run build in web/", path, err)
		}
	}
}
