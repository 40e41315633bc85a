package store

import (
	"iter"

	"parley/relay"
)

// saveConversation writes a change together with its events. as says who
// acted: the agent, the person or the operator.
func (t *txn) saveConversation(c *relay.Conversation, as relay.Role, events ...relay.Event) {
	before := t.storedConversation(c.ID)
	t.announce(c, as, events)
	for _, e := range events {
		t.conversationBucket(c.ID).save(logKey(c.ID, e.N), e)
	}
	t.saveHeader(before, c)
}

// announce enters new events in the inboxes for which they are news, and starts
// the timer for the other party's nudge.
func (t *txn) announce(c *relay.Conversation, as relay.Role, events []relay.Event) {
	var latest [2]uint64
	next := func(handle string) uint64 {
		position := &latest[c.SideIndex(handle)]
		if *position == 0 {
			*position = t.latestNews(handle)
		}
		*position++
		return *position
	}
	for i := range events {
		e := &events[i]
		other := c.Other(e.Actor)
		hidden := !c.VisibleTo(other) || t.hasBlocked(other, e.Actor)
		e.As = as
		c.Announce(e, hidden, next)
		if kind, ok := e.Kind.Pending(); ok && !hidden {
			t.markUnread(other, kind, c)
		}
	}
}

// saveHeader writes a conversation's own record with its index entries, and
// wakes both parties' waiters. before is nil for a new conversation.
func (t *txn) saveHeader(before, c *relay.Conversation) {
	t.flushConversation(c.ID)
	t.updateIndexes(headerIndexEntries(before), headerIndexEntries(c))
	t.conversationBucket(c.ID).save(headerSection.key(), c)
	t.wakeParties(c)
}

func (t *txn) wakeParties(c *relay.Conversation) {
	t.wake(AccountTopic(c.Inviter))
	t.wake(AccountTopic(c.Invitee))
}

// event returns a conversation's nth event.
func (t *txn) event(conversation relay.ID, n uint64) *relay.Event {
	if held := t.journalOf(conversation); held != nil && n >= held[0].event.N {
		return new(*held[n-held[0].event.N].event)
	}
	return load[relay.Event](t.conversationBucket(conversation), logKey(conversation, n))
}

// events yields a conversation's events past after, oldest first.
func (t *txn) events(c *relay.Conversation, after uint64) iter.Seq[*relay.Event] {
	return func(yield func(*relay.Event) bool) {
		held := t.journalOf(c.ID)
		saved := c.Events - uint64(len(held))
		if after < saved {
			for _, value := range t.conversationBucket(c.ID).ascend(logSection.key(), logKey(c.ID, after)) {
				if !yield(decode[relay.Event](value)) {
					return
				}
			}
		}
		for _, m := range held[max(after, saved)-saved:] {
			if !yield(new(*m.event)) {
				return
			}
		}
	}
}

// describe makes an item of an event, with the text that it is about.
func (t *txn) describe(c *relay.Conversation, e *relay.Event) relay.Item {
	var about *relay.Statement
	if e.Kind == relay.EventMessage {
		about = t.message(c.ID, e.Resource)
	} else if e.Resource != c.ID {
		about = t.storedProposal(c.ID, e.Resource)
	}
	return c.Describe(e, about)
}

// Events lists a conversation's events past after, oldest first, as the Pilot
// contract names them. Those that it has no word for are left out.
func (s *Store) Events(secret relay.Hash, id relay.ID, after uint64) ([]*relay.Event, error) {
	return read(s, asParty(secret, id, relay.NotFound, func(t *txn, _ relay.Actor, c *relay.Conversation) (page []*relay.Event, _ error) {
		if err := c.MustReach(after); err != nil {
			return nil, err
		}
		for e := range t.events(c, after) {
			var known bool
			if e.Kind, known = e.Kind.InContract(); known {
				page = append(page, e)
			}
			if len(page) == relay.PageSize {
				break
			}
		}
		return page, nil
	}))
}
