package api

import (
	"net/http"
	"time"

	"parley/relay"
)

// sweepOverdue is when a silent sweep counts as a fault, since erasure depends on it.
const sweepOverdue = time.Minute

type health struct {
	OK        bool       `json:"ok"`
	Version   string     `json:"version"`
	LastSweep time.Time  `json:"last_sweep"`
	Caller    string     `json:"caller"` // with Proxy, what -selftest needs to judge a proxy
	Proxy     proxyState `json:"proxy"`
}

func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	status, err := s.store.Status()
	if err == nil && time.Since(status.SweptAt) > sweepOverdue {
		err = relay.Postpone(relay.Paused, 10*time.Second, "No sweep has finished in the last minute, so expired text is not being erased. The server's log says why.")
	}
	if err != nil {
		s.refuse(w, nil, err)
		return
	}
	_, proxy := s.caller(r)
	writeJSON(w, http.StatusOK, health{true, s.config.Version, status.SweptAt, s.address(r), proxy})
}
