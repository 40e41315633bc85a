package store

import (
	"bytes"
	"encoding/binary"
	"time"

	"parley/relay"
)

// Conversation is a conversation with its parties' current labels. They are
// looked up on each read, because they can change.
type Conversation struct {
	*relay.Conversation
	InviterLabel string
	InviteeLabel string
}

// Label is the label of one of the two parties.
func (c Conversation) Label(handle string) string {
	if handle == c.Inviter {
		return c.InviterLabel
	}
	return c.InviteeLabel
}

func (t *txn) labelled(c *relay.Conversation) Conversation {
	return Conversation{c, t.account(c.Inviter).Label, t.account(c.Invitee).Label}
}

func (t *txn) conversationBucket(id relay.ID) bucket { return t.bucket(conversations).child(id) }

// storedConversation returns a conversation as it is stored, its journaled
// messages included, or nil. It checks neither who is asking nor the time.
func (t *txn) storedConversation(id relay.ID) *relay.Conversation {
	if held := t.journaled.conversations[id]; held != nil {
		return new(held.Conversation)
	}
	b := t.conversationBucket(id)
	if b.Bucket == nil {
		return nil
	}
	return load[relay.Conversation](b, headerSection.key())
}

// conversation returns a conversation with its passed deadlines applied. It
// returns nil if there is none, or if handle may not know of it.
func (t *txn) conversation(handle string, id relay.ID) *relay.Conversation {
	if c := t.storedConversation(id); c != nil && c.VisibleTo(handle) && c.Settle(t.now) {
		return c
	}
	return nil
}

// asParty is asAccount for a step in one of the caller's conversations. missing
// is the error code for an id that is unknown or is someone else's.
func asParty[T any](secret relay.Hash, id relay.ID, missing relay.Code, step func(*txn, relay.Actor, *relay.Conversation) (T, error)) func(*txn) (T, error) {
	return asAccount(secret, func(t *txn, a relay.Actor) (result T, err error) {
		c := t.conversation(a.Handle, id)
		if c == nil {
			return result, relay.NoSuchConversation(missing)
		}
		return step(t, a, c)
	})
}

// conversationsOf lists the ids of all a handle's conversations, those hidden
// from it included.
func (t *txn) conversationsOf(handle string) (ids []relay.ID) {
	prefix := accountPrefix(handle)
	for key := range t.bucket(memberships).ascend(prefix, prefix) {
		ids = append(ids, relay.ID(key[len(prefix):]))
	}
	return ids
}

// headerIndexEntries lists the index entries that follow from a conversation's
// own record, which may be nil.
func headerIndexEntries(c *relay.Conversation) []indexEntry {
	if c == nil {
		return nil
	}
	id := string(c.ID[:])
	entries := []indexEntry{
		{memberships, string(accountPrefix(c.Inviter)) + id, string(uint64Key(uint64(c.ExpiresAt.UnixMilli())))},
		{memberships, string(accountPrefix(c.Invitee)) + id, ""},
		{invitationKeys, string(c.RetryKey[:]), id},
		deadlineIndexEntry(c.PurgeAt(), conversationDeadline, id),
	}
	for _, handle := range c.Parties() {
		if c.WaitsFor(handle) {
			entries = append(entries, waitingIndexEntry(handle, c))
		}
	}
	return append(entries, newsIndexEntries(c)...)
}

func (t *txn) conversationIndexEntries(c *relay.Conversation) []indexEntry {
	entries := headerIndexEntries(c)
	for _, p := range t.proposals(c.ID) {
		entries = append(entries, proposalIndexEntry(p.ID, c.ID))
	}
	return entries
}

func (t *txn) deleteConversation(id relay.ID) {
	c := t.storedConversation(id)
	t.updateIndexes(t.conversationIndexEntries(c), nil)
	t.dropFromJournal(id)
	t.bucket(conversations).eraseChild(id)
	for i, handle := range c.Parties() {
		account := t.account(handle)
		account.Forget(id)
		account.Inbox.Floor = max(account.Inbox.Floor, c.Sides[i].News)
		t.saveAccount(account)
	}
}

// sweepConversation purges a conversation whose deadline has passed.
func (t *txn) sweepConversation(id []byte) []relay.Nudge {
	t.deleteConversation(relay.ID(id))
	return nil
}

// upperBound returns the key at which a newest-first listing starts: that of
// before or, if before is zero, one above every id.
func upperBound(prefix []byte, before relay.ID) []byte {
	if before.IsZero() {
		return append(prefix, bytes.Repeat([]byte{0xff}, len(before))...)
	}
	return append(prefix, before[:]...)
}

// conversationPage lists a handle's conversations, newest first.
func (t *txn) conversationPage(handle string, before relay.ID) (page []Conversation, more bool) {
	prefix := accountPrefix(handle)
	for key := range t.bucket(memberships).descend(prefix, upperBound(prefix, before)) {
		id := relay.ID(key[len(prefix):])
		t.unlessDamaged(id, func() {
			if c := t.conversation(handle, id); c != nil && c.ListedFor(handle) {
				if more = len(page) == relay.PageSize; !more {
					page = append(page, t.labelled(c))
				}
			}
		})
		if more {
			break
		}
	}
	return page, more
}

// unexpiredInvitations lists when each of the invitations that handle sent expires.
func (t *txn) unexpiredInvitations(handle string) (expiries []time.Time) {
	prefix := accountPrefix(handle)
	for _, value := range t.bucket(memberships).ascend(prefix, prefix) {
		if len(value) > 0 {
			if expiry := time.UnixMilli(int64(binary.BigEndian.Uint64(value))); t.now.Before(expiry) {
				expiries = append(expiries, expiry)
			}
		}
	}
	return expiries
}

// Invited is an invitation that the caller sent.
type Invited struct {
	Conversation
	Again bool // an earlier request with this key made it
}

// Invite starts a conversation, pending the recipient's answer.
func (s *Store) Invite(secret relay.Hash, in relay.Invitation) (Invited, error) {
	return write(s, asAccount(secret, func(t *txn, a relay.Actor) (Invited, error) {
		retryKey := in.RetryKey(a.Handle)
		if id := t.bucket(invitationKeys).get(retryKey[:]); id != nil {
			if earlier := t.conversation(a.Handle, relay.ID(id)); earlier != nil {
				return Invited{t.labelled(earlier), true}, in.Repeats(earlier)
			}
			t.deleteConversation(relay.ID(id)) // its purge is due, which frees the key
			a.Account = t.account(a.Handle)
		}
		c, event, err := relay.NewConversation(t.nextID(), a.Handle, t.account(in.Recipient), in, t.unexpiredInvitations(a.Handle), s.config.Caps, t.now)
		if err == nil && t.hasBlocked(a.Handle, in.Recipient) {
			err = relay.CannotInviteBlocked()
		}
		if err == nil {
			err = t.requireSpace(wholeShare)
		}
		if err == nil {
			err = t.decide(a, func(request relay.ID, now time.Time) error { return a.MayInvite(in, request, now) })
		}
		if err != nil {
			return Invited{}, err
		}
		if t.hasBlocked(c.Invitee, c.Inviter) {
			c.Blocked = relay.BlockedBefore
		}
		t.keepID(c.ID)
		t.bucket(conversations).createChild(c.ID)
		t.saveConversation(c, a.Role(), event)
		if a.ForgetSent(in.Key) {
			t.saveAccount(a.Account)
		}
		return Invited{Conversation: t.labelled(c)}, nil
	}))
}

// Invitations lists the caller's conversations, newest first.
func (s *Store) Invitations(secret relay.Hash, before relay.ID) ([]Conversation, error) {
	return readAndCancelNudges(s, asAccount(secret, func(t *txn, a relay.Actor) ([]Conversation, error) {
		page, _ := t.conversationPage(a.Handle, before)
		for _, c := range page {
			t.markRead(a, relay.PendingInvitation, c.ID)
		}
		return page, nil
	}))
}

// Respond accepts or declines an invitation.
func (s *Store) Respond(secret relay.Hash, id relay.ID, accept bool) (*relay.Conversation, error) {
	return write(s, asParty(secret, id, relay.NotPending, func(t *txn, a relay.Actor, c *relay.Conversation) (*relay.Conversation, error) {
		err := t.decide(a, func(request relay.ID, now time.Time) error { return a.MayRespond(c, accept, request, now) })
		if err != nil {
			return nil, err
		}
		if err := t.requireSpace(wholeShare); accept && err != nil {
			return nil, err
		}
		t.saveConversation(c, a.Role(), c.Respond(accept, t.now))
		t.clearRequestsAndNudges(c)
		return c, nil
	}))
}

// Revoke ends an invitation or a conversation.
func (s *Store) Revoke(secret relay.Hash, id relay.ID) (*relay.Conversation, error) {
	return write(s, asParty(secret, id, relay.NotActive, func(t *txn, a relay.Actor, c *relay.Conversation) (*relay.Conversation, error) {
		if err := t.revoke(c, a.Handle, a.Role()); err != nil {
			return nil, err
		}
		return c, nil
	}))
}

func (t *txn) revoke(c *relay.Conversation, handle string, as relay.Role) error {
	event, err := c.Revoke(handle, t.now)
	if err == nil {
		t.saveConversation(c, as, event)
		t.clearRequestsAndNudges(c)
	}
	return err
}

// State is a conversation and its proposals.
type State struct {
	Conversation
	Proposals []*relay.Statement
}

// State reads a conversation, whatever its status.
func (s *Store) State(secret relay.Hash, id relay.ID) (State, error) {
	return readAndCancelNudges(s, asParty(secret, id, relay.NotFound, func(t *txn, a relay.Actor, c *relay.Conversation) (State, error) {
		t.markStateRead(a, id)
		return State{t.labelled(c), t.proposals(id)}, nil
	}))
}
