package lu_test

import (
	"os"
	"strings"
	"testing"
)

func TestRakNetsMessagesAreFresh(t *testing.T) {
	source, err := os.ReadFile("../../internal/raknetwire/connection.wire")
	if err != nil {
		t.Fatal(err)
	}
	borrowed, _ := os.ReadFile("connection.wire")
	_, want, _ := strings.Cut(string(source), "\n")
	if _, got, _ := strings.Cut(string(borrowed), "protocol lu\n"); got != want {
		t.Error("connection.wire is not RakNet's; change that one, and run go generate ./...")
	}
}
