package store

import "parley/relay"

// TimelineReading asks for up to Limit of a conversation's events: those past
// After or, without it, the last ones short of Before. A zero Before is no bound.
type TimelineReading struct {
	After  *uint64
	Before uint64
	Limit  int
}

// Timeline is a page of all that happened in a conversation, oldest first.
type Timeline struct {
	State
	Marks Marks
	Items []relay.Item
	More  bool // in the direction that was read
}

// Timeline reads a conversation for the desk, in any status.
func (s *Store) Timeline(secret relay.Hash, id relay.ID, q TimelineReading) (Timeline, error) {
	return read(s, asPersonIn(secret, id, func(t *txn, a relay.Actor, c *relay.Conversation) (Timeline, error) {
		timeline := Timeline{State: State{t.labelled(c), t.proposals(id)}, Marks: t.marksOf(c, a.Handle)}
		last, limit := c.Events, uint64(q.Limit)
		if q.Before > 0 {
			last = min(last, q.Before-1)
		}
		after := last - min(last, limit)
		timeline.More = after > 0
		if q.After != nil {
			if err := c.MustReach(*q.After); err != nil {
				return Timeline{}, err
			}
			after = *q.After
			timeline.More = after+limit < last
			last = min(last, after+limit)
		}
		for e := range t.events(c, after) {
			if e.N > last {
				break
			}
			timeline.Items = append(timeline.Items, t.describe(c, e))
		}
		return timeline, nil
	}))
}

// MarkSeen notes that the person has seen a conversation up to an event, and
// returns how far they have now seen it.
func (s *Store) MarkSeen(secret relay.Hash, id relay.ID, event uint64) (uint64, error) {
	return write(s, asPersonIn(secret, id, func(t *txn, a relay.Actor, _ *relay.Conversation) (uint64, error) {
		c := t.storedConversation(id) // without its passed deadlines, which are never saved
		side := c.Side(a.Handle)
		if event = min(event, c.Events); event > side.Seen {
			before := *c
			side.Seen = event
			t.saveHeader(&before, c)
		}
		return side.Seen, nil
	}))
}
