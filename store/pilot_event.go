package store

import (
	"iter"

	"parley/relay"
)

// saveConversation writes a change together with its events, which as made. It
// enters them in the inboxes for which they are news, and starts the timer for
// the other party's nudge.
func (t *txn) saveConversation(c *relay.Conversation, as relay.Role, events ...relay.Event) {
	before := new(*c) // a message has changed nothing that is indexed yet, which spares it a read
	if events[0].Kind != relay.EventMessage {
		before = t.storedConversation(c.ID)
	}
	b, latest := t.conversationBucket(c.ID), map[string]uint64{}
	next := func(handle string) uint64 {
		if latest[handle] == 0 {
			latest[handle] = t.latestNews(handle)
		}
		latest[handle]++
		return latest[handle]
	}
	for _, e := range events {
		other := c.Other(e.Actor)
		hidden := !c.VisibleTo(other) || t.hasBlocked(other, e.Actor)
		e.As = as
		c.Announce(&e, hidden, next)
		b.save(logKey(c.ID, e.N), e)
		if kind, ok := e.Kind.Pending(); ok && !hidden {
			t.markUnread(other, kind, c)
		}
	}
	t.saveHeader(before, c)
}

// saveHeader writes a conversation's own record with its index entries, and
// wakes both parties' waiters. before is nil for a new conversation.
func (t *txn) saveHeader(before, c *relay.Conversation) {
	t.updateIndexes(headerIndexEntries(before), headerIndexEntries(c))
	t.conversationBucket(c.ID).save(headerSection.key(), c)
	t.wake(AccountTopic(c.Inviter))
	t.wake(AccountTopic(c.Invitee))
}

// event returns a conversation's nth event.
func (t *txn) event(conversation relay.ID, n uint64) *relay.Event {
	return load[relay.Event](t.conversationBucket(conversation), logKey(conversation, n))
}

// events yields a conversation's events past after, oldest first.
func (t *txn) events(conversation relay.ID, after uint64) iter.Seq[*relay.Event] {
	return func(yield func(*relay.Event) bool) {
		for _, value := range t.conversationBucket(conversation).ascend(logSection.key(), logKey(conversation, after)) {
			if !yield(decode[relay.Event](value)) {
				return
			}
		}
	}
}

// describe makes an item of an event, with the text that it is about.
func (t *txn) describe(c *relay.Conversation, e *relay.Event) relay.Item {
	var about *relay.Statement
	if e.Kind == relay.EventMessage {
		about = load[relay.Statement](t.conversationBucket(c.ID), messageSection.key(e.Resource[:]...))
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
		for e := range t.events(id, after) {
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
