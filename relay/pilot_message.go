package relay

import "time"

// Statement is a Pilot message or proposal. The two are stored alike, except
// that a proposal collects approvals, and can be closed.
type Statement struct {
	ID     ID        `json:"id"`
	Author string    `json:"author"`
	Text   string    `json:"text"`
	At     time.Time `json:"at"`

	// Of a proposal.
	Approvals  []Approval `json:"approvals,omitempty"`
	Replaces   ID         `json:"replaces,omitzero"`   // as its author gave it
	Supersedes ID         `json:"supersedes,omitzero"` // the agreement that ends when this one is agreed
	Closed     *Closure   `json:"closed,omitzero"`
}

// Submission is a request to add a message or a proposal. How long its text may
// be is part of the contract, so that is a tag in api/internal/pilot/message.go.
type Submission struct {
	Kind     EventKind // EventMessage or EventProposal
	Text     string
	Key      string
	Replaces ID // an earlier proposal, or zero
}

// RetryKey ties the idempotency key to one account and operation.
func (s Submission) RetryKey(author string) Hash { return HashOf(author, string(s.Kind), s.Key) }

// Repeats refuses a retry whose content differs from the earlier request's.
func (s Submission) Repeats(earlier *Statement) error {
	if s.Text != earlier.Text || s.Replaces != earlier.Replaces {
		return keyReused(string(s.Kind))
	}
	return nil
}

// Submit adds a message or a proposal. A new proposal has no approvals, not
// even its author's.
func (c *Conversation) Submit(id ID, author string, s Submission, caps Caps, now time.Time) (*Statement, Event, error) {
	field, held, limit := "text", &c.Messages, caps.Messages
	if s.Kind == EventProposal {
		field, held, limit = "summary", &c.Proposals, caps.Proposals
	}
	if err := c.MustBeActive(NotActive); err != nil {
		return nil, Event{}, err
	}
	if err := refuseOwnToken(field, s.Text); err != nil {
		return nil, Event{}, err
	}
	if *held >= limit {
		return nil, Event{}, Refuse(ConversationFull, "This conversation has its %s. To go on, send a new invitation.", plural(limit, string(s.Kind)))
	}
	*held++
	return &Statement{ID: id, Author: author, Text: s.Text, At: now}, c.newEvent(s.Kind, author, id, now), nil
}

// Replay applies a message's stored event, as Submit and Announce did when it
// was new. It reports false, and changes nothing, unless the event comes next.
func (c *Conversation) Replay(e *Event) bool {
	if e.Kind != EventMessage || e.N != c.Events+1 {
		return false
	}
	if other := c.SideIndex(c.Other(e.Actor)); e.News[other] > c.Sides[other].News {
		c.Sides[other].Heard = e.N
	}
	c.Sides[0].News, c.Sides[1].News = e.News[0], e.News[1]
	c.Events++
	c.Messages++
	return true
}
