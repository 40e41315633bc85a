package wake

import (
	"context"
	"maps"
	"sync"
	"time"

	"parley/api/bridge/internal/remote"
	"parley/api/bridge/internal/state"
)

const (
	// checkEvery is how often the state file is read for what other processes have done.
	checkEvery = 250 * time.Millisecond
	// firstLookTime bounds the first request, so that a server that never answers holds no terminal.
	firstLookTime = 4 * time.Second
)

// sighting is what one look at a feed found.
type sighting struct {
	key       string
	cursor    uint64
	news      bool
	ended     bool // which is news too
	keptUntil time.Time
	theirTurn bool

	err     error
	outage  time.Duration // for how long looks have been failing
	reached bool          // whether any look has worked
}

// selector picks the feeds that a process is to watch.
type selector func(*state.Feed) bool

// watch looks for news in the wanted feeds, as they come and go, and returns the
// first that it claims. It returns nothing once goOn says so, which is asked after
// each look and each check, with the latest sighting of every feed being watched.
// A feed that has not been looked at yet has nil.
func (w *Waker) watch(ctx context.Context, wanted selector, goOn func(map[string]*sighting) bool) (*wake, error) {
	var followers sync.WaitGroup
	defer followers.Wait()
	ctx, stopAll := context.WithCancel(ctx)
	defer stopAll()
	sightings := make(chan sighting)
	latest, stops := map[string]*sighting{}, map[string]context.CancelFunc{}

	for checks := time.Tick(checkEvery); ; {
		var feeds state.Feeds
		err := w.Store.Update(func(s *state.State) error {
			feeds = s.Feeds.Where(func(f *state.Feed) bool { return wanted(f) && w.watchable(f) })
			return nil
		})
		if err != nil {
			return nil, err
		}
		dropped := maps.Clone(stops)
		for _, f := range feeds {
			delete(dropped, f.Key)
			if stops[f.Key] == nil {
				ctx, stop := context.WithCancel(ctx)
				latest[f.Key], stops[f.Key] = nil, stop
				followers.Go(func() { w.follow(ctx, f, sightings) })
			}
		}
		for key, stop := range dropped {
			stop()
			delete(stops, key)
			delete(latest, key)
		}
		if !goOn(latest) {
			return nil, nil
		}

		select {
		case <-checks:
		case <-ctx.Done():
			return nil, nil
		case seen := <-sightings:
			if stops[seen.key] == nil {
				continue
			}
			if seen.news && goOn(latest) {
				if claimed, err := w.claim(seen, wanted); claimed != nil || err != nil {
					return claimed, err
				}
			}
			latest[seen.key] = &seen
		}
	}
}

// follow looks at one feed again and again, with one long request at a time.
func (w *Waker) follow(ctx context.Context, f *state.Feed, sightings chan<- sighting) {
	after, wait, reached := max(f.Read, f.Woken), 0, false
	var outage remote.Outage
	for {
		began := time.Now()
		seen := w.look(ctx, f, after, wait)
		pause := time.Duration(0)
		if seen.err == nil {
			if wait > 0 && seen.cursor == after {
				pause = time.Second - time.Since(began) // in case the server did not hold the wait
			}
			after, wait, reached, outage = seen.cursor, remote.MaxWait, true, remote.Outage{}
		} else {
			seen.outage = outage.Add(began)
			if !reached {
				seen.outage += time.Since(began) // a server that never answers has been down all that time
			}
			pause = remote.Pause(seen.outage)
			if !remote.Temporary(seen.err) {
				pause = time.Minute
			}
		}
		seen.reached = reached
		select {
		case sightings <- seen:
		case <-ctx.Done():
		}
		if !remote.Sleep(ctx, pause) || ctx.Err() != nil {
			return
		}
	}
}

func (w *Waker) look(ctx context.Context, f *state.Feed, after uint64, wait int) sighting {
	if wait == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, firstLookTime)
		defer cancel()
	}
	if f.Seat == nil {
		in, err := w.Server.PeekInbox(ctx, after, wait)
		if remote.Code(err) == "bad_request" && after > 0 {
			// The server's inbox is shorter than ours, as after a restore from backup.
			w.Store.UpdateFeed(f.Key, func(_ *state.State, f *state.Feed) { f.Read, f.Woken = 0, 0 })
			in, err = w.Server.PeekInbox(ctx, 0, 0)
		}
		return sighting{key: f.Key, cursor: in.Cursor, news: len(in.News) > 0, theirTurn: f.Spoke && in.AwaitingOthers > 0, err: err}
	}
	e, err := w.Server.PeekRoom(ctx, f.Seat.Room, f.Seat.Secret, after, wait)
	if remote.SeatIsGone(err) || (err == nil && e.Ended()) {
		return sighting{key: f.Key, cursor: after, news: true, ended: true, keptUntil: e.KeptUntil}
	}
	return sighting{key: f.Key, cursor: e.Cursor, news: len(e.Messages)+len(e.Events) > 0, theirTurn: e.Next == "wait", err: err}
}
