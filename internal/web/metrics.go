package web

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/whodid/whodid"
)

// metrics is what this process has counted.
type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.HistogramVec
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return &metrics{registry, promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "whodid_http_request_duration_seconds", Help: "How long requests took.",
	}, []string{"route", "code"})}
}

// observe labels by pattern, so that neither a person nor a client's invention becomes a label.
func (m *metrics) observe(pattern string, response *statusWriter, start time.Time) {
	m.requests.WithLabelValues(cmp.Or(pattern, "none"), strconv.Itoa(response.status)).Observe(time.Since(start).Seconds())
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request) error {
	overview, err := s.db.Overview(r.Context())
	if err == nil {
		promhttp.HandlerFor(prometheus.Gatherers{s.metrics.registry, gaugesOf(overview)}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	}
	return err
}

func gaugesOf(o whodid.Overview) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return promauto.With(registry).NewGaugeVec(prometheus.GaugeOpts{Namespace: "whodid", Name: name, Help: help}, labels)
	}
	gauge("people", "People.").WithLabelValues().Set(float64(o.Census.People))
	gauge("suggestions", "Doubtful links that wait for review.").WithLabelValues().Set(float64(o.Census.Suggestions))
	accounts := gauge("accounts", "Accounts by kind.", "kind")
	for _, kind := range whodid.Kinds() {
		accounts.WithLabelValues(string(kind)).Set(float64(o.Census.Accounts[kind]))
	}
	lastRun := gauge("source_last_run_timestamp_seconds", "When an enabled source's last run ended, or 0.", "source", "kind")
	failed := gauge("source_failed", "1 if an enabled source's last run failed, else 0.", "source", "kind")
	for _, source := range o.Sources {
		if source.Enabled {
			lastRun.WithLabelValues(source.Location, source.Kind).Set(float64(max(source.LastRunAt.Unix(), 0)))
			failed.WithLabelValues(source.Location, source.Kind).Set(float64(min(len(source.LastError), 1)))
		}
	}
	return registry
}
