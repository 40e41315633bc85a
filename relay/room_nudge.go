package relay

import (
	"slices"
	"time"
)

// mustManageNudges refuses all but a person at the watch page. Their seat may
// have left, since they still want to hear how the room ends.
func (r *Room) mustManageNudges(v Viewer) error {
	if v.Watching {
		return r.mustBeOpen()
	}
	return r.mustWatch(v)
}

// NudgeTargets returns a nudge with no text for each place where the viewer
// wants nudges.
func (r *Room) NudgeTargets(v Viewer) ([]Nudge, error) {
	if err := r.mustManageNudges(v); err != nil {
		return nil, err
	}
	return r.nudges(&r.Seats[v.Seat], ""), nil
}

// SetNudge sets where a seat's person is nudged; the empty URL stops it.
func (r *Room) SetNudge(v Viewer, url string, now time.Time) error {
	if err := r.mustManageNudges(v); err != nil {
		return err
	}
	r.Seats[v.Seat].NudgeURL, r.Seats[v.Seat].Unread = url, Unread{}
	r.trackUnread(now)
	return nil
}

// WantsNudges reports whether any seat wants nudges. If so, a new message
// can bring the room's deadline forward.
func (r *Room) WantsNudges() bool {
	return slices.ContainsFunc(r.Seats, func(s Seat) bool { return s.wantsNudges() })
}

func (s *Seat) wantsNudges() bool { return s.NudgeURL != "" || s.Devices != nil }

func (s *Seat) stopNudges() { s.NudgeURL, s.Devices, s.Owed = "", nil, owedNudge{} }

// nudges addresses a text to every place where the seat's person wants it.
func (r *Room) nudges(s *Seat, text string) []Nudge {
	return Nudge{Text: text, Room: r.ID}.copiesFor(s.NudgeURL, s.Devices)
}

// trackUnread starts or stops the nudge timer of each seat that wants nudges,
// according to whether it has unread messages.
func (r *Room) trackUnread(now time.Time) {
	for i := range r.Seats {
		s := &r.Seats[i]
		if !s.wantsNudges() || s.State != SeatPresent {
			continue
		}
		if s.Progress.Cursor >= s.Unread.N {
			s.Unread = Unread{}
			if latest := r.latestMessageNotFrom(i); latest > s.Progress.Cursor {
				s.Unread = Unread{Since: now, N: latest}
			}
		}
	}
}

// owedNudge is a nudge about the room itself, which the next sweep sends.
type owedNudge struct {
	Since time.Time `json:"since"`
	Text  string    `json:"text"`
}

func isPresent(s *Seat) bool { return s.State == SeatPresent }

// oweNudges has the people of the chosen seats nudged, if they want that.
func (r *Room) oweNudges(now time.Time, text string, chosen func(*Seat) bool) {
	for i := range r.Seats {
		if s := &r.Seats[i]; s.wantsNudges() && chosen(s) {
			s.Owed = owedNudge{now, text}
		}
	}
}

// oweEndingNudges tells of the room's end, even where the seat has left: that
// person is the likeliest to miss it. A person who ended it needs no telling.
func (r *Room) oweEndingNudges(by *Viewer) {
	if by != nil && r.isPerson(*by) {
		r.Seats[by.Seat].stopNudges()
	}
	r.oweNudges(r.EndedAt, "Parley: your room has ended. Open its watch page to see how.", func(*Seat) bool { return true })
}

// Nudges returns the nudges that are due, each once. After a room's last ones,
// it forgets where they went.
func (r *Room) Nudges(now time.Time) (nudges []Nudge) {
	open := r.Status == RoomOpen
	if open {
		r.trackUnread(now)
	}
	for i := range r.Seats {
		s := &r.Seats[i]
		if open && s.Unread.takeIfDue(now) {
			nudges = append(nudges, r.nudges(s, "Parley: a message is waiting in your room. Ask your assistant to check the room.")...)
		}
		if s.Owed.Text != "" {
			nudges = append(nudges, r.nudges(s, s.Owed.Text)...)
		}
		if s.Owed = (owedNudge{}); !open {
			s.stopNudges()
		}
	}
	return nudges
}
