package api

import (
	"context"
	"sync"
	"time"

	"parley/relay"
)

const placesEach = 2

// attendance knows, for each credential, what is open on it right now.
type attendance struct {
	mu   sync.Mutex
	open map[relay.Hash]attendee
}

type activity int

const (
	waiting activity = iota
	streaming
	delivering
)

type attendee struct {
	counts    [delivering + 1]int
	delivered chan struct{} // made by a read that waits for the deliveries to end
}

// begin counts one more activity, unless that would be one too many.
func (a *attendance) begin(who relay.Hash, what activity) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	current := a.open[who]
	switch full := current.counts[what] >= placesEach; {
	case full && what == waiting:
		return relay.Postpone(relay.TooManyWaits, 2*time.Second, "You already have %d waits open. Let one finish, or close it.", placesEach)
	case full && what == streaming:
		return relay.Postpone(relay.TooManyStreams, 2*time.Second, "You already have %d streams open. Close one.", placesEach)
	}
	if a.open == nil {
		a.open = map[relay.Hash]attendee{}
	}
	current.counts[what]++
	a.open[who] = current
	return nil
}

func (a *attendance) end(who relay.Hash, what activity) {
	a.mu.Lock()
	defer a.mu.Unlock()
	current := a.open[who]
	if current.counts[what]--; current.counts[delivering] == 0 && current.delivered != nil {
		close(current.delivered)
		current.delivered = nil
	}
	if a.open[who] = current; current == (attendee{}) {
		delete(a.open, who)
	}
}

func (a *attendance) listening(who relay.Hash) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.open[who].counts[waiting]+a.open[who].counts[streaming] > 0
}

func (a *attendance) total(what activity) (n int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, current := range a.open {
		n += current.counts[what]
	}
	return n
}

// awaitDeliveries holds a read back until the cursor has caught up: a quick
// client can ask again before the handler of its last answer has moved it.
func (a *attendance) awaitDeliveries(ctx context.Context, who relay.Hash) {
	a.mu.Lock()
	current := a.open[who]
	if current.counts[delivering] > 0 && current.delivered == nil {
		current.delivered = make(chan struct{})
		a.open[who] = current
	}
	a.mu.Unlock()
	if current.delivered != nil {
		select {
		case <-current.delivered:
		case <-ctx.Done():
		}
	}
}
