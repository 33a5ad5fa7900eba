package server_test

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/games/lu/server"
	"github.com/retrowire/retrowire/internal/testutil/vectors"
	"github.com/retrowire/retrowire/protocol/lu"
	"github.com/retrowire/retrowire/wire"
)

// raw returns a game message about the player, with a body in hex.
func (p *player) raw(id uint16, body string) *wire.Unknown {
	p.t.Helper()
	data := binary.LittleEndian.AppendUint64([]byte{0x53, 4, 0, 5, 0, 0, 0, 0}, uint64(p.id))
	data, err := hex.AppendDecode(binary.LittleEndian.AppendUint16(data, id), []byte(strings.ReplaceAll(body, " ", "")))
	check(p.t, err)
	return &wire.Unknown{Data: data}
}

func TestABadMessageIsLoggedAndChangesNothing(t *testing.T) {
	w := start(t)
	root, ann := w.meet()
	ann.send(
		ann.raw(469, "8c 00 00"),    // SetTooltipFlag, cut short
		ann.raw(890, "01005000 61"), // SetLastCustomBuild, one over the limit
		ann.raw(0xFFF0, ""),
		&wire.Unknown{Data: []byte{0x53, 4}},
		&wire.Unknown{Data: []byte{0xFF}},
		&lu.SetTooltipFlag{Subject: root.id, Flag: true, Tooltip: 1},
		&lu.ParseChatMessage{Subject: root.id, Text: "/coins 1 mail"},
		&lu.CharacterDeleteRequest{CharacterID: ann.id},
		&lu.PositionUpdate{Frame: lu.Frame{Position: lu.Vec3{X: float32(math.NaN())}}},
		&lu.SetLastCustomBuild{TokenizedLOTList: "1:\x01;"},
	)
	ann.expect()
	root.expect()
	for _, name := range []string{"Root", "Ann"} {
		char := w.join(name).saved("char")[0]
		equal(t, name, []string{char["ttip"], char["lcbp"], char["cc"]}, []string{"0", "", "0"})
	}
	w.wantLog("dropped a malformed message", "is unknown", "not the sender's to address", "out of turn",
		"no finite number", "XML forbids")
}

// Other programs wrote these messages. Each is sent as the player's own, and then
// cut short.
func TestNoClientVectorEndsTheConnection(t *testing.T) {
	w := start(t, unthrottled)
	root, ann := w.meet()
	for _, v := range vectors.Lines[struct{ From, Hex string }](t, "vectors/lu-messages.jsonl") {
		data, err := hex.DecodeString(v.Hex)
		check(t, err)
		if v.From == "client" {
			binary.LittleEndian.PutUint64(data[8:], uint64(root.id))
			root.send(&wire.Unknown{Data: data}, &wire.Unknown{Data: data[:len(data)-1]})
			root.drain()
		}
	}
	ann.drain()
	equal(t, "players with Ann", len(ann.Players()), 1)
}

func TestTooltipArithmetic(t *testing.T) {
	w := start(t)
	ann := w.join("Ann")
	const set, unset = true, false
	for _, step := range []struct {
		flag    bool
		tooltip int32
		want    string
	}{
		{set, 24, "16777216"}, {set, 2, "16777220"}, {unset, 10, "16777216"}, {set, 2, "16777220"}, {unset, 24, "0"},
		{set, 0, "1"}, {set, 3, "9"}, {set, 63, "9223372036854775817"},
		{set, 64, "9223372036854775817"}, {unset, 128, "9223372036854775817"}, {unset, -1, "9223372036854775817"},
		{unset, 3, "9223372036854775808"}, {unset, 100, "0"},
	} {
		ann.send(&lu.SetTooltipFlag{Flag: step.flag, Tooltip: step.tooltip})
		check(t, ann.BackToSelection(w.ctx))
		check(t, ann.Play(w.ctx, "Ann"))
		if got := ann.saved("char")[0]["ttip"]; got != step.want {
			t.Fatalf("after %+v it is %s", step, got)
		}
	}
}

func TestFlags(t *testing.T) {
	w := start(t, func(o *server.Options) { o.MaxFlags = 3 })
	ann := w.join("Ann")
	for _, id := range []int32{24, 24, -1, 65, 1, 2} {
		ann.send(&lu.SetFlag{Flag: true, FlagID: id})
	}
	ann.send(&lu.SetFlag{FlagID: 1})
	ann.expect(&lu.NotifyClientFlagChange{Flag: true, FlagID: 24}, &lu.NotifyClientFlagChange{Flag: true, FlagID: 65},
		&lu.NotifyClientFlagChange{Flag: true, FlagID: 1}, &lu.NotifyClientFlagChange{FlagID: 1})
	equal(t, "flags", w.restart().join("Ann").saved("f"),
		[]map[string]string{{"id": "0", "v": "16777216"}, {"id": "1", "v": "2"}})
}

func TestTheRocketAndItsLanding(t *testing.T) {
	const build = "1:14454;1:4714;\"<&>\r\n"
	w := start(t)
	root := w.join("Root")
	want := func(when, saved string, lands bool) {
		t.Helper()
		got, present := root.saved("char")[0]["lcbp"]
		equal(t, when+", the saved build", []any{got, present}, []any{saved, saved != ""})
		self := root.Self()
		equal(t, when+", the landing", self.Transition == lu.TransitionArriving && self.Rocket == saved, lands)
	}
	travel := func(line, saved string, lands bool) {
		t.Helper()
		root.command("%s", line)
		root.arrive()
		want("after "+line, saved, lands)
	}
	travel("launch 1200", "", false)
	root.send(&lu.SetLastCustomBuild{TokenizedLOTList: build})
	root.expect()
	travel("launch 1100", build, true)
	root = w.join("Root")
	want("after a logout", build, false)
	travel("launch 1150", build, false)
	travel("launch 1100", build, false)
	travel("launch 1300", build, true)
	travel("zone 1200", "", false)
}

func TestProgressIsKept(t *testing.T) {
	w := start(t)
	root := w.join("Root")
	for _, line := range []string{"score 50", "gm 8", "teleport 1 2 3", "checkpoint", "teleport 4 5 6"} {
		root.do("%s", line)
	}
	root.send(&lu.UpdatePlayerStatistic{UpdateID: 2, UpdateValue: 5},
		&lu.UpdatePlayerStatistic{UpdateID: 28, UpdateValue: 1},
		&lu.ModifyPlayerZoneStatistic{StatName: "EnemiesSmashed", StatValue: 2},
		&lu.ModifyPlayerZoneStatistic{StatName: "EnemiesSmashed", StatValue: 1})
	root.expect()

	root = w.restart().join("Root")
	char := root.saved("char")[0]
	equal(t, "score, GM level and statistics", []string{char["ls"], char["gm"], char["stt"]},
		[]string{"50", "8", "0;5;" + strings.Repeat("0;", 25)})
	equal(t, "enemies in the zone", root.saved("s")[0]["es"], "3")
	equal(t, "the checkpoint", root.saved("r"), []map[string]string{{"w": "1000", "x": "1", "y": "2", "z": "3"}})
	equal(t, "the place", root.Self().Position, lu.Vec3{X: 4, Y: 5, Z: 6})
}

func TestALeaderboardHasNoRows(t *testing.T) {
	ann := start(t).join("Ann")
	ann.send(&lu.RequestActivitySummaryLeaderboardData{GameID: 5, QueryType: 1, Weekly: true})
	ann.expect(&lu.SendActivitySummaryLeaderboardData{
		GameID: 5, InfoType: 1, Weekly: true,
		LeaderboardData: lu.LDFText{Text: "ADO.Result=7:1\nResult.Count=1:1\nResult[0].RowCount=1:0"},
	})
}

func TestBugReportsReachTheOperator(t *testing.T) {
	w := start(t, func(o *server.Options) { o.MaxBugReports = 1 })
	call := func(method, path string) *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		w.API.ServeHTTP(answer, httptest.NewRequestWithContext(w.ctx, method, "/api/lu/bug-reports"+path, nil))
		return answer
	}
	ann := w.join("Ann")
	ann.send(&lu.ReportBug{Body: "I am stuck"}, &lu.ReportBug{Body: "Still"})
	ann.expectNotice("not kept")

	type report struct{ Character, Body string }
	var reports []report
	check(t, json.Unmarshal(call("GET", "").Body.Bytes(), &reports))
	equal(t, "reports", reports, []report{{"Ann", "I am stuck"}})
	equal(t, "deleting twice", []int{call("DELETE", "/1").Code, call("DELETE", "/1").Code},
		[]int{http.StatusOK, http.StatusNotFound})
}

func TestOnlyAnAdminCanUseItsCommands(t *testing.T) {
	root, ann := start(t).meet()
	help := func(p *player) (names []string) {
		p.command("HELP")
		for _, line := range only[*lu.GeneralChatMessage](p.drain()) {
			names = append(names, strings.Fields(line.Text)[0])
		}
		return names
	}
	everyones := help(ann)
	admins := slices.DeleteFunc(help(root), func(name string) bool { return slices.Contains(everyones, name) })
	const some = "/dropcoins /coins /give /finish /teleport /zone /launch /tooltip /announce /gm /gravity /jetpack"
	for name := range strings.FieldsSeq(some) {
		equal(t, name+" is an admin's", slices.Contains(admins, name), true)
	}
	for _, name := range admins {
		ann.command("%s 1", name)
		equal(t, "the answer", ann.expectNames("GeneralChatMessage")[0].(*lu.GeneralChatMessage).Text,
			"Only an admin can use "+name+".")
	}
	ann.send(&lu.RequestServerObjectInfo{TargetForReport: root.id}, &lu.ParseChatMessage{Text: "help"})
	ann.expect()
	root.expect()
}

func TestAdminCommands(t *testing.T) {
	w := start(t)
	root, ann := w.meet()
	root.command("tooltip 20")
	root.expect(&lu.Help{HelpID: 20})
	root.command("gravity 0.5")
	root.expect(&lu.SetGravityScale{Scale: 0.5})
	root.command("teleport 1 2.5 -3")
	root.expect(&lu.Teleport{Position: lu.Vec3{X: 1, Y: 2.5, Z: -3}, W: 1})
	root.command("gm 9")
	answers := root.drain() // What all can see does not wait for the disk, so the order varies.
	equal(t, "the answers", []int{len(only[*lu.SetGMLevel](answers)), len(only[*lu.UpdateChatMode](answers))},
		[]int{1, 1})
	root.send(&lu.RequestServerObjectInfo{TargetForReport: ann.id})
	root.expectNotice("the player Ann")
	root.command("jetpack")
	root.command("jetpack")
	equal(t, "the jetpack", []bool{next[*lu.SetJetPackMode](root).Use, next[*lu.SetJetPackMode](root).Use},
		[]bool{true, false})
	root.command("announce Back in five")
	equal(t, "the announcement", next[*lu.LocalizedAnnouncementServerToSingleClient](ann).Body, "Back in five")
	seen := ann.Players()[0]
	equal(t, "what Ann sees", []any{seen.Position, seen.GMLevel}, []any{lu.Vec3{X: 1, Y: 2.5, Z: -3}, lu.GMLevelOperator})

	for line, answer := range map[string]string{
		"teleport 1 2": "Usage: /teleport X Y Z", "teleport 1 2 NaN": "Usage", "gm 10": "Usage", "dropcoins 0": "Usage",
		"coins 5": "Usage", "coins 5 theft": "the causes are", "zone 7": "there is no zone 7",
		"dance":     "There is no command /dance",
		"give 4069": "--lu-files",
	} {
		root.command("%s", line)
		root.expectNotice(answer)
	}
	check(t, w.Env.Journal.Flush())
	audits, err := w.Env.Accounts.Log(w.ctx, 1)
	check(t, err)
	equal(t, "the last entry", audits[0].Action+" "+audits[0].Detail, "lu announce Back in five")
}
