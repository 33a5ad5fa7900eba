//go:build unix

package main

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"

	uoclient "github.com/retrowire/retrowire/client/uo"
	worldsclient "github.com/retrowire/retrowire/client/worlds"
	tracker "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/schema/enginetest"
	"github.com/retrowire/retrowire/internal/testutil"
	"github.com/retrowire/retrowire/protocol/uo"
	"github.com/retrowire/retrowire/protocol/worlds"
	"github.com/retrowire/retrowire/protocol/zhelper"
	"github.com/retrowire/retrowire/wire"
)

type session interface {
	Send(wire.Message) error
	Wait() error
	Close() error
}

// A randomClient is a client of a TCP game that sends whatever its schema allows. LEGO
// Universe's messages need their sender's id, so its server has a test of its own.
type randomClient struct {
	engines enginetest.Engines
	version wire.Version
	dial    func(ctx context.Context, s *process, visit int, onMessage func(wire.Message)) (session, error)
	// The answer to the question shows that the server has handled all before it.
	question wire.Message
	answers  func(wire.Message) bool
}

func randomClients() map[string]randomClient {
	const mark = 0xe5
	echo := worlds.ObjID{Name: "Home#Echo"}
	housePlane := map[string]func() wire.Extern{"HousePlane": func() wire.Extern { return new(uo.HousePlane) }}
	return map[string]randomClient{
		"zhelper": {
			engines: enginetest.Load(zhelper.Schema, nil, zhelper.Decode, zhelper.FrameSize),
			dial: func(ctx context.Context, s *process, _ int, onMessage func(wire.Message)) (session, error) {
				return tracker.Dial(ctx, s.ready["zhelper"], tracker.Config{
					OnMessage: func(_ *tracker.Client, m wire.Message) { onMessage(m) },
				})
			},
			question: zhelper.NewSyncRequest(),
			answers:  func(m wire.Message) bool { return m.WireInfo().Name == "SyncAutoPalettes" },
		},
		"worlds": {
			engines: enginetest.Load(worlds.Schema, nil, worlds.Decode, worlds.FrameSize),
			dial: func(ctx context.Context, s *process, _ int, onMessage func(wire.Message)) (session, error) {
				return worldsclient.Dial(ctx, s.ready["worlds"], worldsclient.Config{
					Name: "Chaos", Password: sesame,
					OnMessage: func(_ *worldsclient.Client, m wire.Message) { onMessage(m) },
				})
			},
			question: &worlds.PropReq{ObjID: echo},
			answers: func(m wire.Message) bool {
				update, ok := m.(*worlds.PropUpd)
				return ok && update.ObjID == echo
			},
		},
		"uo": {
			engines: enginetest.Load(uo.Schema, housePlane, uo.Decode, uo.FrameSize),
			version: wire.NewVersion(7, 0, 95, 0),
			dial: func(ctx context.Context, s *process, visit int, onMessage func(wire.Message)) (session, error) {
				config := uoclient.Config{Account: "Chaos"}
				config.OnMessage = func(_ *uoclient.Client, m wire.Message) { onMessage(m) }
				if visit%2 == 0 {
					return playUO(ctx, s, config)
				}
				config.Account, config.Password = "Maker", sesame // It stays on the character screens.
				return uoclient.Dial(ctx, s.ready["uo"], config)
			},
			question: &uo.PingRequest{Sequence: mark},
			answers: func(m wire.Message) bool {
				ack, ok := m.(*uo.PingAck)
				return ok && ack.Sequence == mark
			},
		},
	}
}

// validMessages returns random ones of every kind that a client may send.
func (d randomClient) validMessages(t *testing.T) (valid [][]byte) {
	ctx := wire.Context{From: wire.Client, Version: d.version}
	for _, sample := range enginetest.Samples(t, d.engines.Codec, 20) {
		size, _ := d.engines.FrameSize(sample.Bytes, ctx)
		m, err := d.engines.Decode(sample.Bytes, ctx)
		_, unknown := m.(*wire.Unknown)
		if sample.From == wire.Client && size == len(sample.Bytes) && err == nil && !unknown {
			valid = append(valid, sample.Bytes)
		}
	}
	return valid
}

// visit sends up to so many batches, and returns how many were answered. Some
// messages rightly end a visit.
func (d randomClient) visit(t *testing.T, s *process, number, batches int, pick func() []byte) (answered int) {
	ctx, cancel := context.WithTimeout(t.Context(), testutil.Timeout)
	defer cancel()
	answers := make(chan struct{}, 1000)
	c, err := d.dial(ctx, s, number, func(m wire.Message) {
		if d.answers(m) {
			answers <- struct{}{}
		}
	})
	check(t, err)
	defer c.Close()
	go func() {
		_ = c.Wait()
		cancel()
	}()
	for ; answered < batches; answered++ {
		for len(answers) > 0 {
			<-answers
		}
		for range 10 {
			_ = c.Send(&wire.Unknown{Data: pick()})
		}
		_ = c.Send(d.question)
		if _, err := next(ctx, answers); err != nil {
			break
		}
	}
	if ctx.Err() == context.DeadlineExceeded {
		t.Fatal("the server neither answers nor hangs up")
	}
	return answered
}

func TestValidMessagesInRandomOrder(t *testing.T) {
	t.Parallel()
	site := newSite(t)
	server := site.serve("--zhelper-write-gap", "0")
	for game, d := range randomClients() {
		t.Run(game, func(t *testing.T) {
			valid, random := d.validMessages(t), rand.New(rand.NewPCG(1, 2))
			pick := func() []byte { return valid[random.IntN(len(valid))] }
			visits := 0
			for answered := 0; answered < 100; visits++ {
				answered += d.visit(t, server, visits, 25, pick)
				if visits > 1000 {
					t.Fatal("nearly every visit is cut short")
				}
			}
			t.Logf("%d visits, with %d messages to choose from", visits, len(valid))
		})
	}
	if log := server.log(); strings.Contains(log, "level=ERROR") {
		t.Error(log)
	}
	if out, err := site.run("backup", t.TempDir()+"/saved.db"); err != nil {
		t.Fatal("what they left cannot be saved:", out)
	}
	server.kill()
	site.serve()
}
