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
		in := app.New()
		in.Network.RandomPorts, in.Network.PublicAddress, in.Network.PublicURL = true, c.address, c.url
		t.Cleanup(func() { check(t, in.Close(context.Background())) })
		check(t, in.Start(t.Context(), t.TempDir(), []string{"zhelper"}, quiet))
		if got := in.NetworkAdvice(); !strings.Contains(got, c.want) || strings.Contains(got, c.unwanted) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
