package app_test

import (
	"context"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/app"
)

func TestAdviceFollowsThePublicSettings(t *testing.T) {
	for _, c := range []struct{ address, url, want, unwanted string }{
		{want: "Only this machine can connect", unwanted: "They connect"},
		{address: "192.0.2.7", want: "on your router. They connect to 192.0.2.7.\n", unwanted: "--public-address"},
		{url: "https://team.example", want: "Browsers come in through https://team.example,", unwanted: "Only this machine"},
	} {
		a := app.New()
		a.Network.RandomPorts, a.Network.PublicAddress, a.Network.PublicURL = true, c.address, c.url
		t.Cleanup(func() { check(t, a.Close(context.Background())) })
		check(t, a.Start(t.Context(), t.TempDir(), []string{"zhelper"}, quiet))
		if got := a.NetworkAdvice(); !strings.Contains(got, c.want) || strings.Contains(got, c.unwanted) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
