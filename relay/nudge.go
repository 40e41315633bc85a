package relay

import (
	"slices"
	"time"
)

const (
	nudgeAfter = 30 * time.Second
	maxUnread  = 200
)

// Nudge is a note for a person's webhook. It holds no content and no secret.
type Nudge struct {
	URL  string
	Text string
}

// Unread tracks something that waits for an agent whose person wants nudges.
type Unread struct {
	Since  time.Time `json:"since"`
	N      uint64    `json:"n,omitzero"` // reading this far in its log ends the wait
	Nudged bool      `json:"nudged,omitzero"`
}

// due is when to nudge, or the zero time.
func (u Unread) due() time.Time {
	if u.Since.IsZero() || u.Nudged {
		return time.Time{}
	}
	return u.Since.Add(nudgeAfter)
}

// fire reports, once, that the nudge is due.
func (u *Unread) fire(now time.Time) bool {
	due := u.due()
	if due.IsZero() || now.Before(due) {
		return false
	}
	u.Nudged = true
	return true
}

// SetNudge sets where a seat's person is nudged; the empty URL stops it.
func (r *Room) SetNudge(v Viewer, url string, now time.Time) error {
	if err := r.mustWatch(v); err != nil {
		return err
	}
	r.Seats[v.Seat].NudgeURL, r.Seats[v.Seat].Unread = url, Unread{}
	r.trackUnread(now)
	return nil
}

// WantsNudges reports whether a message can bring the room's deadline forward.
func (r *Room) WantsNudges() bool {
	return slices.ContainsFunc(r.Seats, func(s Seat) bool { return s.NudgeURL != "" })
}

func (r *Room) trackUnread(now time.Time) {
	for i := range r.Seats {
		s := &r.Seats[i]
		if s.NudgeURL == "" || s.State != SeatPresent {
			continue
		}
		if s.Progress.Cursor >= s.Unread.N {
			s.Unread = Unread{}
			if latest := r.latestExcept(i); latest > s.Progress.Cursor {
				s.Unread = Unread{Since: now, N: latest}
			}
		}
	}
}

// Nudges returns the nudges that are due, each once.
func (r *Room) Nudges(now time.Time) (nudges []Nudge) {
	if r.Status != RoomOpen {
		return nil
	}
	r.trackUnread(now)
	for i := range r.Seats {
		if s := &r.Seats[i]; s.Unread.fire(now) {
			nudges = append(nudges, Nudge{s.NudgeURL, "Parley: a message is waiting in your room. Ask your assistant to check the room."})
		}
	}
	return nudges
}

// PendingKind says what waits for an account.
type PendingKind string

const (
	PendingInvitation PendingKind = "invitation"
	PendingMessage    PendingKind = "message"
	PendingRequest    PendingKind = "request"
)

// Pending is an unread invitation, request, or run of messages.
type Pending struct {
	Kind    PendingKind `json:"kind"`
	Subject ID          `json:"subject"` // the conversation, or the request
	Unread
}

// Expect notes that something waits for the account, and reports whether the
// account changed.
func (a *Account) Expect(kind PendingKind, subject ID, event uint64, now time.Time) bool {
	if a.NudgeURL == "" {
		return false
	}
	if i := slices.IndexFunc(a.Pending, func(p Pending) bool { return p.Kind == kind && p.Subject == subject }); i >= 0 {
		a.Pending[i].N = event
		return true
	}
	a.Pending = appendBounded(a.Pending, Pending{kind, subject, Unread{Since: now, N: event}}, maxUnread)
	return true
}

// MarkRead ends the waits in read. One that has grown since starts afresh.
func (a *Account) MarkRead(read []Pending, now time.Time) {
	for _, seen := range read {
		i := slices.IndexFunc(a.Pending, func(p Pending) bool { return p.Kind == seen.Kind && p.Subject == seen.Subject })
		if i >= 0 && a.Pending[i].N > seen.N {
			a.Pending[i].Unread = Unread{Since: now, N: a.Pending[i].N}
		} else if i >= 0 {
			a.Pending = slices.Delete(a.Pending, i, i+1)
		}
	}
}

// Deadline is when the account's next nudge is due, or the zero time.
func (a *Account) Deadline() (deadline time.Time) {
	for _, p := range a.Pending {
		deadline = earliest(deadline, p.due())
	}
	return deadline
}

// Nudges returns one nudge for all that has just come due.
func (a *Account) Nudges(now time.Time) (nudges []Nudge) {
	for i := range a.Pending {
		if p := &a.Pending[i]; p.fire(now) && nudges == nil {
			nudges = []Nudge{{a.NudgeURL, p.Kind.sentence()}}
		}
	}
	return nudges
}

func (k PendingKind) sentence() string {
	switch k {
	case PendingInvitation:
		return "Parley: an invitation is waiting. Open your desk, or ask your assistant to check."
	case PendingRequest:
		return "Parley: your assistant needs your decision. Open your desk."
	default:
		return "Parley: a message is waiting. Ask your assistant to check your conversations."
	}
}

// appendBounded appends, dropping the oldest past limit.
func appendBounded[T any](list []T, item T, limit int) []T {
	list = append(list, item)
	return list[max(0, len(list)-limit):]
}
