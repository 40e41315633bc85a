package relay

import (
	"cmp"
	"time"
)

const (
	longestWarning = 10 * time.Minute
	outcomeKept    = 10 * time.Minute
	frozenRoomKept = 7 * 24 * time.Hour
)

// Life is how many hours the room can last. One stored in format 1 has no
// LifeHours.
func (r *Room) Life() int { return cmp.Or(r.LifeHours, defaultLifeHours) }

// ExpiresAt is the latest that the room can live.
func (r *Room) ExpiresAt() time.Time { return r.OpenedAt.Add(time.Duration(r.Life()) * time.Hour) }

func (r *Room) idleTime() time.Duration { return time.Duration(r.IdleMinutes) * time.Minute }

// ClosesAt is when an open room expires if nothing more happens. The idle clock
// does not run while a seat is working.
func (r *Room) ClosesAt() time.Time {
	idleFrom := r.ActiveAt
	for i := range r.Seats {
		if until := r.Seats[i].WorkingUntil; until.After(idleFrom) {
			idleFrom = until
		}
	}
	return earliest(r.ExpiresAt(), idleFrom.Add(r.idleTime()))
}

// GoneAt is when all that is left of an ended room is deleted.
func (r *Room) GoneAt() time.Time {
	switch {
	case r.Status == RoomFrozen:
		return r.EndedAt.Add(frozenRoomKept)
	case r.Copy != nil:
		return r.KeptUntil()
	default:
		return r.EndedAt.Add(outcomeKept)
	}
}

// Deadline is when the sweep must next look at the room: for Settle,
// DueEvents or Nudges.
func (r *Room) Deadline() (deadline time.Time) {
	open := r.Status == RoomOpen
	for i := range r.Seats {
		s := &r.Seats[i]
		if deadline = earliest(deadline, s.Owed.Since); open {
			deadline = earliest(deadline, earliest(s.Unread.due(), s.WorkingUntil))
		}
	}
	if !open {
		return earliest(deadline, r.GoneAt())
	}
	for _, u := range r.Uploads {
		deadline = earliest(deadline, u.Until)
	}
	return earliest(deadline, earliest(r.warningDue(), r.ClosesAt()))
}

// Settle applies the deadlines that have passed, and reports whether anything
// of the room is left.
func (r *Room) Settle(now time.Time) (exists bool) {
	r.dropUploads(func(u Upload) bool { return !now.Before(u.Until) })
	if closes := r.ClosesAt(); r.Status == RoomOpen && !now.Before(closes) {
		r.end(RoomExpired, nil, closes)
	}
	return r.Status == RoomOpen || now.Before(r.GoneAt())
}

// DueEvents returns the events that the passing of time has made due, each once.
func (r *Room) DueEvents(now time.Time) []Entry {
	if r.Status != RoomOpen {
		return nil
	}
	events := r.lapseWork(now)
	if due := r.warningDue(); !due.IsZero() && !now.Before(due) {
		events = append(events, r.warn(now))
	}
	return events
}

// warningDue is when to warn of the coming expiry, or zero once that is done.
func (r *Room) warningDue() time.Time {
	closes := r.ClosesAt()
	if r.WarnedOf.Equal(closes) {
		return time.Time{}
	}
	return closes.Add(-min(longestWarning, r.idleTime()/5))
}

func (r *Room) warn(now time.Time) Entry {
	r.WarnedOf = r.ClosesAt()
	left := plural(ceil(r.WarnedOf.Sub(now), time.Minute), "minute")
	what, nudge := "The room expires in "+left+" unless someone speaks", " Its watch page can keep it open."
	if r.Expiring() == expiryOfLife {
		what, nudge = "The room expires in "+left+", at the end of its life, which cannot be extended", ""
	}
	r.oweNudges(now, "Parley: your room expires in "+left+"."+nudge, isPresent)
	e := r.newEvent("", what, now)
	e.Kind = expiryWarning
	return e
}

// Expiry says which of a room's two clocks is about to end it.
type Expiry string

const (
	expiryOfIdleTime Expiry = "idle"
	expiryOfLife     Expiry = "life"
)

// Expiring returns the expiry that the seats have been warned of, or "" if no
// warning stands.
func (r *Room) Expiring() Expiry {
	switch {
	case !r.WarnedOf.Equal(r.ClosesAt()):
		return ""
	case r.WarnedOf.Equal(r.ExpiresAt()):
		return expiryOfLife
	default:
		return expiryOfIdleTime
	}
}

// KeepOpen lets a person restart the idle clock.
func (r *Room) KeepOpen(v Viewer, now time.Time) error {
	if err := r.mustWatch(v); err != nil {
		return err
	}
	r.ActiveAt = now
	return nil
}
