package server

import (
	"net/http"
	"os"
	"strings"
	"testing"
)

func (s *testServer) refuses(method, path, body string, wantStatus int, want string) {
	s.t.Helper()
	if status, answer := s.request(method, path, body); status != wantStatus || !strings.Contains(answer, want) {
		s.t.Errorf("%s %s %.60s: got %d %s, want %d and %q", method, path, body, status, answer, wantStatus, want)
	}
}

func readKept(t *testing.T, r Replaced) string {
	t.Helper()
	text, err := os.ReadFile(r.Kept)
	check(t, err)
	return string(text)
}

func TestBoardsAreApartAndOutliveTheServer(t *testing.T) {
	t.Parallel()
	s := start(t)
	race := operate[BoardInfo](s, http.MethodPost, "", `{"name": "Race"}`)
	link, zelda := s.join("Link", 0), dial(t, race.Address).join("Zelda", 0)
	zelda.set("67 00 00 01")
	wantBytes(t, link.sync()[6], "06 ff 00*128")
	link.leave()
	zelda.leave()
	s.Stop()

	list := operate[[]BoardInfo](startIn(t, s.dir), http.MethodGet, "", "")
	if len(list) != 2 || list[0].Name != "default" || list[1].Name != "race" {
		t.Fatalf("got the boards %+v", list)
	}
	wantBytes(t, dial(t, list[1].Address).join("Zelda", 0).sync()[6], "06 ff 01 00*127")
}

func TestRemoveTellsThePlayersAndKeepsTheBoard(t *testing.T) {
	t.Parallel()
	s := start(t)
	c := dial(t, operate[BoardInfo](s, http.MethodPost, "", `{"name": "race"}`).Address).join("Link", 0)
	c.set("67 00 00 1e")
	if kept := readKept(t, operate[Replaced](s, http.MethodDelete, "/race", "")); !strings.Contains(kept, "bomb_shop") {
		t.Errorf("kept %s", kept)
	}
	c.expectEnd()
	s.Stop()
	if list := operate[[]BoardInfo](startIn(t, s.dir), http.MethodGet, "", ""); len(list) != 1 {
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
	kept := readKept(t, operate[Replaced](s, http.MethodPost, "/default/reset", ""))
	c.skipTo(13)

	for _, file := range []string{kept, exported} {
		operate[Replaced](s, http.MethodPost, "/default/import", file)
		wantSameBoard(t, c.expectSync(), want)
		c.send("c8 00 2c1c0c12 7b")
		c.expect("c9 ff 00")
	}

	s.refuses(http.MethodPost, "/default/import", strings.Replace(exported, `"52"`, `"128"`, 1), 400, "overworld.icons")
	wantSameBoard(t, c.sync(), want)
}

func TestKick(t *testing.T) {
	t.Parallel()
	s := start(t)
	link := s.join("Link", 0)
	first := s.join("Twin", 1, link)
	second := s.join("Twin", 2, link, first)
	s.refuses(http.MethodPost, "/default/kick", `{"name": "Twin"}`, 409, "--slot")

	operate[PlayerInfo](s, http.MethodPost, "/default/kick", `{"slot": 1}`)
	first.expectEnd()
	link.expectID(13)
	second.expectID(13)
	if got := operate[PlayerInfo](s, http.MethodPost, "/default/kick", `{"name": "twin"}`); got != (PlayerInfo{2, "Twin"}) {
		t.Errorf("kicked %+v", got)
	}
	second.expectEnd()
	link.expect("0d ff" + playerBytes("Link") + "00*154")
}

func TestOperatorMistakes(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.refuses(http.MethodPost, "", `{"name": "../up"}`, 400, "cannot name a board")
	s.refuses(http.MethodPost, "", `{"name": "DEFAULT"}`, 409, "already")
	s.refuses(http.MethodPost, "", `{"name": "a", "port": 6510}`, 409, "belongs to board default")
	s.refuses(http.MethodPost, "", `{"name": "a", "port": 65536}`, 400, "65535")
	s.refuses(http.MethodDelete, "/Default", "", 409, "board reset")
	s.refuses(http.MethodPost, "/nowhere/reset", "", 404, "board list")
	s.refuses(http.MethodPost, "/default/kick", `{"name": "Nobody"}`, 404, "no such player")
	s.refuses(http.MethodPost, "/default/kick", `{}`, 400, "either")
}
