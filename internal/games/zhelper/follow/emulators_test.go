package follow

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

// startEmulator runs a program without a screen, in a home folder of its own.
func startEmulator(t *testing.T, home, program string, args ...string) (stop func()) {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(home, "tour.nes"), assembleROM(tour), 0o600))
	ctx, cancel := context.WithTimeout(context.Background(), 3*testutil.Timeout)
	cmd := exec.CommandContext(ctx, program, append(args, "tour.nes")...)
	var output bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = home, &output, &output
	cmd.Env = []string{
		"HOME=" + home, "XDG_RUNTIME_DIR=" + home,
		"QT_QPA_PLATFORM=offscreen", "SDL_VIDEODRIVER=dummy", "SDL_AUDIODRIVER=dummy",
	}
	cmd.WaitDelay = time.Second
	stop = sync.OnceFunc(func() {
		cancel()
		_ = cmd.Wait() // It has been killed.
		if t.Failed() {
			t.Logf("%s said:\n%.3000s", program, &output)
		}
	})
	t.Cleanup(stop)
	check(t, cmd.Start())
	return stop
}

// wantTourFollowed checks what the follower makes of the ROM, and that it outlives a restart of the emulator.
func wantTourFollowed(t *testing.T, config Config, start func() (stop func())) {
	t.Helper()
	s := newSite(t)
	c, follower := s.zhelper(), s.follow(config)
	follower.awaitStatus("waiting for an emulator")
	stop := start()

	// The follower may come in at any point of the tour, so either dungeon may get the first map.
	mapOf := func(level uint8) int {
		levels := c.Board().AutoLevels
		return slices.Index(levels[:], level)
	}
	testutil.Eventually(t, "both levels have maps", func() bool { return mapOf(1) >= 0 && mapOf(7) >= 0 })
	first, seventh := mapOf(1), mapOf(7)
	want := []string{
		fmt.Sprintf("visited/%d/51/0", first),
		fmt.Sprintf("visited/%d/59/0", first),
		fmt.Sprintf("visited/%d/60/0", seventh),
	}
	slices.Sort(want)
	testutil.EventuallyEqual(t, func() []string {
		var file struct{ Browser map[string]int }
		check(t, json.Unmarshal([]byte(s.operate(http.MethodGet, "export", "")), &file))
		return slices.Sorted(maps.Keys(file.Browser))
	}, want)
	b := c.Board()
	if b.AutoPalettes[first] != [4]uint8{0x2c, 0x1c, 0x0c, 0x12} || b.DungeonColors[first] != 0x928318 {
		t.Errorf("level 1 has the palette %x and the colour %x", b.AutoPalettes[first], b.DungeonColors[first])
	}
	if b.DungeonStarts[seventh] != 59 || b.AutoPalettes[2][0] != zhelper.None {
		t.Errorf("level 7 starts in room %d, or a third map was opened: %x", b.DungeonStarts[seventh], b.AutoPalettes[2])
	}

	stop()
	follower.awaitStatus("waiting for an emulator")
	awaitPin(t, c, zhelper.Nowhere())
	start()
	awaitPin(t, c, onOverworld(0x3c))
}

func TestFollowsRetroArch(t *testing.T) {
	testutil.SkipIfShort(t)
	program := testutil.FindProgram(t, "retroarch")
	cores, err := filepath.Glob("/usr/lib/*/libretro/nestopia_libretro.so")
	if err != nil || len(cores) == 0 {
		testutil.Missing(t, "libretro-nestopia")
	}
	reserved, home := listenUDP(t), t.TempDir()
	address := reserved.LocalAddr().(*net.UDPAddr)
	settings := fmt.Sprintf(`network_cmd_enable = "true"
network_cmd_port = "%d"
video_driver = "null"
audio_driver = "null"
input_driver = "null"
input_joypad_driver = "null"
menu_driver = "null"
vrr_runloop_enable = "true"
gamemode_enable = "false"
`, address.Port)
	check(t, os.WriteFile(filepath.Join(home, "test.cfg"), []byte(settings), 0o600))
	check(t, reserved.Close())
	wantTourFollowed(t, Config{RetroArch: address.String()}, func() func() {
		return startEmulator(t, home, program, "--verbose", "--config", "test.cfg", "--libretro", cores[0])
	})
}

func TestFollowsFCEUXByTheScript(t *testing.T) {
	testutil.SkipIfShort(t)
	program, home := testutil.FindProgram(t, "/usr/games/fceux", "fceux"), t.TempDir()
	t.Setenv("HOME", home)
	var script bytes.Buffer
	check(t, WriteScript(&script, ""))
	path := filepath.Join(home, "follow.lua")
	check(t, os.WriteFile(path, script.Bytes(), 0o600))
	// Without a screen there is no OpenGL, which FCEUX would draw with.
	check(t, os.Mkdir(filepath.Join(home, ".fceux"), 0o700))
	check(t, os.WriteFile(filepath.Join(home, ".fceux", "fceux.cfg"), []byte("SDL.VideoDriver = 1\n"), 0o600))
	wantTourFollowed(t, Config{ScriptFile: DefaultScriptFile()}, func() func() {
		return startEmulator(t, home, program, "--sound", "0", "--loadlua", path)
	})
}
