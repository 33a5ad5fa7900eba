package zhelper_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	client "github.com/retrowire/retrowire/client/zhelper"
	"github.com/retrowire/retrowire/internal/games/zhelper/server"
	"github.com/retrowire/retrowire/internal/testutil/browsertest"
	"github.com/retrowire/retrowire/protocol/zhelper"
)

func TestThePageIsSmallAndAsksNoOtherHost(t *testing.T) {
	p := newSite(t).watch()
	const loaded = `[...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]`
	size := browsertest.Eval[int](p.Page, loaded+".reduce((sum, entry) => sum + entry.transferSize, 0)")
	t.Logf("the page loads %d bytes", size)
	if size < 10_000 || size > 150_000 {
		t.Fail()
	}
	p.Wait(loaded + ".every(entry => entry.name.startsWith(location.origin))")
}

// recordDrawing notes, for each screen, when each change of it had been painted:
// a task posted from an animation frame runs after that frame.
const recordDrawing = `(window.drawn = {}, window.count = 0, new MutationObserver(changes => {
	const cells = changes.map(change => change.target.dataset.cell);
	requestAnimationFrame(() => {
		const {port1, port2} = new MessageChannel();
		port1.onmessage = () => cells.forEach(cell => { (drawn[cell] ??= []).push(Date.now()); count++ });
		port2.postMessage(0);
	});
}).observe(document.querySelector(".overworld"), {subtree: true, attributeFilter: ["data-value"]}), true)`

// busyTime returns the seconds of CPU that the page's main thread has used, which
// a busy machine distorts less than it does the delays.
func (p tab) busyTime() float64 {
	return browsertest.Run(p.Page, func(ctx context.Context, _ *chromedp.Target) (float64, error) {
		if _, err := chromedp.Call(ctx, performance.Enable, performance.EnableParams{}); err != nil {
			return 0, err
		}
		result, err := chromedp.Call(ctx, performance.GetMetrics, cdp.Empty{})
		for _, metric := range result.Metrics {
			if metric.Name == "ThreadTime" {
				return metric.Value, nil
			}
		}
		return 0, errors.Join(err, errors.New("there is no metric ThreadTime"))
	})
}

// BenchmarkMarkToPaint has eight players mark three times a second each: one by
// a hotkey in a page, and seven over TCP. It times each mark until another page
// has painted it. An op is one mark by each.
func BenchmarkMarkToPaint(b *testing.B) {
	const rowLength, gap = 16, time.Second / 3 / zhelper.MaxPlayers
	s := newSite(b, func(o *server.Options) { *o = server.DefaultOptions() })
	player, viewer := s.play("Ann"), s.watch(chromedp.EmulateViewport(1920, 1080))
	var others []*client.Client
	for range zhelper.MaxPlayers - 1 {
		others = append(others, s.dial("", 0))
	}
	browsertest.Eval[bool](viewer.Page, recordDrawing)

	busyBefore := viewer.busyTime()
	sent, ticks, round := map[string][]time.Time{}, time.Tick(gap), 0
	for ; b.Loop(); round++ {
		for row := range zhelper.MaxPlayers {
			screen, warp := row*rowLength+round%rowLength, round/rowLength%2
			cell := fmt.Sprint("screen/", screen)
			if row == len(others) {
				player.Hover(at(cell))
			}
			<-ticks
			sent[cell] = append(sent[cell], time.Now())
			if row == len(others) {
				player.Type([]string{"q", "w"}[warp])
			} else {
				icon := zhelper.OverworldIconWarp1 + zhelper.OverworldIcon(warp)
				check(b, others[row].SetOverworldIcon(uint8(screen), icon))
			}
		}
	}

	viewer.Wait("count === %s", round*zhelper.MaxPlayers)
	busy := viewer.busyTime() - busyBefore
	var delays []int64
	for cell, times := range browsertest.Eval[map[string][]int64](viewer.Page, "drawn") {
		for i, painted := range times {
			delays = append(delays, painted-sent[cell][i].UnixMilli())
		}
	}
	slices.Sort(delays)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(delays[len(delays)/2]), "p50-ms")
	b.ReportMetric(float64(delays[len(delays)*99/100]), "p99-ms")
	b.ReportMetric(busy*1000/float64(len(delays)), "page-cpu-ms/mark")
}
