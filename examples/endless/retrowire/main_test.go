package main

import (
	"bytes"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gopacket/gopacket/layers"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/retrowire/retrowire/internal/schema/gen/lua/luatest"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/internal/traffic/capture/capturetest"
	"github.com/retrowire/retrowire/wire"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"retrowire": main}) }

// frames returns what eolib has written for one connection.
func frames(t *testing.T) (packets []luatest.Packet) {
	text, err := os.ReadFile("../testdata/conversation.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		sender, digits, _ := strings.Cut(line, " ")
		data, err := hex.DecodeString(digits)
		if err != nil {
			t.Fatal(err)
		}
		from := map[string]wire.Side{"client": wire.Client, "server": wire.Server}[sender]
		packets = append(packets, luatest.Packet{From: from, Data: data})
	}
	return packets
}

// capture saves a connection from its start, and returns the file's path.
func capture(t *testing.T, packets []luatest.Packet) string {
	var file bytes.Buffer
	c, w := capturetest.NewConn("192.0.2.2:50000", "192.0.2.1:8078"), capturetest.NewWriter(&file, layers.LinkTypeRaw)
	w.Write(c.Open()...)
	for _, p := range packets {
		w.Write(c.Send(p.From, p.Data))
	}
	path := filepath.Join(t.TempDir(), "capture.pcap")
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCommands(t *testing.T) {
	testutil.SkipIfShort(t)
	luatest.Require(t)
	whole := frames(t)
	var pieces []luatest.Packet
	for _, p := range whole {
		for piece := range slices.Chunk(p.Data, 5) {
			pieces = append(pieces, luatest.Packet{From: p.From, Data: piece})
		}
	}
	broken := slices.Insert(slices.Clone(whole), 5, luatest.Packet{From: wire.Client, Data: []byte{0, 0}})
	captures := map[string]string{}
	for name, packets := range map[string][]luatest.Packet{
		"WHOLE": whole, "PIECES": pieces, "CUT": pieces[:len(pieces)-1], "BROKEN": broken,
	} {
		captures[name] = capture(t, packets)
	}
	setup := func(env *testscript.Env) error {
		for name, path := range captures {
			env.Setenv(name, path)
		}
		return nil
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", RequireExplicitExec: true, Setup: setup})
}
