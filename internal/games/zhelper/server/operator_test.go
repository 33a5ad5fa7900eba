package server

import (
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/zhelper/api"
	"github.com/retrowire/retrowire/internal/server/host"
)

func (s *testServer) refuses(method, path, body string, wantStatus int, want string) {
	s.t.Helper()
	status, answer := s.request(method, path, body)
	if status != wantStatus || !strings.Contains(answer, want) {
		s.t.Errorf("%s %s %.60s: got %d %s, want %d and %q", method, path, body, status, answer, wantStatus, want)
	}
}

func readKept(t *testing.T, r api.Replaced) string {
	t.Helper()
	text, err := os.ReadFile(r.Kept)
	check(t, err)
	return string(text)
}

func TestBoardsAreApartAndOutliveTheServer(t *testing.T) {
	t.Parallel()
	s := start(t)
	race := operate[api.Board](s, http.MethodPost, "", `{"name": "Race"}`)
	link, zelda := s.join("Link", 0), dial(t, race.Address).join("Zelda", 0)
	zelda.set("67 00 00 01")
	wantBytes(t, link.sync()[6], "06 ff 00*128")
	link.leave()
	zelda.leave()
	s.Stop()

	list := operate[[]api.Board](startIn(t, s.dir), http.MethodGet, "", "")
	if len(list) != 2 || list[0].Name != "default" || list[1].Name != "race" {
		t.Fatalf("got the boards %+v", list)
	}
	wantBytes(t, dial(t, list[1].Address).join("Zelda", 0).sync()[6], "06 ff 01 00*127")
}

func TestRemoveTellsThePlayersAndKeepsTheBoard(t *testing.T) {
	t.Parallel()
	s := start(t)
	c := dial(t, operate[api.Board](s, http.MethodPost, "", `{"name": "race"}`).Address).join("Link", 0)
	c.set("67 00 00 1e")
	if kept := readKept(t, operate[api.Replaced](s, http.MethodDelete, "/race", "")); !strings.Contains(kept, "bomb_shop") {
		t.Errorf("kept %s", kept)
	}
	c.expectEnd()
	s.Stop()
	if list := operate[[]api.Board](startIn(t, s.dir), http.MethodGet, "", ""); len(list) != 1 {
		t.Errorf("got the boards %+v", list)
	}
}

func TestImportUndoesAResetAndComesAsASync(t *testing.T) {
	t.Parallel()
	s := start(t)
	c := s.join("Link", 0)
	c.fill()
	want := c.sync()
	_, exported := s.request(http.MethodGet, "/default/export", "")
	kept := readKept(t, operate[api.Replaced](s, http.MethodPost, "/default/reset", ""))
	c.skipTo(13)

	for _, file := range []string{kept, exported} {
		operate[api.Replaced](s, http.MethodPost, "/default/import", file)
		wantSameBoard(t, c.expectSync(), want)
		c.send("c8 00 2c1c0c12 7b")
		c.expect("c9 ff 00")
	}

	s.refuses(http.MethodPost, "/default/import", strings.Replace(exported, `"52"`, `"128"`, 1), 400, "overworld.icons")
	wantSameBoard(t, c.sync(), want)
}

func (s *testServer) auditLog() (lines []string) {
	s.t.Helper()
	check(s.t, s.Env.Journal.Flush())
	entries, err := s.Env.Accounts.Log(s.t.Context(), 100)
	check(s.t, err)
	for _, e := range entries {
		lines = append(lines, e.Action+" "+e.Target)
	}
	return lines
}

func TestAKickByNameOrSlotEndsAllOfAPlayersClientsAndIsLogged(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	first := s.join("Twin", 1, link)
	second := s.join("Twin", 1, link, first)
	if got := operate[api.Player](s, http.MethodPost, "/default/kick", `{"name": "twin"}`); got.Name != "Twin" {
		t.Errorf("kicked %+v", got)
	}
	first.expectEnd()
	second.expectEnd()
	link.expect("0d ff" + playerBytes("Link") + "00*154")
	operate[api.Player](s, http.MethodPost, "/default/kick", `{"slot": 0}`)
	link.expectEnd()
	if log := s.auditLog(); !slices.Contains(log, "zhelper kick Twin") || !slices.Contains(log, "zhelper kick Link") {
		t.Errorf("the admins' log has %q", log)
	}
}

func TestAPlayersIDDoesNotPassToWhoeverTakesTheirSlot(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	id := s.Players()[0].ID
	link.leave()
	zelda := s.join("Zelda", 0)
	if name, err := s.Kick(id); !errors.Is(err, host.ErrNoPlayer) {
		t.Errorf("kicked %q, with %v", name, err)
	}
	zelda.expectNothing()
	if count := s.PlayerCount(); count != 1 {
		t.Errorf("counted %d players", count)
	}
}

func TestAKickedPlayerStaysOutOfALockedBoardAfterARestart(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.join("Link", 0).leave()
	s.join("Eve", 0)
	operate[api.Player](s, http.MethodPost, "/default/kick", `{"name": "Eve"}`)
	operate[api.Board](s, http.MethodPut, "/default/lock", "")
	s.Stop()

	s = startIn(t, s.dir)
	eve := s.connect()
	eve.send("00 ff" + playerBytes("Eve"))
	eve.expectEnd()
	s.join("Link", 0)
}

func TestARemovedPlayerIsKeptInTheBackups(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	link.set("68 00 05 00 01")
	s.refuses(http.MethodPost, "/default/remove-player", `{"name": "Lnik"}`, 404, "no such player")
	kept := readKept(t, operate[api.Replaced](s, http.MethodPost, "/default/remove-player", `{"name": "link"}`))
	link.expectEnd()
	_, now := s.request(http.MethodGet, "/default/export", "")
	if !strings.Contains(kept, `"markers":{"5":[0]}`) || strings.Contains(now, "Link") || strings.Contains(now, "markers") {
		t.Errorf("kept %s, and left %s", kept, now)
	}
}

func TestAnActionIsRefusedWhileItCannotBeStored(t *testing.T) {
	t.Parallel()
	s := start(t)
	c := s.join("Link", 0)
	c.set("67 00 00 01")
	check(t, s.Env.Journal.Save())
	rename := func(from, to string) {
		_, err := s.Env.Store.DB.ExecContext(t.Context(), "ALTER TABLE "+from+" RENAME TO "+to)
		check(t, err)
	}
	rename("zhelper_boards", "away")
	s.refuses(http.MethodPost, "/default/reset", "", 500, "nothing was done")
	s.refuses(http.MethodPut, "/default/lock", "", 500, "nothing was done")
	rename("away", "zhelper_boards")
	wantBytes(t, c.sync()[6], "06 ff 01 00*127")
	if s.defaultBoard().Locked {
		t.Error("the board was locked")
	}
}

func TestTheDefaultBoardCanDoWithoutAPort(t *testing.T) {
	t.Parallel()
	s := start(t, func(o *Options) { o.NoPort = true })
	board, endpoint := s.defaultBoard(), s.Endpoints()[0]
	if board.Port != 0 || board.Address != "" || endpoint.Address.IsValid() || len(endpoint.Links) != 2 {
		t.Errorf("the board is %+v, at %+v", board, endpoint)
	}
	if seat := s.openPage(board.EditLink).sit("Ann"); seat.Refusal != "" {
		t.Errorf("its link gave %+v", seat)
	}
}

func TestTheOperatorsMistakesAreExplained(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.refuses(http.MethodPost, "", `{"name": "../up"}`, 400, "cannot name a board")
	s.refuses(http.MethodPost, "", `{"name": "DEFAULT"}`, 409, "already")
	s.refuses(http.MethodPost, "", `{"name": "a", "port": 6510}`, 409, "belongs to board default")
	s.refuses(http.MethodPost, "", `{"name": "a", "port": 65536}`, 400, "65535")
	s.refuses(http.MethodDelete, "/Default", "", 409, "reset it")
	s.refuses(http.MethodPost, "/nowhere/reset", "", 404, "no board")
	s.refuses(http.MethodPost, "/default/kick", `{"name": "Nobody"}`, 404, "no such player")
	s.refuses(http.MethodPost, "/default/kick", `{}`, 400, "either")
	s.refuses(http.MethodPost, "/default/admit", `{"name": "Nobody"}`, 404, "nobody named")
	s.refuses(http.MethodPost, "/default/admit", `{"address": "here"}`, 400, "here")
}
