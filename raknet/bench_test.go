package raknet_test

import (
	"net"
	"runtime"
	"slices"
	"testing"
	"time"
)

// bareEcho returns a socket whose peer sends back each datagram: the machine's limit.
func bareEcho(b *testing.B) net.Conn {
	server, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(b, err)
	client, err := net.DialUDP("udp4", nil, server.LocalAddr().(*net.UDPAddr))
	check(b, err)
	b.Cleanup(func() {
		client.Close()
		server.Close()
	})
	check(b, server.SetReadBuffer(1<<20))
	check(b, client.SetReadBuffer(1<<20))
	go func() {
		for buffer := make([]byte, 1500); ; {
			n, from, err := server.ReadFromUDPAddrPort(buffer)
			if err != nil {
				return
			}
			_, _ = server.WriteToUDPAddrPort(buffer[:n], from) // a loss ends the benchmark
		}
	}()
	return client
}

// besideBareUDP runs a benchmark on both kinds of connection to an echo server.
func besideBareUDP(b *testing.B, run func(b *testing.B, send, receive func())) {
	on := func(b *testing.B, c net.Conn) {
		out, in := message(1, 64), make([]byte, 64)
		// Nothing repairs a loss on the bare socket. Closing ends the wait, and costs less than a deadline.
		defer time.AfterFunc(time.Minute, func() { c.Close() }).Stop()
		must := func(_ int, err error) {
			if err != nil {
				b.Fatal(err)
			}
		}
		run(b, func() { must(c.Write(out)) }, func() { must(c.Read(in)) })
	}
	b.Run("udp", func(b *testing.B) { on(b, bareEcho(b)) })
	b.Run("raknet", func(b *testing.B) { on(b, dialLoopback(b, loopbackEcho(b))) })
}

func BenchmarkRoundTrip(b *testing.B) {
	besideBareUDP(b, func(b *testing.B, send, receive func()) {
		var times []time.Duration
		for b.Loop() {
			start := time.Now()
			send()
			receive()
			times = append(times, time.Since(start))
		}
		slices.Sort(times)
		b.ReportMetric(float64(times[len(times)/2]), "median-ns")
	})
}

func BenchmarkEchoes256InFlight(b *testing.B) {
	besideBareUDP(b, func(b *testing.B, send, receive func()) {
		for range 256 {
			send()
		}
		for b.Loop() {
			receive()
			send()
		}
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "echoes/s")
	})
}

func memoryInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc + stats.StackInuse)
}

// BenchmarkIdleMemory counts both ends together, with the stacks of the client's
// two goroutines and of the one in which the server waits for a message.
func BenchmarkIdleMemory(b *testing.B) {
	const clients = 500
	for b.Loop() {
		address, before := loopbackEcho(b), memoryInUse()
		for range clients {
			roundTrip(b, dialLoopback(b, address), message(1, 64))
		}
		b.ReportMetric((memoryInUse()-before)/clients, "B/connection")
	}
}
