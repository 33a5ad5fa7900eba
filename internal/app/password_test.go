package app_test

import (
	"net/http"
	"testing"

	luclient "github.com/retrowire/retrowire/client/lu"
	worldsclient "github.com/retrowire/retrowire/client/worlds"
	"github.com/retrowire/retrowire/internal/server/console"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

func TestANewPasswordLogsTheAccountOutOfEveryGameAndSaysWhy(t *testing.T) {
	s := serve(t, "worlds", "uo", "lu")
	heard := map[string]lines{"worlds": newLines(), "uo": newLines(), "lu": newLines()}
	s.playUO(heard["uo"])
	s.playLU("Ann", luclient.Config{OnMessage: func(_ *luclient.Client, m wire.Message) {
		if m, ok := m.(*lu.GeneralChatMessage); ok {
			heard["lu"] <- m.Text
		}
	}})
	c, err := worldsclient.Dial(t.Context(), s.address("worlds"), worldsclient.Config{
		Name: "Ann", Password: password,
		OnLine: func(_ *worldsclient.Client, line worldsclient.Line) { heard["worlds"] <- line.Text },
	})
	check(t, err)
	defer c.Close()

	request := console.NewPassword{Password: "changed"}
	check(t, s.Console.Call(t.Context(), http.MethodPut, console.AccountsRoute+"/ann/password", request, new(any)))
	for game, told := range heard {
		s.awaitNobody(game)
		told.await(t, "password was changed")
	}
}
