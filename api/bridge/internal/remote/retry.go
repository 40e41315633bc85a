package remote

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Patience is how long an outage is ridden out while an agent or a terminal
// waits. It is under the minute after which many clients give up on a tool.
const Patience = 45 * time.Second

// Temporary reports whether an error may well be gone in a moment, as a lost
// connection or a restart is.
func Temporary(err error) bool {
	r, refused := errors.AsType[*Refusal](err)
	if !refused {
		return err != nil
	}
	return r.Code == "restarting" || r.Code == "too_many_waits" || r.Status >= http.StatusBadGateway
}

// Outage is a run of failed calls. The zero value has none yet.
type Outage struct{ since time.Time }

// Add notes that a call which began then has failed, and returns how long the outage has lasted.
func (o *Outage) Add(began time.Time) time.Duration {
	// A wait that lasted this long had reached the server, so the outage is a new one.
	if o.since.IsZero() || time.Since(began) > Patience {
		o.since = time.Now()
	}
	return time.Since(o.since)
}

// Pause is how long to rest before the next try, in an outage that has lasted so long.
func Pause(outage time.Duration) time.Duration {
	if outage > Patience {
		return time.Minute
	}
	return min(100*time.Millisecond+outage/4, time.Second)
}

// Sleep rests, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// persist repeats a call through an outage. The call must be safe to repeat.
func (s *Server) persist(ctx context.Context, call func() error) error {
	var outage Outage
	for {
		began := time.Now()
		err := call()
		if !Temporary(err) {
			return err
		}
		if lasted := outage.Add(began); lasted >= Patience || !Sleep(ctx, Pause(lasted)) {
			return fmt.Errorf("cannot reach %s: %w. Calling again with the same arguments is safe", s.URL, err)
		}
	}
}
