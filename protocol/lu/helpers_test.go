package lu_test

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

var (
	fromClient = wire.Context{From: wire.Client}
	fromServer = wire.Context{From: wire.Server}
)

// The headers of a game message, up to its id. The subject is 0.
const (
	toWorld  = "53 0400 05000000 00 0000000000000000 "
	toClient = "53 0500 0c000000 00 0000000000000000 "
)

func unhex(t testing.TB, text string) []byte {
	t.Helper()
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decode(t *testing.T, data []byte, ctx wire.Context) wire.Message {
	t.Helper()
	m, err := lu.Decode(data, ctx)
	if err != nil {
		t.Fatalf("decoding %.64x: %v", data, err)
	}
	return m
}

func encode(t *testing.T, m wire.Message, ctx wire.Context) []byte {
	t.Helper()
	data, err := m.Append(nil, ctx)
	if err != nil {
		t.Fatalf("encoding a %T: %v", m, err)
	}
	return data
}

// wantFailure checks an error's cause, and the field that it names.
func wantFailure(t *testing.T, err, cause error, path string) {
	t.Helper()
	if failure, ok := errors.AsType[*wire.Error](err); !ok || !errors.Is(err, cause) || failure.Path != path {
		t.Errorf("got the error %v, want %q at %s", err, cause, path)
	}
}
