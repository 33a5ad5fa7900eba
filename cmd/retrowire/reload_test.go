//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/retrowire/retrowire/internal/testutil"
)

const unfinishedSchema = `protocol echo { transport tcp; port 1; endian big; framing length }
group Packet { length: u8 = size(rest); tag id: u8 }
`

// A transcript reads what a process prints, as it comes.
type transcript struct {
	t     *testing.T
	lines *bufio.Scanner
}

// startTranscribed runs a command with both of its outputs in one transcript.
func startTranscribed(t *testing.T, args ...string) (transcript, io.Writer) {
	testutil.SkipIfShort(t)
	cmd := exec.CommandContext(t.Context(), "retrowire", args...)
	out, err := cmd.StdoutPipe()
	check(t, err)
	in, err := cmd.StdinPipe()
	check(t, err)
	cmd.Stderr = cmd.Stdout
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return transcript{t, bufio.NewScanner(out)}, in
}

// await reads up to a line that holds some text.
func (s transcript) await(text string) {
	s.t.Helper()
	for s.lines.Scan() {
		s.t.Log(s.lines.Text())
		if strings.Contains(s.lines.Text(), text) {
			return
		}
	}
	s.t.Fatalf("the command ended without printing %q", text)
}

// startEcho returns the address of a server that sends one client's bytes back.
func startEcho(t *testing.T) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	closeOnEnd(t.Context(), listener)
	go func() {
		if socket, err := listener.Accept(); err == nil {
			defer socket.Close()
			_, _ = io.Copy(socket, socket)
		}
	}()
	return listener.Addr().String()
}

func TestTheProxyReloadsItsSchemaAndKeepsTheGame(t *testing.T) {
	dir := t.TempDir()
	path, readyFile := filepath.Join(dir, "echo.wire"), filepath.Join(dir, "ready.json")
	save := func(more string) { check(t, os.WriteFile(path, []byte(unfinishedSchema+more), 0o600)) }
	save("message Old = Packet(9) { x: u8 }")
	printed, _ := startTranscribed(t, "proxy", "--schema", path, "--listen", "127.0.0.1:0", "--upstream", startEcho(t),
		"--ready-file", readyFile, "--format", "json", "--filter", `from == "client" and (Unknown or x > 0)`)
	ready, err := awaitReady(readyFile)
	check(t, err)
	game, err := new(net.Dialer).DialContext(t.Context(), "tcp", ready["echo"])
	check(t, err)
	defer game.Close()
	play := func(data, want string) {
		_, err := io.WriteString(game, data)
		check(t, err)
		_, err = io.ReadFull(game, make([]byte, len(data)))
		check(t, err)
		printed.await(want)
	}

	play("\x02\x46\x07", `"message":"Unknown","size":3,"fields":{"id":70,`)
	save("message Step = Packet(0x46) { x: u8 }")
	printed.await("reloaded the schema")
	play("\x02\x46\x08", `"message":"Step","size":3,"fields":{"x":8}`)
	save("message Step = Packet(0x46) { x: u99 }")
	printed.await("echo.wire:3:34")
	play("\x02\x46\x09", `"message":"Step","size":3,"fields":{"x":9}`)
	play("\xf0\x46\x09", "lost its framing after Step: it has sent 3 bytes of a message of 241 bytes")
}

func TestDecodeAnswersEachLineOfAPipe(t *testing.T) {
	printed, in := startTranscribed(t, "decode", "--protocol", "uo", "--from", "server", "--format", "json")
	for sequence := range 3 {
		_, err := fmt.Fprintf(in, "22 %02x\n01\n", sequence)
		check(t, err)
		printed.await(fmt.Sprintf(`"sequence":%d`, sequence))
	}
}
