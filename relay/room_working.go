package relay

import (
	"slices"
	"time"
)

// working reports whether the seat has said that more is coming. It stays true
// until the others have been told of a lapse, so that no answer gives them the
// turn without the reason.
func (s *Seat) working() bool { return !s.WorkingUntil.IsZero() }

func (r *Room) anyWorking() bool {
	return slices.ContainsFunc(r.Seats, func(s Seat) bool { return s.working() })
}

// Work notes that a seat is working, for a send that has nothing else to say.
// Its entry stays out of the log, so it wakes no one and uses no budget.
func (r *Room) Work(v Viewer, e Entry, caps Caps) error {
	if err := r.mustSpeak(v); err != nil {
		return err
	}
	if r.Lapses >= caps.RoomMessages { // each is an event, and the log must stay bounded
		return Refuse(RoomFull, "Working time has run out %d times in this room, which is the limit. Send working_minutes together with a message.", r.Lapses)
	}
	if err := r.mustHaveBudget(); err != nil {
		return err
	}
	r.Seats[v.Seat].WorkingUntil, r.ActiveAt = e.WorkingUntil(), e.At
	return nil
}

// WorkingUntil is the time by which the entry's seat said that more would come,
// or zero.
func (e *Entry) WorkingUntil() time.Time {
	if e.Working == 0 {
		return time.Time{}
	}
	return e.At.Add(time.Duration(e.Working) * time.Minute)
}

// stopWork ends a seat's working time, and starts the idle clock that it held.
func (r *Room) stopWork(s *Seat, now time.Time) {
	if held := earliest(s.WorkingUntil, now); s.working() && held.After(r.ActiveAt) {
		r.ActiveAt = held
	}
	s.WorkingUntil = time.Time{}
}

// lapseWork ends each working time that has run out, and returns the events
// that say so. They have no actor, so that the seat itself is told too.
func (r *Room) lapseWork(now time.Time) (events []Entry) {
	for i := range r.Seats {
		if s := &r.Seats[i]; s.working() && !now.Before(s.WorkingUntil) {
			r.stopWork(s, now)
			r.Lapses++
			e := r.newEvent("", s.Label+"'s working time ran out with no new message", now)
			e.Kind, e.About = workingLapsed, s.Label
			events = append(events, e)
		}
	}
	return events
}
