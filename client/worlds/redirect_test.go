package worlds_test

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	bot "github.com/retrowire/retrowire/client/worlds"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/worlds"
)

// scripted is a Dialer of servers that each play a script, over a pipe. A line is
// "<" and a frame to expect, or ">" and one to send, in hex and without its length.
type scripted struct {
	t       *testing.T
	scripts map[string]string
	playing sync.WaitGroup
}

func (s *scripted) DialContext(_ context.Context, _, address string) (net.Conn, error) {
	script, ok := s.scripts[address]
	if !ok {
		return nil, fmt.Errorf("nothing is at %s", address)
	}
	delete(s.scripts, address)
	near, far := net.Pipe()
	s.playing.Go(func() {
		defer func() { _ = far.Close() }()
		_ = far.SetDeadline(time.Now().Add(testutil.Timeout))
		for line := range strings.Lines(strings.TrimSpace(script)) {
			if err := play(far, strings.Fields(line)); err != nil {
				s.t.Errorf("%s, at %s: %v", address, strings.TrimSpace(line), err)
				return
			}
		}
	})
	return near, nil
}

func play(conn net.Conn, words []string) error {
	frame, err := hex.DecodeString("00" + strings.Join(words[1:], ""))
	if err != nil {
		return err
	}
	frame[0] = byte(len(frame))
	if words[0] == ">" {
		_, err := conn.Write(frame)
		return err
	}
	got := make([]byte, len(frame))
	if _, err := io.ReadFull(conn, got); err != nil || string(got) != string(frame) {
		return errors.Join(fmt.Errorf("got % x", got), err)
	}
	return nil
}

func TestRedirectsAreFollowed(t *testing.T) {
	const (
		version  = "03 02 3234 09 0a 32303034303830353030"
		password = "06 06 736563726574"
		avatar   = "< 01 0f 00 05 40 01 01 61"
		logout   = "< 01 07 0c 01 31\n> 01 07 04 01 30"
	)
	servers := &scripted{t: t, scripts: map[string]string{
		"users": `
			< ff 0a
			> ff 10 0f 80 01 01 31
			< 01 06 ` + version + ` 02 02 616c ` + password + ` 0c 01 31
			> 01 06 04 01 30 02 02 416c
			` + avatar + `
			< 01 14 01 41
			> 01 1a 01 41 0007 c0000201 19fb
			` + logout,
		"192.0.2.1:6651": `
			< ff 0a
			> ff 10 0f 80 01 01 33
			< 01 06 ` + version + ` 07 02 3234 02 02 416c ` + password + `
			> 01 06 04 01 30
			` + avatar + `
			< 01 16 0007 000000000000 ff9c
			< 01 12 0007 00 01 0001 0000 0000 0000
			> ff 0d 02 426f 05
			> fe 0c 05 0007 0001 0002 0003 0167 00 02 4379 0007 0000000000000000
			> 05 04 01 ff 02
			> 00 02 4379 12 0000 01 00 0000000000000000
			< 01 0e 0000 02 6869
			< 01 14 01 42
			> 01 1a 01 42 0008 c0000201 19fb
			< 01 16 0008 000000000000 ff9c
			< 01 05 0008 0000000000000000
			< 01 17 0007
			< 01 14 01 43
			> 01 1a 01 43 0009 c0000202 19fb
			` + logout,
		"192.0.2.2:6651": `
			< ff 0a
			> ff 10 0f 80 01 01 33
			< 01 06 ` + version + ` 07 02 3234 02 02 416c ` + password + `
			> 01 06 04 02 3231`,
	}}
	defer servers.playing.Wait()
	c := login(t, "users", bot.Config{Name: "al", Avatar: "a", Dialer: servers})
	defer func() { check(t, errors.Join(c.Close(), c.Wait())) }()

	check(t, c.Enter(t.Context(), "A", worlds.Place{X: 1}))
	testutil.EventuallyEqual(t, c.InView, []bot.User{{Name: "Bo", Room: "A",
		Place: worlds.Place{X: 2, Y: 1, Z: 3, Direction: 1}}})
	check(t, c.Say("hi"))
	check(t, c.Enter(t.Context(), "B", worlds.Place{}))
	testutil.EventuallyEqual(t, c.InView, []bot.User{})
	err := c.Enter(t.Context(), "C", worlds.Place{})
	if refusal, ok := errors.AsType[*bot.RefusedError](err); !ok || refusal.Code != worlds.ErrorCodeRoomFull {
		t.Errorf("got %v", err)
	}
}
