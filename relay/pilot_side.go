package relay

// Side is what a conversation keeps for one of its two parties.
type Side struct {
	News       uint64    `json:"news,omitzero"`       // where its latest news from here stands in its inbox
	Heard      uint64    `json:"heard,omitzero"`      // the other party's latest event
	Seen       uint64    `json:"seen,omitzero"`       // the latest event that its person has seen at the desk
	Unapproved int       `json:"unapproved,omitzero"` // open proposals that it has not approved
	Asked      Extension `json:"asked,omitzero"`      // its latest request for an extension
}

// Parties lists the inviter and the invitee, in the order of Sides.
func (c *Conversation) Parties() [2]string { return [2]string{c.Inviter, c.Invitee} }

// SideIndex is a party's place in Parties, Sides and Event.News.
func (c *Conversation) SideIndex(handle string) int {
	if handle == c.Inviter {
		return 0
	}
	return 1
}

// Side is what the conversation keeps for a party.
func (c *Conversation) Side(handle string) *Side { return &c.Sides[c.SideIndex(handle)] }

// VisibleTo reports whether handle may know of the conversation.
func (c *Conversation) VisibleTo(handle string) bool {
	return c.Includes(handle) && !(c.Blocked == BlockedBefore && handle == c.Invitee)
}

// ListedFor reports whether the conversation belongs in a party's lists.
func (c *Conversation) ListedFor(handle string) bool { return c.Blocked == "" || handle == c.Inviter }

// WaitsFor reports whether a party has something to decide.
func (c *Conversation) WaitsFor(handle string) bool {
	if c.Status == StatusPending {
		return handle == c.Invitee && c.VisibleTo(handle)
	}
	return c.Status == StatusAccepted && (c.Side(handle).Unapproved > 0 || c.Extending == c.Other(handle))
}

// Unread reports whether the other party has done something that this side's
// person has not seen at the desk.
func (s *Side) Unread() bool { return s.Heard > s.Seen }

// Announce enters an event in the inboxes for which it is news: the other
// party's, unless it is hidden from that party, and the actor's own, unless
// it was its agent that acted. next gives the next position in an inbox.
func (c *Conversation) Announce(e *Event, hidden bool, next func(handle string) uint64) {
	if other := c.Other(e.Actor); !hidden {
		side := c.Side(other)
		side.News, side.Heard = next(other), e.N
	}
	if e.As != asAgent {
		c.Side(e.Actor).News = next(e.Actor)
	}
	e.News = [2]uint64{c.Sides[0].News, c.Sides[1].News}
}
