package listen

import (
	"context"
	"sync"
	"time"
)

// A caller past the bound is kept only to be told so.
const (
	maxOverflow  = 256
	overflowLife = 3 * time.Second
)

// gate counts connections from accept to close. net/http's own count would
// not do, as it forgets a connection once it is hijacked.
type gate struct {
	max     int
	emptied chan struct{}

	mu       sync.Mutex
	admitted map[*socket]struct{}
	bulky    map[*socket]struct{} // the admitted ones that have outgrown the lean sizes
	overflow [maxOverflow]*socket // a ring: the newest caller displaces the oldest
	oldest   int
	closing  bool
}

func newGate(max int) *gate {
	return &gate{
		max:      max,
		bulky:    map[*socket]struct{}{},
		emptied:  make(chan struct{}, 1),
		admitted: map[*socket]struct{}{},
	}
}

// admit gives s a place, or else marks it as overflow and bounds its life.
func (g *gate) admit(s *socket) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.closing:
		s.cut()
	case len(g.admitted) < g.max:
		g.admitted[s] = struct{}{}
	default:
		s.overflow = time.AfterFunc(overflowLife, s.cut)
		if displaced := g.overflow[g.oldest]; displaced != nil {
			displaced.overflow.Stop()
			displaced.cut()
		}
		g.overflow[g.oldest] = s
		g.oldest = (g.oldest + 1) % maxOverflow
	}
}

// allowBulk reports whether s may grow its buffers, which it keeps until it closes.
func (g *gate) allowBulk(s *socket) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, admitted := g.admitted[s]; !admitted {
		return s.overflow != nil // already bounded in number and time
	}
	if len(g.bulky) == maxBulky {
		return false
	}
	g.bulky[s] = struct{}{}
	return true
}

func (g *gate) release(s *socket) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.admitted, s)
	delete(g.bulky, s)
	if g.closing && len(g.admitted) == 0 {
		select {
		case g.emptied <- struct{}{}:
		default:
		}
	}
}

func (g *gate) count() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.admitted)
}

// shut admits no one more, and drops the connections with no request in hand:
// net/http would wait five seconds for those that have yet to send one.
func (g *gate) shut() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closing = true
	for s := range g.admitted {
		if !s.serving.Load() {
			s.cut()
		}
	}
	for _, s := range g.overflow {
		if s != nil {
			s.cut()
		}
	}
}

// drain waits for the last connection or the end of ctx, then closes those
// that remain and says how many they were.
func (g *gate) drain(ctx context.Context) int {
	if g.count() > 0 {
		select {
		case <-g.emptied:
		case <-ctx.Done():
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	remaining := len(g.admitted)
	for s := range g.admitted {
		s.cut()
	}
	clear(g.admitted)
	return remaining
}
