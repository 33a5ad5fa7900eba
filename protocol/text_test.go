package protocol_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// shown returns a value as fmt's verbs and slog's handlers write it.
func shown(v any) []string {
	var text, json bytes.Buffer
	slog.New(slog.NewTextHandler(&text, nil)).Info("", "m", v)
	slog.New(slog.NewJSONHandler(&json, nil)).Info("", "m", v)
	return []string{fmt.Sprint(v), fmt.Sprintf("%+v", v), fmt.Sprintf("%#v", v), text.String(), json.String()}
}

func TestSecretsAreMaskedWhenPrintedOrLogged(t *testing.T) {
	login := uo.AccountLogin{Account: "Ann", Password: "swans"}
	session := &worlds.SessInit{Properties: []worlds.SessionProperty{
		{ID: worlds.SessionIDUsername, Value: "Ann"}, {ID: worlds.SessionIDPassword, Value: "swans"},
	}}
	for _, v := range []any{login, &login, session} {
		for _, text := range shown(v) {
			if strings.Contains(text, "swans") || !strings.Contains(text, "Ann") || !strings.Contains(text, "***") {
				t.Errorf("it is shown as %s", text)
			}
		}
	}
	if login.Password != "swans" || session.Properties[1].Value != "swans" {
		t.Error("printing has changed a message")
	}
}

func TestTextThatLacksItsNULIsKeptUntilItIsTerminated(t *testing.T) {
	c := wire.Context{From: wire.Client}
	b, err := (&lu.MailCreateRequest{Title: strings.Repeat("t", 49), Body: "hello"}).Append(nil, c)
	if err != nil {
		t.Fatal(err)
	}
	b = bytes.Replace(b, []byte("t\x00t\x00\x00\x00h"), []byte("t\x00\x3d\xd8\x27\xdch"), 1) // A penguin fills the field.
	var m lu.MailCreateRequest
	if err := m.Decode(b, c); err != nil || m.Title != strings.Repeat("t", 48)+"🐧" {
		t.Fatalf("the title is read as %q (%v)", m.Title, err)
	}
	if _, err := m.Append(nil, c); err == nil {
		t.Error("it is written without its NUL")
	}
	wire.Terminate(&m)
	if _, err := m.Append(nil, c); err != nil || m.Title != strings.Repeat("t", 48) || m.Body != "hello" {
		t.Errorf("terminated, it is %+v (%v)", m, err)
	}
}
