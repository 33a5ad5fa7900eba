package app

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics answers in Prometheus's format. It reads the same counts as the status,
// and only when it is asked.
func (a *App) metrics() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		collector{a},
	)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

type collector struct{ *App }

// Describe sends nothing, which tells Prometheus not to check the metrics against a fixed list.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	put := func(kind prometheus.ValueType, name, help string, value int64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("retrowire_"+name, help, nil, labels), kind, float64(value))
	}
	put(gauge, "build_info", "Always 1, with the version as a label.", 1, prometheus.Labels{"version": Version()})
	put(gauge, "problems", "Checks of /healthz that fail.", int64(len(c.Console.Problems(context.Background()))), nil)
	put(gauge, "accounts", "Accounts.", int64(c.Accounts.Count()), nil)
	for _, g := range c.running() {
		traffic, game := c.Network.Traffic(g.Name), prometheus.Labels{"game": g.Name}
		put(gauge, "players", "Players online.", int64(g.PlayerCount()), game)
		put(gauge, "open_connections", "Connections that are open.", traffic.OpenConnections, game)
		put(counter, "connections_total", "Connections accepted.", traffic.Connections, game)
		put(counter, "received_messages_total", "Messages from clients.", traffic.MessagesReceived, game)
		put(counter, "received_bytes_total", "Bytes from clients.", traffic.BytesReceived, game)
		put(counter, "sent_bytes_total", "Bytes to clients.", traffic.BytesSent, game)
		put(counter, "tcp_writes_total", "Writes to clients' TCP sockets.", traffic.TCPWrites, game)
		for cause, count := range traffic.Errors {
			put(counter, "errors_total", "Input refused, and clients dropped.", count,
				prometheus.Labels{"game": g.Name, "cause": cause})
		}
	}
}
