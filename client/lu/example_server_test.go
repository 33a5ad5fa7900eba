package lu_test

import (
	"context"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/miniature"
	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/internal/server/servertest"
	"github.com/retrowire/retrowire/internal/testutil"
)

func TestTheExampleRunsOnAServer(t *testing.T) {
	testutil.SkipIfShort(t)
	options := server.DefaultOptions()
	options.Files = miniature.Client().Packed(t)
	s := server.New(options)
	host := servertest.Start(t, t.TempDir(), s, server.Migrations())
	ctx, cancel := context.WithTimeout(t.Context(), testutil.Timeout)
	defer cancel()
	if _, err := host.Env.Accounts.Add(ctx, "test", "smasher", "correct horse", false); err != nil {
		t.Fatal(err)
	}
	if err := smashAndTell(ctx, s.Endpoints()[0].Address.String(), options.Files, miniature.Crate); err != nil {
		t.Error(err)
	}
}
