package api

import (
	"time"

	"parley/relay"
	"parley/store"
)

// sighting is what one look at the store found.
type sighting struct {
	news      bool
	changesAt time.Time // when time alone would change the answer, if ever
}

// await looks, and looks again at each change, until there is news or the
// seconds are up. It takes one of the caller's places only if it has to park,
// and keeps nothing that it saw while it is parked.
func await[T any](s *Server, c *call, topic store.Topic, seconds int, look func() (T, sighting, error)) (_ T, parked bool, err error) {
	var none T
	changed, unsubscribe := s.store.Subscribe(topic)
	defer unsubscribe()
	end := time.Now().Add(time.Duration(seconds) * time.Second)
	for {
		found, seen, err := look()
		if err != nil || seen.news || !time.Now().Before(end) {
			return found, parked, err
		}
		if !parked {
			if err := s.attendance.begin(c.secret, waiting); err != nil {
				return none, false, err
			}
			defer s.attendance.end(c.secret, waiting)
			release, err := s.memory.reserveParked(c.request)
			if err != nil {
				return none, false, err
			}
			defer release()
			parked = true
		}
		nap := time.Until(end)
		if !seen.changesAt.IsZero() {
			nap = min(nap, time.Until(seen.changesAt))
		}
		c.turn.giveUp()
		select {
		case <-changed:
		case <-time.After(nap):
		case <-c.ctx.Done():
			return none, true, errGone
		case <-s.running.Done():
			return none, true, relay.Postpone(relay.Restarting, 2*time.Second, "The server is restarting, and nothing is lost.")
		}
		if err := c.turn.take(c.ctx, &s.memory); err != nil {
			return none, true, err
		}
	}
}
