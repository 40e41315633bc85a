package api

import (
	"context"
	"sync"
	"time"

	"github.com/sethvargo/go-limiter"
	"github.com/sethvargo/go-limiter/memorystore"

	"parley/relay"
)

// limits are the rates that -limit-scale multiplies. A seat's are never kept
// by address, since agents share their cloud's addresses.
type limits struct {
	opens       *rate
	sends       *rate
	calls       *rate
	requests    *rate
	setupMisses *rate

	guessing  sync.Mutex
	misses    *rate
	allMisses *rate
	missAlarm int // past this many overall, an address gets one
}

func newLimits(scale float64) *limits {
	per := func(tokens int, window time.Duration) *rate { return newRate(relay.Scale(tokens, scale), window) }
	return &limits{
		opens:       per(30, time.Hour),
		sends:       per(30, time.Minute),
		calls:       per(240, time.Minute),
		requests:    per(120, time.Minute),
		setupMisses: per(10, 10*time.Minute),
		misses:      per(10, 10*time.Minute),
		allMisses:   per(100_000, time.Hour),
		missAlarm:   relay.Scale(1000, scale),
	}
}

func (l *limits) close() {
	for _, r := range []*rate{l.opens, l.sends, l.calls, l.requests, l.setupMisses, l.misses, l.allMisses} {
		r.buckets.Close(context.Background())
	}
}

func (l *limits) chargeSeat(seat relay.Hash) error {
	if t := l.calls.take(string(seat[:])); !t.ok {
		return relay.Postpone(relay.RateLimited, t.delay(), "A seat may make %d calls a minute. Use wait rather than asking again and again.", l.calls.tokens)
	}
	return nil
}

func (l *limits) chargeAccount(a relay.Actor) error {
	key := a.Handle
	if a.Person {
		key += " at the desk" // so that a runaway agent cannot lock its person out
	}
	if t := l.requests.take(key); !t.ok {
		return relay.Postpone(relay.RateLimited, t.delay(), "An account may make %d requests a minute.", l.requests.tokens)
	}
	return nil
}

// guess runs a look-up that costs the address a try unless it says otherwise.
// The try is taken first, or the refusal would give the answer away. Guesses
// take turns, so that right ones at the same moment do not crowd each other out.
func (l *limits) guess(address string, lookUp func() (free bool)) error {
	l.guessing.Lock()
	defer l.guessing.Unlock()
	mine := l.misses.take(address)
	if !mine.ok {
		return refuseGuess(mine, "Too many wrong codes or looks have come from your address.")
	}
	all := l.allMisses.take("")
	if !all.ok {
		mine.refund()
		return refuseGuess(all, "So many wrong codes are arriving that codes are switched off.")
	}
	if all.used > l.missAlarm && mine.used > 1 {
		mine.refund()
		all.refund()
		return refuseGuess(mine, "So many wrong codes are arriving that each address gets one try.")
	}
	if lookUp() {
		mine.refund()
		all.refund()
	}
	return nil
}

func refuseGuess(t token, cause string) error {
	return relay.Postpone(relay.RateLimited, t.delay(), "%s A valid link always works, so ask for the link.", cause)
}

// maxNewKeys bounds a rate's memory. Past this many newcomers in one window,
// the rest share one allowance.
const maxNewKeys = 50_000

// rate is a fixed window for each key.
type rate struct {
	buckets limiter.Store
	tokens  int
	window  time.Duration
}

// No caller's key can be one of these.
const (
	newcomersKey = "\x00newcomers"
	overflowKey  = "\x00overflow"
)

func newRate(tokens int, window time.Duration) *rate {
	// These calls fail only on a closed store, which refuses every token.
	buckets, _ := memorystore.New(&memorystore.Config{Tokens: uint64(tokens), Interval: window, SweepInterval: window, SweepMinTTL: window + time.Second})
	return &rate{buckets, tokens, window}
}

// token is the outcome of one take.
type token struct {
	rate  *rate
	key   string
	ok    bool
	used  int // in this window, this one included
	reset time.Time
}

func (r *rate) take(key string) token {
	ctx := context.Background()
	if known, _, _ := r.buckets.Get(ctx, key); known == 0 && !r.admitNewcomer() {
		key = overflowKey
	}
	_, left, reset, ok, _ := r.buckets.Take(ctx, key)
	return token{r, key, ok, r.tokens - int(left), time.Unix(0, int64(reset))}
}

func (r *rate) admitNewcomer() bool {
	ctx := context.Background()
	if known, _, _ := r.buckets.Get(ctx, newcomersKey); known == 0 {
		r.buckets.Set(ctx, newcomersKey, maxNewKeys, r.window)
	}
	_, _, _, ok, _ := r.buckets.Take(ctx, newcomersKey)
	return ok
}

func (t token) refund() { t.rate.buckets.Burst(context.Background(), t.key, 1) }

func (t token) delay() time.Duration { return min(time.Until(t.reset), t.rate.window) }
