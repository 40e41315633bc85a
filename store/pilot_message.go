package store

import (
	"bytes"
	"iter"
	"slices"

	"parley/relay"
)

// Submitted is a message or proposal that the caller added.
type Submitted struct {
	*relay.Statement
	Again bool // an earlier request with this key made it
}

// Submit adds a message or a proposal to a conversation.
func (s *Store) Submit(secret relay.Hash, id relay.ID, in relay.Submission) (Submitted, error) {
	return write(s, asParty(secret, id, relay.NotActive, func(t *txn, a relay.Actor, c *relay.Conversation) (Submitted, error) {
		retryKey := in.RetryKey(a.Handle)
		if earlier := t.statementWithKey(id, retryKey); earlier != nil {
			return Submitted{earlier, true}, in.Repeats(earlier)
		}
		var replaced *relay.Statement
		if !in.Replaces.IsZero() {
			replaced = t.storedProposal(id, in.Replaces)
			if err := c.MayReplace(replaced); err != nil {
				return Submitted{}, err
			}
		}
		added, event, err := c.Submit(t.nextID(), a.Handle, in, s.config.Caps, t.now)
		if err == nil {
			err = t.requireSpace(wholeShare)
		}
		if err != nil {
			return Submitted{}, err
		}
		t.keepID(added.ID)
		if in.Kind == relay.EventProposal {
			t.addProposal(c, a.Role(), added, replaced, event)
			t.conversationBucket(id).put(retrySection.key(retryKey[:]...), proposalSection.key(added.ID[:]...))
		} else {
			t.addMessage(c, a.Role(), retryKey, added, event)
		}
		return Submitted{Statement: added}, nil
	}))
}

// addMessage is saveConversation for a message, which goes to the journal.
func (t *txn) addMessage(c *relay.Conversation, as relay.Role, retryKey relay.Hash, message *relay.Statement, event relay.Event) {
	before, events := newsIndexEntries(c), []relay.Event{event}
	t.announce(c, as, events)
	t.updateIndexes(before, newsIndexEntries(c))
	t.journalPilotMessage(c, retryKey, &events[0], message)
	t.wakeParties(c)
}

// statementWithKey returns what an earlier request with this idempotency key made, or nil.
func (t *txn) statementWithKey(conversation relay.ID, retryKey relay.Hash) *relay.Statement {
	held := t.journalOf(conversation)
	for i := range held {
		if held[i].retryKey == retryKey {
			return held[i].message
		}
	}
	b := t.conversationBucket(conversation)
	if key := b.get(retrySection.key(retryKey[:]...)); key != nil {
		return load[relay.Statement](b, key)
	}
	return nil
}

func messageKey(id relay.ID) []byte { return messageSection.key(id[:]...) }

// searchJournal finds a message's place among those that a conversation has in the journal.
func searchJournal(held []journaledMessage, id relay.ID) (place int, found bool) {
	return slices.BinarySearchFunc(held, id, func(m journaledMessage, id relay.ID) int { return bytes.Compare(m.message.ID[:], id[:]) })
}

// message returns one of a conversation's messages, or nil.
func (t *txn) message(conversation, id relay.ID) *relay.Statement {
	held := t.journalOf(conversation)
	if i, found := searchJournal(held, id); found {
		return held[i].message
	}
	return load[relay.Statement](t.conversationBucket(conversation), messageKey(id))
}

// messagesAfter returns the first page of the messages past one of them.
func (t *txn) messagesAfter(conversation, after relay.ID) (page []*relay.Statement) {
	held := t.journalOf(conversation)
	if i, found := searchJournal(held, after); found {
		held = held[i+1:]
	} else {
		page = firstPage(t.conversationBucket(conversation).ascend(messageSection.key(), messageKey(after)), relay.PageSize)
	}
	for _, m := range held[:min(len(held), relay.PageSize-len(page))] {
		page = append(page, m.message)
	}
	return page
}

// messagesBefore returns the last page of the messages short of one of them
// or, if before is zero, of them all.
func (t *txn) messagesBefore(conversation, before relay.ID) (page []*relay.Statement) {
	held := t.journalOf(conversation)
	if !before.IsZero() {
		i, _ := searchJournal(held, before)
		held = held[:i]
	}
	held = held[max(0, len(held)-relay.PageSize):]
	if missing := relay.PageSize - len(held); missing > 0 {
		prefix := messageSection.key()
		page = firstPage(t.conversationBucket(conversation).descend(prefix, upperBound(prefix, before)), missing)
		slices.Reverse(page)
	}
	for _, m := range held {
		page = append(page, m.message)
	}
	return page
}

// Transcript is a page of a conversation's messages, oldest first.
type Transcript struct {
	Conversation
	Messages []*relay.Statement
}

// Messages reads the first messages past after or, without it, the last ones
// short of before. A zero id is no bound.
func (s *Store) Messages(secret relay.Hash, id, after, before relay.ID) (Transcript, error) {
	return readAndCancelNudges(s, asParty(secret, id, relay.NotActive, func(t *txn, a relay.Actor, c *relay.Conversation) (Transcript, error) {
		if err := c.MustBeActive(relay.NotActive); err != nil {
			return Transcript{}, err
		}
		for _, bound := range []relay.ID{after, before} {
			if !bound.IsZero() && t.message(id, bound) == nil {
				return Transcript{}, relay.Refuse(relay.BadRequest, "after and before must each be the id of a message in this conversation, and %s is not.", bound)
			}
		}
		var page []*relay.Statement
		if after.IsZero() {
			page = t.messagesBefore(id, before)
		} else {
			page = t.messagesAfter(id, after)
			page = slices.DeleteFunc(page, func(m *relay.Statement) bool { return !before.IsZero() && bytes.Compare(m.ID[:], before[:]) >= 0 })
		}
		// The person's look at the desk leaves a message unread by the agent.
		if !a.Person && before.IsZero() && (after.IsZero() || len(page) < relay.PageSize) {
			t.markRead(a, relay.PendingMessage, id)
		}
		return Transcript{t.labelled(c), page}, nil
	}))
}

// firstPage decodes the first size messages.
func firstPage(pairs iter.Seq2[[]byte, []byte], size int) (page []*relay.Statement) {
	for _, value := range pairs {
		if page = append(page, decode[relay.Statement](value)); len(page) == size {
			break
		}
	}
	return page
}
