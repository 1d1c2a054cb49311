package server

import (
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/ancientos/ancient/host/kernel"
)

// withToken admits the bearer of any role's token: an observer may see counts.
func (s *Server) withToken(handler func() http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			token = ""
		}
		session, err := s.kernel.Connect(strings.TrimSpace(token), "", "metrics")
		if err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeError(w, err)
			return
		}
		session.Close()
		handler().ServeHTTP(w, r)
	})
}

func (s *Server) metricsHandler() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		prometheus.CollectorFunc(s.collect),
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
}

func (s *Server) collect(out chan<- prometheus.Metric) {
	emit := func(kind prometheus.ValueType, name, help string, value int64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("ancient_"+name, help, nil, nil), kind, float64(value))
	}
	const counter, gauge = prometheus.CounterValue, prometheus.GaugeValue
	stats := s.kernel.Stats()
	emit(counter, "questions_total", "Questions answered.", stats.Questions)
	emit(counter, "requests_total", "Actions requested.", stats.Requests)
	emit(counter, "decisions_total", "Reviews decided.", stats.Decisions)
	emit(counter, "refusals_total", "Decisions and runs refused for lack of authority.", stats.Refusals)
	emit(counter, "dispatches_total", "Steps handed to an adapter.", stats.Dispatches)
	emit(counter, "syncs_total", "Commits synced to disk.", stats.Syncs)
	emit(gauge, "evidence_records", "Records in the evidence log.", stats.Records)
	emit(gauge, "evidence_broken", "1 while the evidence is broken or cannot be written, so that nothing runs.", brokenness(stats))
	emit(gauge, "sessions", "Signed-in sessions of every transport.", stats.Sessions)
	emit(gauge, "websockets", "Open WebSocket connections.", int64(s.roster.size()))
	emit(gauge, "actions_awaiting", "Actions that wait for a decision.", stats.Awaiting)
	emit(gauge, "actions_approved", "Approved actions that wait to be run.", stats.Approved)
	emit(gauge, "actions_executing", "Actions that are running.", stats.Executing)
}

func brokenness(stats kernel.Stats) int64 {
	if stats.Broken {
		return 1
	}
	return 0
}
