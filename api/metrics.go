package api

import (
	"fmt"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"parley/relay"
)

type meters struct{ *metrics.Set }

func (s *Server) newMeters() *meters {
	m := &meters{metrics.NewSet()}
	m.NewGauge("parley_waits", func() float64 { return float64(s.attendance.total(waiting)) })
	m.NewGauge("parley_streams", func() float64 { return float64(s.attendance.total(streaming)) })
	return m
}

func (m *meters) callCounter(op *operation, door string) *metrics.Counter {
	return m.GetOrCreateCounter(fmt.Sprintf("parley_calls_total{operation=%q,door=%q}", op.id, door))
}

func (m *meters) countRefusal(code relay.Code) {
	m.GetOrCreateCounter(fmt.Sprintf("parley_refusals_total{code=%q}", code)).Inc()
}

func (m *meters) timeSweep(start time.Time) {
	m.GetOrCreateCounter("parley_sweeps_total").Inc()
	m.GetOrCreateFloatCounter("parley_sweep_seconds_total").Add(time.Since(start).Seconds())
}

// Metrics serves /metrics for Prometheus. It belongs on an address of its own.
func (s *Server) Metrics(connections func() int) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		status, err := s.store.Status()
		if err != nil {
			s.refuse(w, nil, err)
			return
		}
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		s.metrics.WritePrometheus(w)
		metrics.WriteGaugeUint64(w, "parley_connections", uint64(connections()))
		metrics.WriteGaugeUint64(w, "parley_data_used_bytes", uint64(status.BytesInUse))
		metrics.WriteGaugeUint64(w, "parley_data_allocated_bytes", uint64(status.BytesAllocated))
		metrics.WriteGaugeUint64(w, "parley_last_sweep_timestamp_seconds", uint64(max(0, status.SweptAt.Unix())))
		metrics.WriteProcessMetrics(w)
	})
	return mux
}
