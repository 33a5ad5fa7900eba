package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gopacket/gopacket/layers"

	"github.com/retrowire/retrowire/internal/traffic/capture/capturetest"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/wire"
)

// BenchmarkDecode sets decode beside tshark with our dissector, each as its own
// process, on captures of Worlds with one message in a segment.
func BenchmarkDecode(b *testing.B) {
	dissector := filepath.Join(b.TempDir(), "worlds.lua")
	if out, err := exec.Command("retrowire", "schema", "gen", "--target", "lua", "--protocol", "worlds", "--out", dissector).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	for _, c := range []struct {
		connections, messages int
		withTshark            bool
	}{{1, 200_000, true}, {1, 2_000_000, false}, {100_000, 200_000, true}, {1_000_000, 2_000_000, false}} {
		b.Run(fmt.Sprintf("connections=%d/messages=%d", c.connections, c.messages), func(b *testing.B) {
			path := writeCapture(b, c.connections, c.messages/c.connections)
			b.Run("retrowire", func(b *testing.B) {
				measure(b, c.messages, `"message":"LongLoc"`, "retrowire", "decode", "--format", "json", path)
			})
			if _, err := exec.LookPath("tshark"); err == nil && c.withTshark {
				b.Run("tshark", func(b *testing.B) {
					measure(b, c.messages, "long_loc", "tshark", "-X", "lua_script:"+dissector, "-r", path, "-T", "ek", "-J", "worlds")
				})
			}
		})
	}
}

func writeCapture(b *testing.B, connections, each int) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "worlds.pcap"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	w := capturetest.NewWriter(out, layers.LinkTypeEthernet)
	w.Header = append(make([]byte, 12), 0x08, 0x00)
	for i := range connections {
		c := capturetest.NewConn(fmt.Sprintf("10.%d.%d.%d:50000", i>>16, i>>8&255, i&255), "192.0.2.2:6650")
		w.Write(c.Open()...)
		for n := range each {
			move := worlds.LongLoc{ObjID: worlds.ObjID{Short: 1}}
			move.Place.X, move.Place.Y = int16(n), int16(i)
			from := []wire.Side{wire.Client, wire.Server}[n%2]
			message, err := move.Append(nil, wire.Context{From: from})
			if err != nil {
				b.Fatal(err)
			}
			w.Write(c.Send(from, message))
		}
		w.Write(c.Close()...)
	}
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}

// measure runs a command, which must print one line with the mark for each message.
func measure(b *testing.B, messages int, mark, name string, args ...string) {
	for b.Loop() {
		cmd := exec.Command(name, args...)
		out, err := cmd.StdoutPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			b.Fatal(err)
		}
		found, peak := 0, 0
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if bytes.Contains(lines.Bytes(), []byte(mark)) {
				found++
				if found%1000 == 0 {
					peak = max(peak, peakKiB(cmd.Process.Pid))
				}
			}
		}
		if err := cmd.Wait(); err != nil || found != messages {
			b.Fatalf("%s showed %d of %d messages: %v", name, found, messages, err)
		}
		state := cmd.ProcessState
		b.ReportMetric(float64(messages)/(state.UserTime()+state.SystemTime()).Seconds(), "messages/cpu-s")
		b.ReportMetric(float64(peak)/1024, "peak-MiB")
	}
}

// peakKiB returns the most that a running process has had resident. Its rusage would
// include that of its parent.
func peakKiB(pid int) (peak int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, line, _ := bytes.Cut(status, []byte("VmHWM:"))
	_, _ = fmt.Sscan(string(line), &peak)
	return peak
}
