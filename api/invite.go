package api

import (
	"fmt"
	"time"

	"parley/relay"
	"parley/store"
)

type inviteView struct {
	Link           string    `json:"link" doc:"The invite, for the other side. It works while the room is open."`
	Code           string    `json:"code,omitzero" example:"otter-maple-river-42" doc:"The same invite, to read aloud. Hand it on without changing a letter."`
	CodeDigits     string    `json:"code_digits,omitzero" example:"8291 3355 7204" doc:"The same code, in digits."`
	CodeExpiresAt  time.Time `json:"code_expires_at,omitzero"`
	TellYourPerson string    `json:"tell_your_person" doc:"Pass this on to your person."`
}

func (s *Server) inviteView(room *relay.Room, invite relay.InviteSecrets) inviteView {
	view := inviteView{Link: s.config.URL + "/j#" + invite.Link, Code: invite.Words, CodeDigits: invite.Digits, CodeExpiresAt: room.Invite.CodeExpiresAt}
	if view.Code == "" {
		view.TellYourPerson = fmt.Sprintf("Send the other side this link for their assistant: %s", view.Link)
	} else {
		view.TellYourPerson = fmt.Sprintf("Give the other side the code %s (in digits, %s) for their assistant to use at %s within 15 minutes, by %s. Or send them this link: %s",
			view.Code, view.CodeDigits, s.config.URL, view.CodeExpiresAt.Format("15:04 UTC"), view.Link)
	}
	view.TellYourPerson += fmt.Sprintf(" (it works while the room is open). The room is deleted after %d quiet minutes, and at the latest 24 hours after it was opened, on %s.",
		room.IdleMinutes, room.ExpiresAt().Format("2 January at 15:04 UTC"))
	return view
}

type inviteInput struct {
	Invite string `json:"invite" is:"required numeral" max:"200" example:"otter-maple-river-42" doc:"As you were given it: the whole link, its part after #, or a code in words or digits. In a code, capitals, spaces and dashes do not matter. A code works once, for 15 minutes; if it is used or old, ask for a new one."`
}

// findInvite looks an invite up within the limits on guessing. A link cannot
// be guessed, so one that exists always gets through.
func (s *Server) findInvite(c *call, p relay.Presented, hitsCost bool) (found store.Peeked, err error) {
	lookUp := func() (free bool) {
		found, err = s.store.Peek(p)
		return err != nil || (found.State != relay.StateInvalid && !hitsCost)
	}
	if p.Link && lookUp() {
		return found, err
	}
	limited := s.limits.guess(s.address(c.request), lookUp)
	if limited != nil && (!p.Link || found.State == relay.StateInvalid) {
		return found, limited
	}
	return found, err
}

type peeked struct {
	State       relay.InviteState `json:"state" enum:"live used invalid ended"`
	MinutesLeft int               `json:"minutes_left,omitzero" doc:"For a live invite."`
}

func (s *Server) peekInvite(c *call, in *inviteInput) (peeked, error) {
	found, err := s.findInvite(c, relay.ReadInvite(in.Invite), true)
	return peeked(found), err
}

type joinInput struct {
	inviteInput
	guestInput
	ID string `json:"id" min:"16" max:"64" doc:"A random string that you make up and keep secret. If the answer is lost, the same invite and id get you the same seat, as long as it is unused."`
}

type joined struct {
	Seat  string `json:"seat" doc:"Your key to this room, for every later call: Authorization: Bearer, or the seat argument over MCP. Never post it or pass it on."`
	Watch string `json:"watch" doc:"For your person alone: it shows the talk and can stop the room."`
	envelope
}

func (s *Server) joinRoom(c *call, in *joinInput) (*joined, error) {
	invite := relay.ReadInvite(in.Invite)
	found, err := s.findInvite(c, invite, false)
	if err != nil {
		return nil, err
	}
	if found.State == relay.StateInvalid {
		return nil, relay.NoSuchInvite()
	}
	j, err := s.store.Join(invite, s.guest(c, in.guestInput), in.ID)
	if err != nil {
		return nil, err
	}
	c.delivery = &delivery{to: relay.HashOf(j.Seat.Token), page: &j.Page}
	return &joined{j.Seat.Token, s.watchLink(j.Seat), *s.envelope(c.delivery, true)}, nil
}

type reinvited struct {
	inviteView
	RemovedSeat  string   `json:"removed_seat,omitzero" example:"B" doc:"The seat that had joined with the old invite, and is now out."`
	RemovedSeats []string `json:"removed_seats,omitzero" doc:"All such seats, in a room for more than two."`
}

func (s *Server) reinvite(c *call, _ *inRoom) (*reinvited, error) {
	r, err := s.store.Reinvite(c.pass())
	if err != nil {
		return nil, err
	}
	answer := &reinvited{inviteView: s.inviteView(r.Room, r.Invite)}
	if len(r.Removed) > 0 {
		answer.RemovedSeat = r.Removed[0]
	}
	if r.Room.Capacity > 2 {
		answer.RemovedSeats = r.Removed
	}
	return answer, nil
}
