package main

import (
	"bytes"
	"os"
	"testing"
)

func TestTheTrackersCopyIsCurrent(t *testing.T) {
	want, err := generate("../../../protocol/zhelper")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../../../web/src/board/schema.gen.ts"); !bytes.Equal(got, want) {
		t.Errorf("schema.gen.ts is stale (%v); run go generate ./..., and npm run build in web/", err)
	}
}
